"""Real vectors, against NumPy in float64."""

import json
import os
import pickle
from pathlib import Path

import numpy as np
import pytest

import robam
from robam import BAM

DISTANCES = ["cosine", "euclidean"]


def gaussian(count, width, seed=0, dtype=np.float32):
    return np.random.default_rng(seed).normal(size=(count, width)).astype(dtype)


def unit(rows):
    rows = np.float64(rows)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def distances(cues, rows, distance):
    if distance == "euclidean":
        return np.array([np.linalg.norm(np.float64(rows) - cue, axis=1) for cue in cues])
    rows = unit(rows)
    chords = [[np.linalg.norm(rows + s * cue, axis=1) for s in (-1, 1)] for cue in unit(cues)]
    return np.degrees([2 * np.arctan2(*two) for two in chords])


def rivals(rows, distance, groups=None):
    groups = np.arange(len(rows)) if groups is None else groups
    apart = np.where(groups[:, None] == groups, np.inf, distances(rows, rows, distance))
    return apart.argmin(1), apart.min(1)


def moved(rows, targets, by, distance):
    """In float64, each row moved by that distance straight towards its target."""
    if distance == "euclidean":
        return rows + by[:, None] * unit(np.float64(targets) - rows)
    rows, targets, angle = unit(rows), unit(targets), np.radians(by)[:, None]
    across = unit(targets - (targets * rows).sum(1, keepdims=True) * rows)
    return np.cos(angle) * rows + np.sin(angle) * across


def check_side(bam, side, rows, distance, groups=None):
    """The radii equal brute force, and hold at their very edge."""
    own = np.arange(len(rows)) if groups is None else groups
    rival, apart = rivals(rows, distance, groups)
    radius = getattr(bam.certify(), f"from_{side}").radius
    margin = (
        1.1e-5
        if distance == "cosine"
        else 2e-7 * (np.linalg.norm(np.float64(rows), axis=1) + apart)
    )
    assert ((radius < apart / 2) & (radius >= apart / 2 - margin)).all()
    stored = bam.recall(**{side: rows})
    assert (stored.distance == 0).all()
    assert stored.guaranteed.all()
    edge = bam.recall(**{side: moved(rows, rows[rival], radius, distance)}, plain=True)
    assert (own[edge.nearest] == own).all()
    assert (edge.gap > 0).all()
    inside = bam.recall(
        **{side: moved(rows, rows[rival], np.maximum(radius - margin, 0), distance)}
    )
    assert inside.guaranteed.all()
    assert (own[inside.index] == own).all()


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_vectors_come_back_as_they_went_in(dtype):
    a, b = gaussian(30, 21, 1, dtype), unit(gaussian(30, 50, 2)).astype(dtype)
    b[:, 0] = 2e-7  # A subnormal in float16.
    b = unit(b).astype(dtype)
    bam = BAM().fit(a, b)
    bam.save("m")
    kept = np.float16 if dtype == np.float16 else np.float32
    for memory in bam, robam.load("m"), pickle.loads(pickle.dumps(bam)):
        for got, given in (memory.predict(a), b), (memory.recall(b=b).a, a), (memory.pairs_.a, a):
            np.testing.assert_array_equal(got, given.astype(kept), strict=True)
        certificate = memory.certify()
        assert (certificate.from_a.unit, certificate.from_b.unit) == ("data unit", "degree")
    assert bam.score(a, b) == 1
    assert bam.score(a, b * np.linspace(1, 1.1, 50)) == 0


@pytest.mark.parametrize(
    ("values", "options", "cells"),
    [
        (gaussian(4, 9), {}, "9 values"),
        (np.sign(gaussian(4, 9)) / 2, {}, "9 bits"),
        (np.rint(gaussian(4, 9)).clip(0, 2) * 100, {}, "9 bits"),
        (gaussian(4, 9).reshape(4, 3, 3), {}, "3x3 bits"),
        (gaussian(4, 9), {"levels": 2}, "9 bits"),
        (gaussian(4, 9), {"coding": "-3..3"}, "9 bits"),
        (np.int8(30 * gaussian(4, 9)), {"distance": "cosine"}, "9 values"),
        (
            np.uint8(abs(50 * gaussian(4, 192))).reshape(4, 8, 8, 3),
            {"coding": "vector"},
            "8x8x3 values",
        ),
    ],
)
def test_what_is_read_as_vectors(values, options, cells):
    assert repr(robam.read_pairs(values, **options)) == f"<4 pairs of {cells} and {cells}>"


