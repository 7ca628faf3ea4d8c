"""Pictures as they come. Pillow and OpenCV draw, turn and scale them."""

import os
import pickle
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

import robam

TEXT = "ABDEGHKMNRSTWXYZ"


def crop(character, pixels=40):
    picture = Image.new("L", (3 * pixels, 3 * pixels), 0)
    ImageDraw.Draw(picture).text((pixels, pixels), character, 255, ImageFont.load_default(pixels))
    return ImageOps.invert(picture.crop(picture.getbbox()))


def changed(picture, scale=1.0, degrees=0, margins=(9, 2, 30, 14)):
    size = [round(scale * side) for side in picture.size]
    turned = ImageOps.expand(picture.resize(size, Image.BICUBIC), 4, 255).rotate(
        degrees, Image.BICUBIC, expand=True, fillcolor=255
    )
    return ImageOps.expand(turned, margins, 255)


def in_another_font(character):
    page = np.full((70, 90), 255, np.uint8)
    return Image.fromarray(cv2.putText(page, character, (20, 55), 0, 1.6, 0, 2, cv2.LINE_AA))


@pytest.fixture(scope="module")
def crops():
    return [crop(character) for character in TEXT]


@pytest.fixture
def bam(crops):
    return robam.BAM().fit(crops, list(TEXT))


