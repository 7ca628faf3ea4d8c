"""Seeds that redraw the pairs, sweeps of a method's option, and the perceptron."""

import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from safetensors.numpy import load_file

CLEAN = ["--attack", "clean"]
SVG = "{http://www.w3.org/2000/svg}"


def held(a, b, matrix):
    return ((a @ matrix) * b > 0).all(1) & ((b @ matrix.T) * a > 0).all(1)


def drawn(robam, source):
    robam("train", source, "-o", "drawn")
    tensors = load_file("drawn")
    return tensors["a"].astype(int), tensors["b"].astype(int)


def test_hebbian_capacity_has_the_mean_and_spread_that_numpy_finds(robam):
    seeds, random = 300, np.random.default_rng(0)
    counts = [held(a, b, a.T @ b).sum() for a, b in random.choice([-1.0, 1], (3000, 2, 20, 128))]
    plan = ["random:pairs=20,bits=128", "--method", "hebbian", *CLEAN, "--seeds", seeds]
    (point,) = robam.json("compare", *plan)["capacity"]
    error = np.std(counts) / np.sqrt(seeds)  # That of a deviation is smaller still.
    assert point["stored"]["mean"] == pytest.approx(np.mean(counts), abs=4 * error)
    assert point["stored"]["spread"] == pytest.approx(np.std(counts), abs=4 * error)
    assert point["load"] == 20 / 128
    shown = "{mean:.1f} ± {spread:.1f}".format(**point["stored"])
    assert shown in robam("compare", *plan).stdout


def test_a_seed_draws_what_the_source_with_that_seed_does(robam):
    source = "random:bits=40x24,density=0.45"
    plan = ["--method", "hebbian", *CLEAN, "--pairs", "3,6", "--seed", 7, "--seeds", 4]
    result = robam.json("compare", source, *plan)
    for row in result["rows"]:
        a, b = (x[: row["pairs"]] for x in drawn(robam, f"{source},pairs=9,seed={row['seed']}"))
        assert (a.shape[1], b.shape[1]) == (40, 24)
        assert row["stored"] == held(a, b, a.T @ b).sum()
    for point in result["capacity"]:
        rows = [row for row in result["rows"] if row["pairs"] == point["pairs"]]
        assert point["load"] == point["pairs"] / 24
        assert point["all_stored"] == np.mean([row["stored"] == row["pairs"] for row in rows])
    for line in result["summary"]:
        ceilings = [row["ceiling"] for row in result["rows"] if row["pairs"] == line["pairs"]]
        assert line["ceiling"] == min(ceilings)
    fixed = robam.json("compare", f"{source},seed=7", *plan)["capacity"]
    assert [point["stored"]["spread"] for point in fixed] == [0, 0]


def test_random_patterns_have_their_density_and_never_repeat(robam):
    a, b = drawn(robam, "random:pairs=200,bits=500x300,density=0.1")
    assert [(side > 0).mean() for side in (a, b)] == pytest.approx([0.1, 0.1], abs=0.005)
    assert all(
        len(np.unique(side, axis=0)) == 16 for side in drawn(robam, "random:pairs=16,bits=4")
    )


