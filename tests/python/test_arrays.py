"""Any array-like goes in, and results come out in the same terms."""

import pickle
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image
from scipy import sparse

import robam

FORMS = {
    "fortran": np.asfortranarray,
    "strided": lambda x: np.repeat(x, 3, axis=1)[:, ::3],
    "reversed": lambda x: x[::-1, ::-1].copy()[::-1, ::-1],
    "big-endian": lambda x: x.astype(">f8"),
    "half": lambda x: x.astype(np.float16),
    "long double": lambda x: x.astype(np.longdouble),
    "bool": lambda x: x > 0,
    "bytes": lambda x: np.uint8(255) * (x > 0),
    "objects": lambda x: x.astype(object),
    "lists": lambda x: x.tolist(),
    "rows": list,
    "buffer": memoryview,
    "frame": pd.DataFrame,
    "nullable frame": lambda x: pd.DataFrame(x).astype("Int8"),
    "sparse": lambda x: sparse.csr_array(x > 0),
    "pictures": lambda x: [Image.fromarray(np.uint8(255) * (row > 0).reshape(6, -1)) for row in x],
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_gives_the_same_bits(ab, form):
    a, b = ab
    bam = robam.BAM("hebbian").fit(form(a), form(b))
    assert np.array_equal(bam.weights_[0], a.T.astype(int) @ b)
    assert bam.score(form(a), form(b)) == 1
    wanted = form(b).toarray() if sparse.issparse(form(b)) else np.asarray(form(b))
    assert np.array_equal(bam.predict(form(a)), wanted)


def test_tensors(ab):
    a, b = (torch.tensor(side, dtype=torch.float32) for side in ab)
    bam = robam.BAM("hebbian").fit(a.clone().requires_grad_(), b.to(torch.bfloat16))
    assert np.array_equal(bam.weights_[0], (a.T @ b).numpy())
    assert np.array_equal(bam.predict(a.T.contiguous().T), ab[1])
    assert np.array_equal(bam.predict(list(a.clone().requires_grad_())), ab[1])
    layer = torch.nn.Linear(60, 48, bias=False)
    layer.weight.data = b.T @ a
    assert np.array_equal(robam.from_weights(layer.state_dict(), a, b).weights_, bam.weights_)


def test_every_way_to_say_unknown(ab):
    a, b = (np.uint8(side > 0) for side in ab)
    bam, hidden = robam.BAM().fit(a, b), np.broadcast_to(np.arange(60) < 20, a.shape)
    for cues in (
        np.where(hidden, np.nan, a),
        np.ma.masked_array(a, hidden),
        np.where(hidden, None, a).tolist(),
        pd.DataFrame(a).astype("Int8").mask(hidden),
        np.where(hidden, 0, ab[0]),
    ):
        recalled = bam.recall(a=cues)
        assert recalled.distance.tolist() == 5 * [10]
        assert recalled.a.dtype == np.uint8
        assert np.array_equal(recalled.a, a)
    # With no cue, only the bits that every partner shares are known.
    assert np.array_equal(np.isnan(bam.predict(np.full(60, np.nan))[0]), (b != b[0]).any(0))


@pytest.mark.parametrize(
    "labels",
    [
        np.array([7, -2, 7, 10, 11]),
        np.array([True, False, True, True, False]),
        np.array([1.0, 0.0, 2.0, 2.0, 1.0]),
        ["猫", "dog", "猫", "10", "a,b"],
        pd.Series(list("abcab"), dtype="category"),
    ],
)
def test_a_vector_is_labels(ab, labels):
    bam = robam.BAM().fit(ab[0], labels)
    assert bam.predict(ab[0]).tolist() == list(labels)
    assert bam.score(ab[0], labels) == bam.score(bam.pairs_) == 1
    assert bam.score(ab[0][::-1], labels) == np.mean(np.array(labels) == np.array(labels)[::-1])
    assert bam.recall(b=np.array(labels)[1]).b.tolist() == [labels[1]]


def test_files_and_builtin_pairs(tmp_path):
    letters = robam.read_pairs("letters")[[0, 25]]
    assert "letters" in robam.builtin_pairs()
    for side in "ab":
        (tmp_path / side).mkdir()
        for label, bits in zip(letters.labels, getattr(letters, side), strict=True):
            Image.fromarray(np.uint8(255) * (bits < 0)).save(f"{side}/{label}.png")
    bam = robam.BAM().fit(tmp_path / "a", "b")
    assert np.array_equal(bam.pairs_.b, letters.b)
    recalled = bam.recall(a="a/Z.png")
    assert (recalled.names, recalled.label) == (["Z"], ["Z"])
    assert np.array_equal(recalled.b[0], Image.open("b/Z.png"))


def test_glyphs_are_those_of_the_command(command):
    font = Path(matplotlib.get_data_path()) / "fonts/ttf/DejaVuSans.ttf"
    command("glyphs", font, "--text", "aΩ7", "--size", "20x14", "--place", "fill", "-o", "g.npy")
    drawn = robam.glyphs(font, "aΩ7", (20, 14), place="fill")
    assert drawn.shape == (3, 20, 14)
    assert np.array_equal(drawn, np.load("g.npy"))


def test_coding_and_threshold():
    greys = np.array([[0, 3, 9, 16], [16, 5, 2, 0]])
    with pytest.raises(ValueError, match="from 0 to 16"):
        robam.read_pairs(greys)
    assert (robam.read_pairs(greys, coding="0..16").a > 0).tolist() == (greys >= 8).tolist()
    bam = robam.BAM(coding="0..16", threshold=4).fit(greys)
    assert np.array_equal(bam.predict(greys), 16 * (greys >= 4))
    assert bam.score(greys) == 1
    with pytest.warns(robam.ReadingWarning, match="blank"):
        robam.read_pairs([[0, 10, 20], [255, 0, 9]])


def test_a_mask_is_kept_inside_lists_and_series(ab):
    bam, hidden = robam.BAM().fit(*ab), np.arange(60) < 20
    rows = [np.ma.masked_array(-row * np.where(hidden, 1, -1), hidden) for row in ab[0]]
    for cues in (rows, pd.Series(rows), [list(row) for row in rows], [[row] for row in rows]):
        assert np.array_equal(bam.recall(a=cues).cues_a, np.where(hidden, 0, ab[0]))


@pytest.mark.parametrize(
    "labels",
    [["p", "q", np.nan, "r", "s"], np.ma.masked_array(list("pqrst"), [0, 0, 1, 0, 0])],
)
def test_a_missing_label_does_not_become_text(ab, labels):
    with pytest.raises(ValueError, match="B is not an array"):
        robam.BAM().fit(ab[0], labels)


def test_labels_are_named_by_their_values(ab):
    assert robam.read_pairs(*ab, labels=np.array(list("pqrst"), "S")).labels == list("pqrst")
    assert robam.read_pairs(ab[0][:1], ab[1][:1], labels="only").labels == ["only"]
    with pytest.raises(ValueError, match="0 labels"):
        robam.read_pairs(*ab, labels=[])


def test_tensors_as_labels_positions_and_sparse_patterns(ab):
    a, b = map(torch.tensor, ab)
    bam = robam.BAM().fit((a > 0).float().to_sparse(), b, labels=torch.arange(10, 15))
    assert np.array_equal(bam.pairs_.a, ab[0])
    assert bam.remove(torch.tensor(11), index=torch.tensor([0, 4])).pairs_.labels == ["12", "13"]


def test_score_refuses_answers_with_unknown_bits(ab):
    a, b = ab
    bam = robam.BAM().fit(a, b)
    for unknown in (np.nan, 0):
        with pytest.raises(ValueError, match="needs every bit"):
            bam.score(a, np.where(np.arange(48) < 5, unknown, b))
    with pytest.raises(ValueError, match="missing"):
        robam.BAM().fit(a, range(5)).score(a, [0, 1, 2, 3, np.nan])
    with pytest.raises(ValueError, match="leave out B"):
        bam.score(bam.pairs_, -b)


def test_score_puts_a_value_on_the_threshold_where_training_does(ab):
    greys = np.random.default_rng(0).choice(np.uint8([0, 99, 100, 255]), (5, 48))
    bam = robam.BAM(threshold=(None, 100)).fit(ab[0], greys)
    assert np.array_equal(bam.pairs_.b > 0, greys >= 100)
    assert bam.score(ab[0], greys) == 1
    greys[0][greys[0] == 99] = 100
    assert bam.score(ab[0], greys) == 4 / 5


def test_score_takes_the_options_of_recall(ab):
    a, b = ab
    bam = robam.BAM().fit(a > 0, b > 0)
    noisy = a + np.random.default_rng(0).normal(0, 0.5, a.shape)
    assert bam.score(noisy, b > 0, coding="bipolar") == 1


def test_score_of_labels_in_every_form(ab):
    a, labels = ab[0], np.array([3, 1, 4, 1, 5])
    bam = robam.BAM().fit(a, labels)
    np.save("labels.npy", labels)
    cues = np.vstack([a[:4], np.zeros(60)])  # The last gives no label.
    for wanted in (labels, 1.0 * labels, labels.astype(str), labels[:, None], "labels.npy"):
        assert bam.score(cues, wanted) == 4 / 5
    assert bam.score(a, [3, 1, 4, 1, 9]) == 4 / 5
    assert bam.score(cues, ["3", "1", "4", "1", "?"]) == 4 / 5
    # These pairs give the same labels other codes.
    assert bam.score(robam.read_pairs(a[::-1], labels[::-1])) == 1


def test_data_frames_go_by_their_headings(ab):
    frame = pd.DataFrame(ab[0]).add_prefix("x")
    shuffled = frame.sample(frac=1, axis=1, random_state=0)
    bam = pickle.loads(pickle.dumps(robam.BAM().fit(frame[:4], ab[1][:4])))
    bam.add(shuffled[4:], ab[1][4:])
    assert np.array_equal(bam.pairs_.a, ab[0])
    for cues in (shuffled, ab[0]):
        assert bam.recall(a=cues).distance.tolist() == 5 * [0]
    with pytest.raises(ValueError, match="lacks the model's column 'x7', and has a column 'y'"):
        bam.predict(frame.rename(columns={"x7": "y"}))


def test_bytes_words_and_hex_come_back_as_they_went_in():
    packed = np.random.default_rng(0).integers(0, 256, (4, 8), dtype=np.uint8)
    packed[0, -2:] = 0
    strings = [row.tobytes() for row in packed]
    words = np.array([int.from_bytes(string) for string in strings], np.uint64)
    for given, coding in [
        (strings, None),
        ([string.hex() for string in strings], None),
        (packed, "packed"),
        (packed.tolist(), "packed"),
        (words, "packed"),
    ]:
        bam = robam.BAM(coding=coding).fit(given)
        assert np.array_equal(bam.pairs_.a > 0, np.unpackbits(packed, axis=1))
        assert bam.predict(given).tolist() == np.array(given, object).tolist()
        assert bam.recall(a=given[1]).index.tolist() == [1]
        assert bam.score(given) == 1
    spelled = robam.read_pairs([string.hex().encode() for string in strings])
    assert np.array_equal(spelled.a, bam.pairs_.a)
    assert robam.BAM(coding="packed").fit(packed, list("abcd")).predict(strings[2]) == ["c"]
    with pytest.raises(ValueError, match="one length"):
        robam.BAM(coding="packed").fit([b"ab", b"abc"])


def test_halves_stay_halves(ab):
    halves = ab[0].astype(np.float16)
    assert robam.BAM().fit(halves).predict(halves).dtype == np.float16


def test_a_cue_is_read_alike_alone_and_among_others():
    rng = np.random.default_rng(3)
    ink = rng.random((3, 40)) < 0.3
    scales = [(-1, 1), (0, 1), (0, 255), (0, 16), (0.4, 0.6), (0, 100)]

    def read(bam, cues):
        try:
            return bam.recall(a=cues).cues_a[0]
        except ValueError:
            return None

    compared = 0
    for minus, plus in scales[:4]:
        bam = robam.BAM().fit(np.where(ink, plus, minus))
        for _ in range(150):
            cues = np.array([np.where(row, *scales[rng.integers(6)][::-1]) for row in ink], float)
            cues += rng.choice([0, 0, 0.05, 0.5], (3, 1)) * rng.normal(size=cues.shape)
            alone, among = read(bam, cues[:1]), read(bam, cues[: rng.integers(2, 4)])
            if alone is not None and among is not None:
                compared += 1
                assert np.array_equal(alone, among)
    assert compared > 50


@pytest.mark.parametrize(
    "headings",
    [
        list("pqrs"),
        range(2001, 2005),
        range(4),
        pd.MultiIndex.from_product([["p", "q"], ["r", "s"]]),
    ],
)
def test_any_headings_order_a_frame_and_its_rows(headings):
    frame = pd.DataFrame([[1, 1, 0, 0], [0, 0, 1, 1]], columns=headings)
    bam = robam.BAM().fit(frame, pd.Series(["x", "y"], index=[1, 0]))
    backwards = frame.iloc[:, ::-1]
    assert bam.predict(backwards).tolist() == ["x", "y"]
    assert [bam.predict(row)[0] for _, row in backwards.iterrows()] == ["x", "y"]


def test_a_frame_that_may_hold_its_labels_is_reported():
    with pytest.warns(robam.ReadingWarning, match="'label'"):
        robam.read_pairs(pd.DataFrame({"p": [1, 0], "q": [1, 1], "label": [0, 1]}))
