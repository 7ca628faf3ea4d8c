"""Rules and attacks of the user's own, energies, and reports from Python."""

import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

import robam

pytestmark = pytest.mark.filterwarnings("ignore::robam.NotStoredWarning")
RANDOM = "random:pairs=6,bits=30x20"


def delta(a, b, rate=0.01, epochs=5):
    matrix, losses = np.zeros((a.shape[1], b.shape[1])), []
    for _ in range(epochs):
        error = b - a @ matrix
        matrix += rate * a.T @ error
        losses.append((error**2).mean())
    return matrix, {"loss": losses}


def blank(patterns, count=4):
    patterns[:, :count] = np.nan
    return patterns


def test_a_rule_takes_options_and_returns_a_history():
    pairs = robam.read_pairs(RANDOM)
    bam = clone(robam.BAM(delta, rate=0.02)).set_params(epochs=7).fit(pairs[:4])
    bam.add(pairs[4:])
    matrix, history = delta(pairs.a.astype(float), pairs.b.astype(float), 0.02, 7)
    assert np.array_equal(bam.weights_[0], matrix)
    bam.save("m")
    assert robam.load("m").summary_["history"]["loss"].tolist() == history["loss"]
    assert bam.remove(index=0, rate=0.03).get_params()["rate"] == 0.03
    with pytest.raises(TypeError, match="no parameter 'rat'"):
        robam.BAM(delta, rat=1)
    with pytest.raises(ValueError, match="takes the options rate, epochs"):
        robam.BAM(delta, hidden=3).fit(pairs)
    with pytest.raises(ValueError, match="finite"):
        robam.BAM(lambda a, b: (a.T @ b, {"loss": [np.nan]})).fit(pairs)


def test_sweeps_of_a_rule_and_an_attack_are_plotted():
    rows = robam.compare(
        RANDOM,
        methods=[robam.sweep(delta, epochs=[2, 9]), robam.sweep("sra", hidden=[8, (8, 6)])],
        attacks=["clean", robam.sweep(blank, count=[2, 15])],
        seeds=2,
    )
    names = ["delta:epochs=2", "delta:epochs=9", "sra:hidden=8", "sra:hidden=8,6"]
    assert [run["name"] for run in rows.runs()] == 2 * names
    assert rows.runs()[1]["options"]["epochs"] == "9"
    for row in rows:
        if row["sweep"]:
            assert row["input_mse"] == pytest.approx(
                row["strength"] / {"a": 30, "b": 20}[row["from"]]
            )
    figures = rows.figures()
    assert {"epochs-stored-6-pairs", "hidden-clean-from-b"} < set(figures)
    assert "delta:epochs=9" in figures["sweep-blank-count-from-a-6-pairs"]
    assert "delta:epochs=9" in figures["training-loss-6-pairs"]


def test_a_function_scores_as_the_attack_that_it_copies():
    def copied(patterns, bam, side):
        assert np.array_equal(patterns, getattr(bam.pairs_, side))
        return getattr(bam.attack("fgsm:eps=0.9", side), f"cues_{side}")

    rows = robam.BAM("hebbian").fit(RANDOM).evaluate(["fgsm:eps=0.9", copied], trials=2)
    assert [row["attack"] for row in rows] == 2 * ["fgsm:eps=0.9"] + 2 * ["copied"]
    assert rows[0]["recalled"] < 1
    assert [row | {"attack": ""} for row in rows[:2]] == [row | {"attack": ""} for row in rows[2:]]


def test_a_functions_random_numbers_follow_the_seed_and_the_trial():
    def noise(patterns, rng):
        return patterns + rng.normal(size=patterns.shape)

    bam = robam.BAM().fit("letters")
    first = bam.evaluate(noise, trials=1, random_state=3)[0]
    cues = bam.attack(noise, random_state=3).cues_a
    assert first["input_mse"] == pytest.approx(((cues - bam.pairs_.a) ** 2).mean())
    assert first != bam.evaluate(noise, trials=1, random_state=4)[0]
    assert bam.evaluate(noise, trials=2)[0]["input_mse_spread"] > 0


@pytest.mark.parametrize(
    ("attacks", "error", "message"),
    [
        (lambda x: None, ValueError, "returned None"),
        (lambda x: x.T, ValueError, "shape"),
        (lambda x: x * np.inf, ValueError, "inf"),
        (lambda x: 1 / 0, ZeroDivisionError, "division"),
        ([lambda x: x, lambda x: -x], ValueError, "name of its own"),
    ],
)
def test_a_bad_function_is_named(attacks, error, message):
    with pytest.raises(error, match=message):
        robam.BAM().fit(RANDOM).evaluate(attacks)


def test_energy_is_the_formula_and_that_of_the_trace():
    bam = robam.BAM("perceptron", fit_thresholds=True).fit(RANDOM)
    random = np.random.default_rng(0)
    a, b = random.choice([-1, 0, 1], (9, 30)), random.choice([-1, 0, 1], (9, 20))
    on_a, on_b = bam.thresholds_
    assert on_a.any()
    expected = -np.einsum("ni,ij,nj->n", a, bam.weights_[0], b) + a @ on_a + b @ on_b
    assert np.array_equal(bam.energy(a, b), expected)
    result = bam.recall(a, b, trace=True)
    assert [start["energy"] for start in result.start] == expected.tolist()
    assert [start["b"] for start in result.start] == b.tolist()
    assert "round 1" in result._repr_html_()
    with pytest.raises(ValueError, match="no energy"):
        robam.BAM().fit(RANDOM).energy(a, b)


@pytest.mark.parametrize(
    ("source", "shuffle"), [("random:bits=30x20", False), ("letters", True), ("letters", False)]
)
def test_the_report_is_that_of_the_command(command, source, shuffle):
    methods, attacks = ["perceptron:epochs=2,9", "sra:hidden=16"], ["mask", "noise:sigma=1,2"]
    flags = [*(f"--method={m}" for m in methods), *(f"--attack={a}" for a in attacks)]
    flags += ["--pairs", "3,5", "--seeds", 2, "--report", "theirs.html", "--figures", "theirs"]
    command("compare", source, *flags, *["--shuffle"] * shuffle)
    rows = robam.compare(
        source, methods=methods, attacks=attacks, pairs=[3, 5], seeds=2, shuffle=shuffle
    )
    rows = pickle.loads(pickle.dumps(rows))
    rows.report("ours.html"), rows.figures("ours")
    ours, theirs = (
        re.sub("<td>seconds.*|<dt>command</dt>\n.*", "", Path(f"{name}.html").read_text())
        for name in ("ours", "theirs")
    )
    assert ours == theirs
    assert all(part in ours for part in ("data:image/png", "Training on 5 pairs", "hidden=16,"))
    assert {p.name: p.read_text() for p in Path("ours").iterdir()} == {
        p.name: p.read_text() for p in Path("theirs").iterdir()
    }
    assert "Findings" in rows.text()
    assert [point["pairs"] for point in rows.capacity()] == 3 * [3, 5]
