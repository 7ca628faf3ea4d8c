"""Guarantees for real cells, against NumPy."""

import numpy as np
import pytest
from safetensors.numpy import load_file

A, B = np.random.default_rng(1).choice([-1, 1], (2, 4, 60))
B = B[:, :45]


@pytest.fixture
def weights(robam):
    np.save("a.npy", A)
    np.save("b.npy", B)
    robam("train", "a.npy", "b.npy", "--method", "max-margin", "--weight-bits", 3, "-o", "m.st")
    return load_file("m.st")["weights.0"].astype(float)


def least_flips(weights, tolerance=0):
    """Takes each vote at its worst, and flips the best ones until a margin is gone."""
    least = []
    for cues, targets, matrix in ((A, B, weights), (B, A, weights.T)):
        votes = np.sort(cues[:, :, None] * matrix * targets[:, None, :], axis=1)[:, ::-1]
        kept, flipped = votes - tolerance * abs(votes), -votes - tolerance * abs(votes)
        losses = np.cumsum(np.maximum(np.insert(kept - flipped, 0, 0, axis=1), 0), axis=1)
        least.append((kept.sum(axis=1, keepdims=True) - losses > 1e-9).sum(axis=1).min() - 1)
    return min(least)


def stuck_cells(weights, share):
    """Saves a map, and returns the weights of that chip."""
    random = np.random.default_rng(2)
    faults = np.where(random.random(weights.shape) < share, 1.0, np.nan)
    np.save("faults.npy", faults)
    return np.where(np.isnan(faults), weights, 3)


def test_a_tolerance_has_a_witness_that_recall_gets_wrong(robam, weights):
    report = robam.json("certify", "m.st", "--tolerance", 0.1, "--witness-model", "chip.st")
    assert report["exact"]
    assert 0 <= report["guaranteed_flips"] == least_flips(weights, 0.1) < least_flips(weights)
    witness, chip = report["witness"], load_file("chip.st")["weights.0"]
    assert len(witness["flipped"]) == report["guaranteed_flips"] + 1
    assert np.all(abs(chip - weights) <= 0.1 * abs(weights) + 1e-12)
    matrix, targets = (chip, B) if witness["from"] == "a" else (chip.T, A)
    np.testing.assert_array_equal(matrix[:, witness["unit"]], witness["weights"])
    cue = np.array([2 * int(bit) - 1 for bit in witness["cue"]])
    assert (cue @ matrix * targets[witness["index"]])[witness["wrong_bits"]].max() < 1e-9

    text = robam("certify", "m.st", "--tolerance", 0.1, "--witness-model", "chip.st").stdout
    assert "off by 0.1 of its size" in text
    assert f"robam recall chip.st --{witness['from']} {witness['cue']}" in text


def test_chips_follow_the_law_that_numpy_draws(robam, weights):
    command = "certify", "m.st", "--variation", 0.2, "--chips", 300
    report = robam.json(*command)
    random = np.random.default_rng(3)
    drawn = [least_flips(random.normal(weights, 0.2 * 3)) for _ in range(300)]
    # The means of two such samples differ by about 0.05.
    assert np.mean(report["chip_flips"]) == pytest.approx(np.mean(drawn), abs=0.2)
    assert report["chips_exact"]
    assert report["guaranteed_flips"] == least_flips(weights)
    for row in report["yield"]:
        assert row["yield"] == np.mean(np.array(report["chip_flips"]) >= row["flips"])
        assert 0 < row["lower_bound"] < row["yield"]
    assert robam.json(*command, "--seed", 1)["chip_flips"] != report["chip_flips"]
    assert robam.json(*command[:-1], 20)["chip_flips"] == report["chip_flips"][:20]
    assert "300 chips with variation 0.2, each certified exactly" in robam(*command).stdout


def test_faults_apply_alone_and_with_the_others(robam, weights):
    chip = stuck_cells(weights, 0.02)
    command = "certify", "m.st", "--faults", "faults.npy"
    report = robam.json(*command, "--variation", 0, "--chips", 2)
    assert 0 <= report["guaranteed_flips"] == least_flips(chip) < least_flips(weights)
    assert report["chip_flips"] == 2 * [least_flips(chip)]
    assert report["stuck_cells"] == np.isfinite(np.load("faults.npy")).sum()
    report = robam.json(*command, "--tolerance", 0.05, "--variation", 0, "--chips", 1)
    assert [report["guaranteed_flips"]] == report["chip_flips"] == [least_flips(chip, 0.05)]


def test_evaluate_runs_on_the_measured_chip(robam, weights):
    np.save("chip.npy", stuck_cells(weights, 0.3))
    robam("import", "a.npy", "b.npy", "chip.npy", "-o", "chip.st", status=None)
    for what in (("--attack", "flip:fraction=0.2"), ("--a", "a.npy", "--b", "b.npy")):
        rows = robam.json("evaluate", "m.st", *what, "--faults", "faults.npy")["rows"]
        assert rows == robam.json("evaluate", "chip.st", *what)["rows"]
        assert rows != robam.json("evaluate", "m.st", *what)["rows"]


def test_stuck_cells_do_not_drift(robam, weights):
    faults = weights / 3
    faults[0, 0] = np.nan
    np.save("faults.npy", faults)
    command = "evaluate", "m.st", "--attack", "drift:fraction=3"
    assert robam.json(*command)["rows"][0]["recalled"] < 0.5
    assert robam.json(*command, "--faults", "faults.npy")["rows"][0]["recalled"] == 1


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("--chips 5", "--variation"),
        ("--seed 5", "--variation"),
        ("--tolerance 5", "tolerance"),
        ("--tolerance 0.1 --objective", "exact weights"),
        ("--witness-model w.st", "--tolerance"),
        ("--tolerance 0.1 --witness-model m.st", "m.st"),
        ("--faults a.npy", "60 x 45"),
    ],
)
def test_bad_options_are_refused(robam, weights, options, named):
    assert named in robam.error("certify", "m.st", *options.split())