def test_a_method_with_weights_says_that_it_needs_bits():
    a = gaussian(3, 40)
    with pytest.warns(robam.ReadingWarning, match="needs bits.*levels=2"):
        cut = BAM("hebbian").fit(a)
    np.testing.assert_array_equal(cut.pairs_.a, np.sign(a))
    np.testing.assert_array_equal(BAM("hebbian", levels=2).fit(a).weights_, cut.weights_)
    for refused in (
        lambda: BAM("hebbian", coding="vector").fit(a),
        lambda: BAM("hebbian").fit(robam.read_pairs(a)),
        lambda: BAM().fit(a).add(-a, method="hebbian"),
        lambda: robam.from_weights(np.eye(40), robam.read_pairs(a)),
    ):
        with pytest.raises(ValueError, match="needs bits"):
            refused()


@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize("width", [2, 33])
def test_radii_are_half_way_to_the_nearest_rival(distance, width):
    a, b = gaussian(200, width, 1), 100 + gaussian(200, 40, 2)
    a[1::10] = a[::10] + 1e-4 * gaussian(20, width, 3)
    bam = BAM(distance=distance).fit(a, b)
    check_side(bam, "a", a, distance)
    check_side(bam, "b", b, distance)
    certificate = bam.certify()
    assert certificate.exact
    assert certificate.guaranteed_radius == min(
        g.radius.min() for g in (certificate.from_a, certificate.from_b)
    )
    for pair in range(0, 200, 7):
        cue = bam.witness(pair).cue[None]
        assert bam.recall(a=cue, plain=True).index[0] != pair
        beyond = distances(cue, a[[pair]], distance)[0, 0] - certificate.from_a.radius[pair]
        assert 0 < beyond < 1e-4


def test_opposite_vectors_and_a_lone_one():
    a = np.float32([[0.6, 0.8, 0], [-0.6, -0.8, 0]])
    bam = BAM().fit(a)
    np.testing.assert_allclose(bam.certify().from_a.radius, 90, atol=2e-5)
    np.testing.assert_allclose(distances([bam.witness(0).cue], a, "cosine"), 90, atol=1e-4)
    lone = gaussian(1, 64)
    for distance in DISTANCES:
        bam = BAM(distance=distance).fit(lone)
        bam.save("m")
        assert bam.witness(0) is None
        cues = np.vstack([lone + 0.1 * gaussian(1, 64, 1), gaussian(1, 64, 2)])
        assert robam.load("m").recall(a=cues).outcome.tolist() == ["stored", "no-match"]


@pytest.mark.parametrize("distance", DISTANCES)
def test_neighbours_and_unknown_values(distance):
    a, cues = gaussian(150, 24, 1), gaussian(9, 24, 2)
    bam = BAM(distance=distance).fit(a)
    apart = distances(cues, a, distance)
    cues[0, 6:] = np.nan
    apart[0] = distances(cues[:1, :6], a[:, :6], distance) * (2 if distance == "euclidean" else 1)
    within = np.quantile(apart, 0.05)
    for row, top, near in zip(
        apart,
        bam.recall(a=cues, top=5).neighbours,
        bam.recall(a=cues, within=within).neighbours,
        strict=True,
    ):
        assert [n["index"] for n in top] == np.argsort(row)[:5].tolist()
        np.testing.assert_allclose([n["distance"] for n in top], np.sort(row)[:5], rtol=1e-12)
        assert {n["index"] for n in near} == set(np.flatnonzero(row <= within))
    masked = bam.recall(a=np.where(np.arange(24) < 12, a, np.nan))
    assert masked.index.tolist() == list(range(150))
    assert not masked.guaranteed.any()
    nothing = bam.recall(a=np.full(24, np.nan))
    assert nothing.outcome == ["no-match"]
    assert np.isnan(nothing.b).all()


def test_results_depend_on_neither_batch_nor_threads():
    a = unit(gaussian(500, 70, 1))
    cues = a[:200] + a[200:400] + 1e-7 * gaussian(200, 70, 2)
    bam, threads = BAM().fit(a), robam.get_threads()
    whole = bam.recall(a=cues, top=3).rows
    try:
        robam.set_threads(3)
        assert bam.recall(a=cues[::-1], top=3).rows[::-1] == whole
    finally:
        robam.set_threads(threads)
    assert [bam.recall(a=cue, top=3).rows[0] for cue in cues[:40]] == whole[:40]