def ink_box(ink):
    rows, columns = np.nonzero(ink)
    return ink[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def test_training_keeps_every_pixel(crops, bam):
    assert bam.pairs_.a.shape[1:] == tuple(np.max([picture.size[::-1] for picture in crops], 0))
    for picture, stored in zip(crops, bam.pairs_.a, strict=True):
        np.testing.assert_array_equal(ink_box(stored > 0), ink_box(np.asarray(picture) < 128))


@pytest.mark.parametrize(("scale", "degrees"), [(0.6, 0), (1, 20), (1.4, -20), (12, 7)])
def test_a_result_says_how_the_cue_was_scaled_and_turned(crops, bam, scale, degrees):
    result = bam.recall([changed(picture, scale, degrees) for picture in crops])
    assert result.label == list(TEXT)
    np.testing.assert_allclose(result.scale, scale, rtol=0.08)
    np.testing.assert_allclose(result.degrees, degrees, atol=4)
    assert not result.guaranteed.any()


def test_a_small_figure_on_a_large_page(crops, bam):
    result = bam.recall(changed(crops[3], margins=(1500, 200, 300, 900)))
    assert result.label == ["E"]
    assert result.scale == pytest.approx(1, abs=0.05)


def test_only_a_cue_of_the_models_size_is_guaranteed(crops, bam):
    height, width = bam.pairs_.a.shape[1:]
    own = Image.fromarray(np.uint8(255 * (bam.pairs_.a[0] < 0)))
    result = bam.recall([own, own.resize((2 * width, 2 * height), Image.NEAREST), crops[0]])
    assert result.label == ["A"] * 3
    assert result.guaranteed.tolist() == [True, False, False]
    assert result.scale.tolist() == pytest.approx([1, 2, 1], abs=0.02)
    assert result.degrees[0] == 0


FORMS = {
    "bytes, dark ink": np.asarray,
    "bytes, light ink": lambda picture: 255 - np.asarray(picture),
    "floats": lambda picture: 1 - np.asarray(picture) / 255,
    "floats, dark ink": lambda picture: np.asarray(picture) / 255,
    "truth values": lambda picture: np.asarray(picture) < 128,
    "signs": lambda picture: np.where(np.asarray(picture) < 128, 1, -1),
    "colour": lambda picture: ImageOps.colorize(picture, "navy", "wheat"),
    "palette": lambda picture: picture.convert("RGB").quantize(16),
    "bitmap": lambda picture: picture.point(lambda grey: 255 * (grey > 127)).convert("1"),
    "print colours": lambda picture: picture.convert("CMYK"),
    "white on black": ImageOps.invert,
}


@pytest.mark.parametrize("levels", [None, 8])
@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_of_picture(crops, form, levels):
    stored = [form(picture) for picture in crops]
    has_greys = len(np.unique(stored[0])) > 2
    bam = robam.BAM(levels=(levels if has_greys else None, None)).fit(stored, list(TEXT))
    cues = [form(changed(picture, 1.3, 10)) for picture in crops]
    assert bam.recall(cues).label == list(TEXT)
    assert bam.recall(cues[4]).label == ["G"]
    assert bam.recall([cues[4]] * 2).label == ["G", "G"]


@pytest.mark.parametrize("ink", [0, 255])
def test_paper_is_told_from_ink_in_tight_crops_that_are_mostly_ink(ink):
    bold = [ink_box(letter > 0) for letter in robam.read_pairs("letters").a]
    assert np.mean([letter.mean() for letter in bold]) > 0.55
    stored = [np.uint8(np.where(letter, ink, 255 - ink)) for letter in bold]
    cues = [np.pad(picture, 25, constant_values=255 - ink) for picture in stored]
    for form in (np.asarray, Image.fromarray):
        bam = robam.BAM().fit([form(picture) for picture in stored], np.arange(26))
        assert bam.recall([form(cue) for cue in cues]).index.tolist() == list(range(26))


def test_an_image_is_read_as_its_file_is(crops, bam, command):
    cues = [changed(picture, 0.8, -12) for picture in crops[:3]]
    cues[1] = Image.merge("LA", [Image.new("L", cues[1].size, 90), ImageOps.invert(cues[1])])
    bam.save("m.safetensors")
    for cue, row in zip(cues, bam.recall(cues).rows, strict=True):
        cue.save("cue.png")
        assert bam.recall("cue.png").rows == [row | {"cue": "cue"}]
    assert f"x{row['scale']}, -12 deg" in command("recall", "m.safetensors", "--a", "cue.png")


@pytest.mark.parametrize("form", [np.asarray, FORMS["bytes, light ink"]])
def test_an_image_suits_a_model_of_arrays_of_bytes(crops, form):
    bam = robam.BAM().fit([form(picture) for picture in crops], list(TEXT))
    assert bam.recall([Image.fromarray(form(changed(p))) for p in crops]).label == list(TEXT)


def test_strangers_are_refused_and_are_no_negatives(bam):
    strangers = [changed(crop(character), 1.2) for character in "JLQUV2347&?%aefg"]
    assert set(bam.recall(strangers).outcome) == {"no-match"}
    negatives = [ImageOps.invert(picture) for picture in strangers]
    assert set(bam.recall(negatives).outcome) == {"no-match"}
    blanks = [
        Image.new("L", size, grey) for size in [(1, 1), (300, 2), (70, 80)] for grey in (0, 255)
    ]
    assert set(bam.recall(blanks).outcome) == {"no-match"}


def test_a_real_negative_is_inverted(crops, bam):
    negatives = [ImageOps.invert(changed(picture, 1.2, 5)) for picture in crops]
    assert set(bam.recall(negatives).outcome) == {"inverted"}
    assert bam.recall(negatives, ink="light").label == list(TEXT)


def test_twins_are_told_apart_by_size_and_place():
    def ring(radius, x, y):
        return cv2.circle(np.zeros((48, 48), np.uint8), (x, y), radius, 255, radius // 4)

    stored = np.array([ring(16, 24, 24), ring(8, 24, 24), ring(8, 12, 12), ring(8, 36, 34)])
    bam = robam.BAM().fit(stored, ["O", "o", "degree", "stop"])
    cues = np.roll(stored, (2, -1), (1, 2))
    cues[np.random.default_rng(0).random(cues.shape) < 0.01] ^= 255
    assert bam.recall(cues).label == ["O", "o", "degree", "stop"]
    # In another frame, nothing says which it is.
    assert bam.recall([np.pad(ring(8, 24, 24), 30)]).label == [None]


def test_a_model_remembers_its_size(crops):
    robam.BAM().fit(robam.read_pairs(crops, list(TEXT), size="24x20")).save("m.safetensors")
    bam = robam.load("m.safetensors")
    result = bam.recall(crops)
    assert result.label == list(TEXT)
    assert result.distance.tolist() == bam.recall(crops, size="24x20").distance.tolist()
    assert not result.guaranteed.any()
    assert bam.add([crop("Q", 90)], ["Q"]).pairs_.a.shape == (17, 24, 20)
    assert bam.recall([changed(picture, 0.8) for picture in crops]).label == list(TEXT)


def test_pictures_as_vectors_need_a_size_and_remember_it(crops):
    with pytest.raises(ValueError, match="Make them one size"):
        robam.read_pairs(crops, list(TEXT), coding=("vector", None))
    bam = robam.BAM().fit(robam.read_pairs(crops, list(TEXT), coding=("vector", None), size="9x8"))
    result = bam.recall(crops)
    assert result.label == list(TEXT)
    assert not result.distance.any()
    assert not result.guaranteed.any()


@pytest.mark.parametrize("levels", [None, 4])
def test_adding_a_larger_picture_gives_what_training_would(crops, levels):
    bam = robam.BAM(levels=levels).fit(crops, list(TEXT))
    bam.calibrate([changed(crop(character)) for character in "JLUV2347"])
    with pytest.warns(robam.ReadingWarning, match="grow from"):
        bam.add(crop("Q", 61), ["Q"])
    whole = robam.BAM(levels=levels).fit([*crops, crop("Q", 61)], [*TEXT, "Q"])
    np.testing.assert_array_equal(bam.pairs_.a, whole.pairs_.a)
    assert bam.calibration_["strangers_tried"]["a"] == 8
    assert bam.recall([changed(crop("Q"))]).label == ["Q"]


def test_a_saved_model_keeps_its_strangers_as_they_came(crops, bam):
    strangers = [changed(crop(character), 3, margins=200) for character in "CFJLOPQUV2345678"]
    cues = [in_another_font(character) for character in TEXT]
    copy = pickle.loads(pickle.dumps(bam.calibrate(strangers)))
    fresh = robam.BAM().fit(crops[1:], list(TEXT[1:])).calibrate(strangers)
    assert copy.remove("A").recall(cues).doubt.tolist() == fresh.recall(cues).doubt.tolist()
    assert len(set(fresh.recall(cues).doubt)) > 1


def test_predict_and_the_classifier_read_another_font(crops, bam):
    cues = [in_another_font(character) for character in TEXT]
    assert "".join(bam.predict(cues)) == TEXT
    assert "".join(bam.pairs_.labels[k] for k in bam.recall(cues).nearest) == TEXT
    assert "".join(robam.Classifier().fit(crops, list(TEXT)).predict(cues)) == TEXT
    framed = np.uint8(255 * (bam.pairs_.a > 0))
    arrays = 255 - np.array(cues)
    assert "".join(robam.Classifier().fit(framed, list(TEXT)).predict(arrays)) == TEXT


def test_the_attacks_turn_and_scale_as_opencv_does():
    letters = robam.read_pairs("letters")
    bam = robam.BAM().fit(letters)
    for spec, degrees, scale in [("turn:degrees=15", 15, 1), ("scale:factor=0.7", 0, 0.7)]:
        result = bam.attack(spec)
        warp = cv2.getRotationMatrix2D((13.5, 13.5), degrees, scale)
        for cue, clean in zip(result.cues_a, np.float32(letters.a), strict=True):
            expected = cv2.warpAffine(clean, warp, (28, 28), borderValue=-1)
            assert np.abs(cue - expected).mean() < 0.03  # It interpolates where we average.
        assert (result.index == np.arange(26)).mean() > 0.9
    np.testing.assert_array_equal(
        bam.attack("turn:degrees=90").cues_a, np.rot90(letters.a, 1, (1, 2))
    )


def test_what_is_no_picture_is_refused(crops, bam):
    with pytest.raises(ValueError, match=r"A\[1\] has the shape 9x8x3.*Make it grey"):
        bam.recall([np.zeros((8, 8)), np.zeros((9, 8, 3))])
    with pytest.raises(ValueError, match="different kinds of values"):
        bam.recall([crops[0], np.zeros((9, 8))])
    with pytest.raises(ValueError, match="mode F"):
        bam.recall(crops[0].convert("F"))
    with pytest.raises(ValueError, match="shape 1x30x900 if this is one picture"):
        bam.recall(np.zeros((30, 900)))
    flat = robam.BAM().fit(np.eye(64)[:3])
    with pytest.raises(ValueError, match="Make them one size"):
        flat.recall([np.eye(8), np.eye(9)])


def test_a_large_memory_still_finds_a_moved_picture_first():
    """There outlines are asked early. A figure that has lost a part by moving has another's."""
    random = np.random.default_rng(0)
    stored = np.zeros((4001, 24, 24), np.uint8)
    for picture in stored:
        cv2.polylines(picture, [random.integers(6, 22, (5, 2))], False, 1)
    stored[1] = stored[0]
    stored[1, 0, 4:20] = 1
    stored[1] = np.roll(stored[1], 1, 1)
    stored[0] = np.roll(stored[0], -5, 1)
    bam = robam.BAM().fit(stored, np.arange(4001))
    moved = np.pad(stored[1], ((0, 2), (0, 0)))[2:]
    result = bam.recall([moved])
    assert (result.index[0], result.distance[0], result.shift.tolist()) == (1, 0, [[-2, 0]])
    turned = cv2.warpAffine(stored[7] * 1.0, cv2.getRotationMatrix2D((12, 12), 8, 1), (24, 24))
    assert bam.recall([turned]).index.tolist() == [7]


@pytest.mark.parametrize(
    ("row", "nearest", "right", "wrong", "strangers"),
    [("digits", 99, 93, 0.3, 5), ("letters", 99, 98, 0.3, 8), ("turned", 99, 97, 0.3, 3)],
)
def test_real_pictures(root, monkeypatch, row, nearest, right, wrong, strangers):
    data = Path(os.environ.get("ROBAM_DATA", root.parent / "shared/data"))
    if not (data / "real").exists():
        pytest.skip("the real data has no scans")
    monkeypatch.syspath_prepend(root / "bench")
    import real_pictures

    figures = real_pictures.ROWS[row](data).figures()
    assert figures["nearest"] >= nearest
    assert figures["right"] >= right
    assert figures["wrong"] <= wrong
    assert figures["strangers"] <= strangers