def test_shuffling_samples_the_whole_set(robam):
    # The first two patterns are one flip apart, and all others far more.
    a = np.random.default_rng(1).choice([-1, 1], (6, 60))
    a[1] = a[0] * np.r_[-1, np.ones(59, int)]
    np.save("a.npy", a)
    apart = (60 - a @ a.T)[np.triu_indices(6, 1)] // 2
    plan = ["a.npy", "--method", "exponential", *CLEAN, "--pairs", 2, "--seeds", 150]
    assert {row["ceiling"] for row in robam.json("compare", *plan)["rows"]} == {0}
    rows = robam.json("compare", *plan, "--shuffle")["rows"]
    assert {row["ceiling"] for row in rows} == set((apart - 1) // 2)


@pytest.mark.parametrize(
    ("spec", "key", "values"),
    [
        ("max-margin:weight-bits={}", "weight-bits", ["2", "3", "4"]),
        ("sra:hidden={},epochs=3", "hidden", ["8", "12,8"]),
        ("perceptron:epochs=2,fit-thresholds={}", "fit-thresholds", ["false", "true"]),
    ],
)
def test_a_sweep_is_its_values_one_by_one(robam, spec, key, values):
    plan = ["random:pairs=8,bits=24x20", "--attack", "flip:count=2", "--seeds", 2]
    listed = spec.format(("/" if key == "hidden" else ",").join(values))
    swept = robam.json("compare", *plan, "--method", listed, "--figures", "figures")["rows"]
    singly = robam.json("compare", *plan, *(f"--method={spec.format(v)}" for v in values))["rows"]
    apart = {"seconds": 0, "family": None, "setting": None}
    assert [row | apart for row in swept] == [row | apart for row in singly]
    assert {row["family"] for row in swept} == {spec.replace("={}", "")}
    assert {row["setting"] for row in swept} == {f"{key}={value}" for value in values}

    chart = ElementTree.parse(f"figures/{key}-flip-count-2-from-a.svg").getroot()
    ticks = {t.text: t for t in chart.iter(f"{SVG}text") if t.get("text-anchor") == "end"}
    bottom, top = (float(ticks[tick].get("y")) - 4 for tick in ("0", "100"))
    (line,) = chart.iter(f"{SVG}polyline")
    heights = [
        (bottom - float(y)) / (bottom - top) for y in re.findall(r",(\S+)", line.get("points"))
    ]
    from_a = np.reshape([row["recalled"] for row in swept if row["from"] == "a"], (2, -1))
    assert heights == pytest.approx(from_a.mean(0), abs=1e-3)


def perceptron(a, b, thresholds):
    matrix = np.zeros((a.shape[1], b.shape[1]), int)
    on_a, on_b, history = np.zeros(a.shape[1], int), np.zeros(b.shape[1], int), []
    while 0 not in history:
        history.append(0)
        for x, y in zip(a, b, strict=True):
            for weights, cue, target, limit in ((matrix, x, y, on_b), (matrix.T, y, x, on_a)):
                for k in np.flatnonzero((cue @ weights - limit) * target <= 0):
                    weights[:, k] += cue * target[k]
                    limit[k] -= target[k] * thresholds
                    history[-1] += 1
    return matrix, on_a, on_b, history


@pytest.mark.parametrize("thresholds", [False, True])
def test_the_perceptron_is_the_plain_rule(robam, thresholds):
    source = "random:pairs=40,bits=70x64,density=0.4"  # More pairs than are corrected at once.
    a, b = drawn(robam, source)
    matrix, on_a, on_b, history = perceptron(a, b, thresholds)
    flags = ["--fit-thresholds"] * thresholds
    result = robam.json("train", source, "--method", "perceptron", *flags, "-o", "m")
    tensors = load_file("m")
    np.testing.assert_array_equal(tensors["weights.0"], matrix)
    if thresholds:
        np.testing.assert_array_equal(tensors["threshold_a"].ravel(), on_a)
        np.testing.assert_array_equal(tensors["threshold_b"].ravel(), on_b)
    assert (result["stored"], result["history"]["wrong_bits"]) == (40, history)
    assert held(a, b, a.T @ b).sum() < 10


def test_thresholds_store_what_no_plane_through_the_origin_can(robam):
    # Opposite cues must give the same first bit.
    pairs = ["1111,0000", "11,10", "--method", "perceptron", "-o", "m"]
    assert "made corrections" in "".join(robam.json("train", *pairs, status=3)["notes"])
    assert robam.json("train", *pairs, "--fit-thresholds")["stored"] == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["random:bits=8"], "how many"),
        (["random:pairs=17,bits=4"], "only 16 different"),
        (["random:pairs=3,density=0"], "only 1 different"),
        (["random:pairs=3,bits=4x4x4"], "64x48"),
        (["random:pairs=3,bit=4"], "no option 'bit'"),
        (["random:pairs=10000000,bits=16000000"], "needs about"),
        (["random:pairs=3", "--pairs", 4], "only 3"),
        (["random:pairs=3", "letters"], "Leave out B"),
        (["random:pairs=3", "--threshold", 1], "no effect"),
        (["random:pairs=3", "--shuffle"], "nothing to shuffle"),
        (["shen-cruz", "--shuffle", "--model", "m"], "one set of pairs"),
        (["shen-cruz", "--method", "sra:hidden=4/8,epochs=1,2"], "one at a time"),
        (["shen-cruz", "--method", "sra:epochs=1,1"], "twice"),
        (["shen-cruz", "--method", "sra:epochs=1,x"], "whole number"),
    ],
)
def test_mistakes_are_refused_before_any_run(robam, arguments, message):
    robam("train", "shen-cruz", "-o", "m")
    assert message in robam.error("compare", *arguments, "--csv", "rows.csv")
    assert not Path("rows.csv").exists()