@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize("rank", [12, 128])
def test_strangers_are_refused_and_noisy_cues_are_not(distance, rank):
    rows = gaussian(900, rank, 1) @ np.linalg.qr(gaussian(128, rank, 2))[0].T
    a, strangers = rows[:300], rows[300:]
    bam = BAM(distance=distance).fit(a)
    noisy = bam.recall(a=a + 0.6 * a.std() * gaussian(300, 128, 3))
    assert (noisy.index == np.arange(300)).mean() > 0.9
    parts = np.where(np.arange(128) < 32, strangers, np.nan)
    for cues in strangers, parts, 30 * strangers, a.std() * gaussian(300, 128, 4):
        assert (bam.recall(a=cues).index >= 0).mean() < 0.05
    bam.calibrate(strangers[:300], strangers=0.2).save("m")
    assert (bam.recall(a=strangers[:300]).index >= 0).sum() == 59  # And the cue is one more of 301.
    assert 0.1 < (robam.load("m").recall(a=strangers[300:]).index >= 0).mean() < 0.3


def test_bad_vectors_are_refused_by_their_row():
    a = unit(gaussian(6, 10))
    bam = BAM().fit(a)
    for value, words in (0, "all zeros"), (np.inf, "inf"), (1e300, "1e\\+300"):
        bad = a.copy()
        bad[4] = value
        for use in BAM(distance="cosine").fit, bam.predict, bam.add:
            with pytest.raises(ValueError, match=f"row 4.*{words}"):
                use(bad)
    bad[4] = [np.nan, *a[4, 1:]]
    with pytest.raises(ValueError, match="row 4, index 0: the value is unknown"):
        BAM().fit(bad)
    with pytest.raises(ValueError, match="cues of 9 values, but side A of the model has 10"):
        bam.predict(a[:, :9])
    with pytest.raises(ValueError, match="vectors 2 and 6.*point the same way"):
        bam.add(4 * a[2:3], -a[:1])
    for option in {"trace": True}, {"tie": "plus"}:
        with pytest.raises(ValueError, match="vectors lack"):
            bam.recall(a=a, **option)


def test_edits_give_what_training_would(model_bytes):
    a, b = gaussian(12, 20, 1, np.float16), unit(gaussian(12, 8, 2))
    bam = BAM().fit(a[:8], b[:8]).add(a[8:], b[8:])
    assert model_bytes(bam) == model_bytes(BAM().fit(a, b))
    assert model_bytes(bam.remove(index=[0, 1])) == model_bytes(BAM().fit(a[2:], b[2:]))
    finer = gaussian(1, 20, 3)
    bam.add(finer, 5 * gaussian(1, 8, 4))
    np.testing.assert_array_equal(bam.pairs_.a, np.vstack([a[2:], finer]), strict=True)
    assert bam.certify().from_b.unit == "degree"


PARTNERS = {
    "labels": (np.array(list("abcdefgh")), {}),
    "bits": (np.int8(np.sign(gaussian(8, 64, 5))), {}),
    "text": (
        np.array([f"answer {'xyzuvwrs'[k] * 4}" for k in range(8)]),
        {"coding": (None, "text")},
    ),
    "greys": (
        np.uint8(np.clip(128 + 60 * gaussian(8, 64, 5), 0, 255)).reshape(8, 8, 8),
        {"levels": (None, 256)},
    ),
    "vectors": (gaussian(8, 48, 5), {}),
}


@pytest.mark.parametrize("kind", PARTNERS)
@pytest.mark.parametrize("real", [False, True])
def test_patterns_may_share_a_partner_of_any_kind(kind, real):
    partners, options = PARTNERS[kind]
    groups = np.arange(20) % 8
    a = gaussian(20, 96, 1) if real else np.sign(gaussian(20, 96, 1))
    b = partners[groups]
    bam = BAM(**options).fit(a, b)
    np.testing.assert_array_equal(bam.predict(a), b)
    back = bam.recall(b=b)
    assert back.index.tolist() == groups.tolist()
    assert back.rows[1]["members"] == [1, 9, 17]
    assert bam.recall(a=a, b=b).index.tolist() == list(range(20))
    assert {(row["recalled"], row["misled"]) for row in bam.evaluate("clean")} == {(1, 0)}
    assert bam.certify().stored.all()
    if real:
        check_side(bam, "a", a, "euclidean", groups)
    with pytest.raises(ValueError, match="different partners"):
        BAM(**options).fit(a[groups], partners[np.arange(20) % 7])


def test_one_number_may_be_a_partner():
    a, b = gaussian(6, 7), gaussian(6, 1, 1)
    np.testing.assert_array_equal(BAM(coding=(None, "vector")).fit(a, b[:, 0]).predict(a), b)


def test_moved_pictures_recall_vectors():
    letters, b = robam.read_pairs("letters").a, gaussian(26, 16)
    for bam in BAM().fit(letters, b), BAM(shifts=1).fit(letters, b):
        np.testing.assert_array_equal(bam.recall(a=np.roll(letters, 1, axis=2)).b, b)
        assert not np.array_equal(bam.recall(a=bam.witness(3).cue).b[0], b[3])
    alone = BAM().fit(letters).certify().from_a.flips
    np.testing.assert_array_equal(BAM().fit(letters, b).certify().from_a.radius, alone)


