"""What the numbers in a file stand for: read rightly or refused, and never misread."""

import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import load_file

INK = np.random.default_rng(0).random((4, 12, 12)) < 0.3
SIGNS = np.where(INK, 1, -1).astype(np.int8)
CODINGS = {
    "bool": INK,
    "0/1": INK.astype(np.uint8),
    "0/255": INK.astype(np.uint8) * 255,
    "0.0-1.0": INK.astype(np.float32),
    "-1/+1": SIGNS,
}
MODEL = "m.safetensors"


def train(robam, a, *args, **options):
    np.save("a.npy", a)
    return robam("train", "a.npy", *args, "-o", MODEL, **options)


def recall(robam, cues, *args):
    if isinstance(cues, np.ndarray):
        np.save("cues.npy", cues)
        cues = "cues.npy"
    return robam.json("recall", MODEL, "--a", cues, *args)["results"]


def refusal(robam, cues):
    np.save("cues.npy", cues)
    return robam.error("recall", MODEL, "--a", "cues.npy")


def answers(results):
    return [(r["outcome"], r["index"], r["distance"]) for r in results]


@pytest.mark.parametrize("trained_as", CODINGS)
def test_one_glyph_in_every_coding_is_one_pattern(robam, trained_as):
    train(robam, CODINGS[trained_as])
    np.testing.assert_array_equal(load_file(MODEL)["a"], SIGNS)
    for name, cues in CODINGS.items():
        options = ["-o", "out.npy"]
        if (trained_as, name) == ("-1/+1", "0.0-1.0"):
            assert "--coding" in refusal(robam, cues)  # Here 0 may be off or unknown.
            options += ["--coding", "0..1"]
        assert answers(recall(robam, cues, *options)) == [("stored", k, 0) for k in range(4)], name
    written = np.load("out.npy")
    assert written.dtype == CODINGS[trained_as].dtype
    np.testing.assert_array_equal(written, CODINGS[trained_as])


def test_cues_are_scaled_but_never_cut(robam):
    noise = np.random.default_rng(1).normal(0, 0.6, INK[0].shape)
    train(robam, SIGNS)
    assert recall(robam, SIGNS[0] + noise)[0]["distance"] == pytest.approx(abs(noise).sum() / 2)
    train(robam, CODINGS["0/255"])
    noisy = 127.5 * (SIGNS[0] + noise + 1)
    assert recall(robam, noisy)[0]["distance"] == pytest.approx(abs(noise).sum() / 2)
    faint = np.where(INK[0], 0.75, 0.25)
    assert answers(recall(robam, faint)) == [("stored", 0, 144 / 4)]
    assert "--coding" in refusal(robam, SIGNS[0] + noise)


def test_unknown_bits(robam):
    train(robam, CODINGS["0/1"])
    masked = SIGNS[1].copy()
    masked[6:] = 0
    assert answers(recall(robam, masked)) == [("stored", 1, 36)]
    assert answers(recall(robam, np.where(masked == 0, np.nan, INK[1]))) == [("stored", 1, 36)]
    assert "infinite" in refusal(robam, np.where(masked == 0, np.inf, INK[1]))


def test_a_tie_is_written_as_unknown(robam):
    train(robam, np.array([[1, 1, 0, 0], [1, 0, 1, 0]], np.uint8))
    assert recall(robam, "1??0", "-o", "out.npy")[0]["outcome"] == "ambiguous"
    np.testing.assert_array_equal(np.load("out.npy"), [[1, np.nan, np.nan, 0]])
    recall(robam, "1??0", "-o", "out.png")
    assert np.array(Image.open("out.png")).tolist() == [[0, 128, 128, 255]]


@pytest.mark.parametrize("trained_as", ["-1/+1", "0/255"])
def test_blank_cues_are_read_and_match_nothing(robam, trained_as):
    train(robam, CODINGS[trained_as])
    for level in [-1, 0, 1, 255]:
        assert recall(robam, np.full((12, 12), level))[0]["outcome"] == "no-match", level


def test_pictures_and_arrays_cue_each_other(robam):
    dark = np.where(INK[2], 0, 255).astype(np.uint8)
    Image.fromarray(dark).save("dark.png")
    Image.fromarray(255 - dark).save("light.png")
    train(robam, CODINGS["0/255"])
    assert answers(recall(robam, "dark.png")) == [("stored", 2, 0)]
    assert recall(robam, "light.png")[0]["outcome"] == "inverted"
    assert answers(recall(robam, "light.png", "--ink", "light")) == [("stored", 2, 0)]

    robam("train", "dark.png", "-o", MODEL)
    for cue in [SIGNS[2], INK[2], dark]:
        assert answers(recall(robam, cue)) == [("stored", 0, 0)]


def test_cues_of_another_shape(robam):
    train(robam, SIGNS.reshape(4, 9, 16))
    message = refusal(robam, SIGNS.reshape(4, 144).T)
    assert "144 rows of 4 values" in message
    assert "transposed" in message
    assert "16x9" in refusal(robam, SIGNS.reshape(4, 16, 9))


def test_threshold_cuts_training_data_and_centres_cues(robam):
    grey = np.where(INK, 90, 10).astype(np.uint8)
    grey[0][~INK[0]] = 0
    assert "--coding 0..90" in train(robam, grey, status=2).stderr
    train(robam, grey, "--threshold", 50)
    np.testing.assert_array_equal(load_file(MODEL)["a"], SIGNS)
    assert [r["index"] for r in recall(robam, grey)] == [0, 1, 2, 3]


def test_greys_that_dip_below_zero_are_not_taken_for_signs(robam):
    levels = 255.0 * INK + np.random.default_rng(2).normal(0, 5, INK.shape)
    assert "--coding" in train(robam, levels, status=2).stderr
    train(robam, levels, "--coding", "0..255")
    np.testing.assert_array_equal(load_file(MODEL)["a"], SIGNS)


def test_what_thresholding_loses_is_reported(robam):
    grey = np.array([[255, 0, 0], [200, 0, 9], [90, 0, 30]], np.uint8)
    warnings = train(robam, grey).stderr
    assert "makes a.npy, row 0 and a.npy, row 1 equal" in warnings
    assert "leaves a.npy, row 2 blank" in warnings
    assert "partners differ" in train(robam, grey, "10,01,11", status=2).stderr


@pytest.mark.parametrize("width", [1, 7, 9, 63, 65, 2120])
def test_the_last_bit_counts(robam, width):
    patterns = np.random.default_rng(width).choice(np.int8([-1, 1]), (1, width))
    train(robam, patterns)
    patterns[0, -1] *= -1
    assert recall(robam, patterns)[0]["distance"] == 1
