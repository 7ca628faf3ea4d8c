"""The guard and the method detector, with NumPy as the oracle."""

import numpy as np
import pytest
from networks import ACTIVATIONS, both_ways
from safetensors import safe_open
from safetensors.numpy import load_file

RANDOM = np.random.default_rng(1)
A, B = RANDOM.choice([-1, 1], (9, 64)), RANDOM.choice([-1, 1], (9, 48))


def save_pairs(rows):
    np.save("a.npy", A[rows])
    np.save("b.npy", B[rows])
    return "a.npy", "b.npy"


def one_pass(side, cues):
    """The far side's fields, from nothing but the tensors in the file."""
    tensors = load_file("m")
    activation = ACTIVATIONS[safe_open("m", "np").metadata()["activation"]]
    depth = sum(name.startswith("weights.") for name in tensors)
    for step, k in enumerate(range(depth) if side == "a" else reversed(range(depth))):
        cues = activation(cues) if step else cues.astype(float)
        weights = tensors[f"weights.{k}"]
        if side == "a":
            cues = cues @ weights + tensors.get(f"bias.{k}", 0)
        else:
            weights = tensors.get(f"backward.{k}", weights)
            cues = cues @ weights.T + tensors.get(f"backward_bias.{k}", 0)
    return cues


def assert_proves_lookup(robam):
    """Each pair is proved to its radius, and survives that many steps towards its nearest rival."""
    report, tensors = robam.json("certify", "m", "--weakest", 0), load_file("m")
    sides = {side: tensors[side].reshape(len(tensors[side]), -1).astype(float) for side in "ab"}
    for side, other in ("ab", "ba"):
        cues = sides[side].copy()
        distances = (cues.shape[1] - cues @ cues.T) / 2 + np.diag([np.inf] * len(cues))
        radii = (distances.min(1) - 1) // 2
        assert report[f"from_{side}"]["flips"] == radii.tolist()
        differs = cues != cues[distances.argmin(1)]
        cues[differs & (differs.cumsum(1) <= radii[:, None])] *= -1
        assert np.array_equal(np.sign(one_pass(side, cues)), sides[other])
    return report


@pytest.mark.parametrize(
    "method", ["detector", "sra --guard", "same --guard --layers 5", "noise-trained --code local"]
)
def test_the_tensors_give_recalls_answers(robam, method):
    report = robam.json("train", *save_pairs(range(9)), "--method", *method.split(), "-o", "m")
    assert "lookup written as weights" in " ".join(report["notes"])
    assert report["widths"][1] == load_file("m")["weights.0"].shape[1]
    assert assert_proves_lookup(robam)["exact"] == (method == "detector")
    # From within the radii to far beyond them.
    random = np.random.default_rng(2)
    cues = np.tile(A, (8, 1)) * random.choice([1, 0, -1], (72, 64), p=[0.7, 0.2, 0.1])
    texts = ",".join("".join("0?1"[value + 1] for value in cue) for cue in cues)
    results = robam.json("recall", "m", "--a", texts, "--trace", status=None)["results"]
    fields = [result["trace"][0]["field"] for result in results]
    assert np.allclose(fields, one_pass("a", cues), atol=1e-3)


def test_a_detector_is_whole_numbers_and_is_silent_beyond_its_radii(robam):
    robam("train", *save_pairs(range(9)), "--method", "detector", "-o", "m")
    tensors = load_file("m")
    assert np.array_equal(tensors["weights.0"], A.T)
    assert np.array_equal(tensors["weights.1"], B)
    assert all(np.all(tensors[name] % 1 == 0) for name in ("bias.0", "backward_bias.1"))
    witness = robam.json("certify", "m", "--witness")["witness"]
    assert len(witness["flipped"]) == robam.json("info", "m")["guaranteed_flips"] + 1
    cue = "".join("01"[int(bit > 0)] for bit in A[0, :20]) + "?" * 44
    (result,) = robam.json("recall", "m", "--a", cue, status=None)["results"]
    assert result["b"] == "?" * 48


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_import_guards_a_network(robam, activation):
    np.savez("net.npz", **both_ways(A, B, activation, hidden=4))
    files = [*save_pairs(range(9)), "net.npz"]
    report = robam.json("import", *files, "--activation", activation, "--guard", "-o", "m")
    assert report["stored_without_guard"] < report["stored"] == 9
    assert_proves_lookup(robam)


def test_one_matrix_takes_no_guard(robam):
    np.save("w.npy", A.T @ B)
    message = robam.error("import", *save_pairs(range(9)), "w.npy", "--guard", "-o", "m")
    assert "needs a hidden layer" in message


@pytest.mark.parametrize("method", ["detector", "sra --guard --hidden 24,24,24", "bp --guard"])
def test_edits_keep_the_guard_right(robam, method):
    robam("train", *save_pairs(range(6)), "--method", *method.split(), "-o", "m")
    added = robam.json("add", "m", *save_pairs(range(6, 9)), "-o", "m")
    assert_proves_lookup(robam)
    assert added.get("start") == (None if method == "detector" else "warm")
    robam(
        "remove",
        "m",
        "--pair",
        "0",
        "-o",
        "m",
        *([] if method == "detector" else ["--warm-start"]),
    )
    assert_proves_lookup(robam)
    removed = robam.json("remove", "m", "--pair", "0", "-o", "m", "--method", "orth")
    assert ("stored_without_guard" in removed) == (method != "detector")


@pytest.mark.parametrize("method", ["detector", "sra --guard", "sra --guard --layers 5"])
def test_worst_fails_at_the_proved_radius_of_real_pairs(robam, data, method):
    files = data / "script_regular.npy", data / "script_seal.npy"
    robam("train", *files, "--pairs", 50, "--method", *method.split(), "-o", "m")
    report = assert_proves_lookup(robam)
    assert report["guaranteed_flips"] == 78
    eps = min(report["from_a"]["eps"] + report["from_b"]["eps"])
    attacks = ["--attack=worst:flips=78,79", f"--attack=worst:eps={eps}"]
    rows = robam.json("evaluate", "m", "--trials", 1, *attacks)["rows"]
    assert {row["strength"] for row in rows if row["recalled"] < 1} == {79}


def test_certify_gives_lookup_the_credit(robam):
    for method, credited in [(["sra", "--guard"], True), (["detector"], True), (["sra"], False)]:
        robam("train", "letters", "--pairs", 4, "--method", *method, "-o", "m")
        assert ("lookup written as weights" in robam("certify", "m").stdout) == credited