@pytest.mark.parametrize("distance", DISTANCES)
def test_evaluation_is_on_the_scale_of_the_data(distance):
    a = 0.05 * gaussian(100, 64)
    bam = BAM(distance=distance).fit(a)
    attacks = ["noise:sigma=0.01,1.2", "towards:share=0.499,0.501", "mask"]
    faint, heavy, short, past, masked = bam.evaluate(attacks)[::2]
    assert faint["input_mse"] == pytest.approx(1e-4, rel=0.05)
    assert [row["recalled"] for row in (faint, short, past, masked)] == [1, 1, 0, 1]
    assert heavy["recalled"] < 0.06
    assert heavy["misled"] < 0.02
    assert "noise:sigma=0.06" in [row["attack"] for row in bam.evaluate()]
    assert np.isnan(bam.attack("mask").cues_a[:, 32:]).all()
    truths = np.where(np.arange(100)[:, None] < 75, a, np.nan)
    given = bam.evaluate(a=a, b=truths)[0]
    assert (given["recalled"], given["misled"]) == (0.75, 0.25)
    with pytest.raises(ValueError, match="Use towards"):
        bam.evaluate("pgd")
    rows = robam.compare(a, distance=distance, attacks=attacks, seeds=1)
    assert rows[0]["flips"] == rows[0]["ceiling"] == bam.certify().guaranteed_radius
    assert rows[0]["weight_bytes"] == 2 * a.nbytes
    assert "<svg" in rows.report()
    assert (
        "<table" in bam._repr_html_() + bam.recall(a=a)._repr_html_() + bam.certify()._repr_html_()
    )


@pytest.mark.parametrize("distance", [None, "cosine"])
def test_the_classifier_is_the_nearest_neighbour(distance):
    x, new = gaussian(200, 5, 1), gaussian(100, 5, 2)
    y = np.random.default_rng(3).integers(0, 4, 200)
    apart = distances(new, x, distance or "euclidean")
    most = np.median(apart.min(1))
    got = robam.Classifier(distance=distance, max_distance=most).fit(x, y).predict(new)
    np.testing.assert_array_equal(got, np.where(apart.min(1) <= most, y[apart.argmin(1)], -1))


def test_the_command(command):
    a, b = unit(gaussian(20, 32, 1)).astype(np.float16), np.round(gaussian(20, 3, 2), 3)
    np.save("a.npy", a)
    np.savetxt("b.csv", b, fmt="%g", delimiter=",")
    printed = command("train", "a.npy", "b.csv", "-o", "m")
    assert "vectors of 32 values, float16, cosine" in printed
    shown = float(printed.split("guaranteed")[1].split()[0])
    assert 0 <= rivals(a, "cosine")[1].min() / 2 - shown < 0.011
    command("recall", "m", "--a", "a.npy", "-o", "out.csv")
    np.testing.assert_array_equal(np.loadtxt("out.csv", np.float32, delimiter=","), b)
    command("recall", "m", "--b", "out.csv", "-o", "out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), a, strict=True)
    witness = json.loads(command("certify", "m", "--from", "a", "-o", "w.npy", "--json"))["witness"]
    result = json.loads(command("recall", "m", "--a", "w.npy", "--json"))["results"][0]
    assert result["index"] != witness["index"]
    assert "a move of" in command("certify", "m", "--witness")
    assert "towards" in command("evaluate", "m") + command("compare", "a.npy", "b.csv")


@pytest.fixture
def names(root):
    path = Path(
        os.environ.get("ROBAM_DATA", root.parent / "shared/data"), "real/name_embeddings.npz"
    )
    if not path.exists():
        pytest.skip("the real data has no embeddings")
    return dict(np.load(path))


def test_real_embeddings(names):
    a, b, typos = names["a"], names["b"], names["a_typo"]
    bam = BAM(strangers=0.05).fit(a, b)
    groups = np.unique(b, axis=0, return_inverse=True)[1]
    check_side(bam, "a", a, "cosine", groups)
    check_side(bam, "b", b, "cosine", groups)
    found = bam.recall(a=typos)
    np.testing.assert_array_equal(found.nearest, distances(typos, a, "cosine").argmin(1))
    right = groups[found.nearest] == groups
    assert (right & (found.index >= 0)).mean() >= 0.29
    assert (~right & (found.index >= 0)).mean() <= 0.015
    assert (bam.recall(a=names["near"]).index >= 0).mean() <= 0.07
    assert (bam.recall(a=names["far"]).index >= 0).mean() <= 0.04
