"""The deep methods, checked against NumPy and on the real pairs."""

import json
import os
import shlex
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

slow = pytest.mark.skipif(
    not os.environ.get("ROBAM_SLOW_TESTS"), reason="takes minutes; set ROBAM_SLOW_TESTS=1"
)


def read_network(path):
    tensors = load_file(path)
    depth = sum(name.startswith("weights.") for name in tensors)
    layers = [tensors[f"weights.{k}"].astype(float) for k in range(depth)]
    a, b = (tensors[side].reshape(len(tensors[side]), -1).astype(float) for side in "ab")
    return layers, a, b


def mirrored(layers):
    return [layer.T for layer in reversed(layers)]


def signals(layers, cues):
    """The cues, each hidden layer, and the fields."""
    result = [cues]
    for layer in layers[:-1]:
        result.append(np.tanh(result[-1] @ layer))
    return [*result, result[-1] @ layers[-1]]


def gram_defect(layer):
    wide = layer if layer.shape[0] <= layer.shape[1] else layer.T
    return wide @ wide.T - np.eye(len(wide))


def mean_alignment(layers, cues, targets):
    *inputs, fields = signals(layers, cues)
    gradient = (fields - targets) @ layers[-1].T
    for hidden, layer in zip(inputs[:0:-1], layers[-2::-1], strict=True):
        gradient = (gradient * (1 - hidden**2)) @ layer.T
    norms = np.linalg.norm(gradient, axis=1) * np.linalg.norm(cues, axis=1)
    return np.mean(np.sum(gradient * cues, axis=1) / norms)


def script_pairs(data, count):
    return data / "script_regular.npy", data / "script_seal.npy", "--pairs", count


def evaluate(robam, *attacks):
    return robam.json("evaluate", "m", "--trials", 1, *(f"--attack={a}" for a in attacks))["rows"]


@pytest.mark.parametrize(("method", "hidden"), [("sra", "64"), ("diff", "48,32,40")])
def test_the_summary_matches_numpy(robam, method, hidden):
    options = ("--method", method, "--hidden", hidden, "--epochs", 30)
    robam("train", "letters", "--pairs", 6, *options, "-o", "m", status=None)
    info = robam.json("info", "m")
    layers, a, b = read_network("m")
    assert info["widths"] == [784, *map(int, hidden.split(",")), 784]
    loss = 0
    for side, network, cues, targets in [("a", layers, a, b), ("b", mirrored(layers), b, a)]:
        gpa = mean_alignment(network, cues, targets)
        assert info[f"gpa_{side}"] == pytest.approx(gpa, abs=1e-3)
        owm = np.linalg.norm(gram_defect(network[0]))
        assert info[f"owm_{side}"] == pytest.approx(owm, abs=1e-3)
        loss += np.mean((signals(network, cues)[-1] - targets) ** 2)
        if method == "diff":
            loss += 0.7 * (1 + gpa if side == "a" else 1 - gpa)
    if method == "diff":
        loss += info["lambda_orth"] * sum(np.sum(gram_defect(layer) ** 2) for layer in layers)
    assert info["history"]["loss"][-1] == pytest.approx(loss, rel=1e-2)


@pytest.mark.parametrize(
    "method", [("bp", "--hidden", 64), ("noise-trained", "--code", "local", "--epochs", 100)]
)
def test_no_attack_succeeds_inside_the_certificate(robam, method):
    robam("train", "letters", "--pairs", 5, "--method", *method, "-o", "m")
    certificate = robam.json("certify", "m")
    assert certificate["exact"] is False
    sides = [certificate["from_a"], certificate["from_b"]]
    flips, eps = (min(min(side[key]) for side in sides) for key in ("flips", "eps"))
    assert flips >= 1
    assert eps >= 0.01
    rows = evaluate(robam, f"worst:flips={flips}", f"worst:eps={eps}")
    assert [row["recalled"] for row in rows] == [1] * 4


def test_divergence_is_an_error_and_writes_nothing(robam, tmp_path):
    message = robam.error("train", "letters", "--method", "bp", "--rate", 1000, "-o", "m")
    assert "diverged" in message
    assert "rate 1000" in message
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("method", ["bp", "noise-trained"])
def test_ctrl_c_prints_a_command_that_continues(robam, method):
    kept = ["train", "letters", "--pairs", "8", "--method", method, "-o", "my model"]
    # A start from which the second run stores the pairs, however few epochs the first one gets.
    start = ["--hidden", "64", "--layers=3", "--start", "rotated", "--start-scale", "1.5"]
    endless = [robam.path, *kept, *start, "--json", "--epochs", "10000000"]
    with subprocess.Popen(
        endless, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            assert "training" in process.stderr.readline()
            process.send_signal(signal.SIGINT)
            output, messages = process.communicate(timeout=60)
        finally:
            process.kill()
    assert json.loads(output)["interrupted"] is True
    partial = "my model.partial"
    advice = shlex.split(messages.partition("To continue: ")[2])
    assert advice == ["robam", *kept, "--json", "--epochs", "10000000", "--start-from", partial]
    continued = robam.json(*kept, "--epochs", 150, *advice[-2:])
    assert (continued["stored"], continued["widths"]) == (8, [784, 64, 784])


def test_a_run_cut_short_blames_its_time_limit(robam):
    options = ["--method", "bp", "--start", "normal", "--time-limit", 0]
    result = robam("train", "letters", "--pairs", 8, *options, "-o", "m", status=3)
    assert "Raise --time-limit" in result.stderr


@pytest.mark.parametrize(("count", "lean"), [(50, 0), (100, 1)])
def test_sra_stores_script_pairs_robustly(robam, data, count, lean):
    robam("train", *script_pairs(data, count), "--method", "sra", "--lean", lean, "-o", "m")
    layers, a, b = read_network("m")
    assert all(np.abs(gram_defect(layer)).max() < 1e-3 for layer in layers)
    assert np.array_equal(np.sign(signals(layers, a)[-1]), b)
    assert np.array_equal(np.sign(signals(mirrored(layers), b)[-1]), a)
    rows = evaluate(robam, "mask:fraction=0.5", "noise:sigma=1.2")
    assert min(row["recalled"] for row in rows) >= 0.95


def test_sra_without_leaning_gives_the_weights_of_the_first_release(robam):
    frozen = Path(__file__).parent / "models/format-2/tanh.safetensors"
    robam("train", "shen-cruz", "--method", "sra", "--hidden", 6, "--lean", 0, "-o", "m")
    for ours, theirs in zip(read_network("m")[0], read_network(frozen)[0], strict=True):
        assert np.allclose(ours, theirs, atol=1e-4)  # The last bits depend on the processor.


def test_sra_admits_what_it_cannot_store(robam, data):
    printed = ["--method", "sra", "--lean", 0]
    result = robam.json("train", *script_pairs(data, 200), *printed, "-o", "m", status=3)
    layers, a, b = read_network("m")
    forward = np.all(signals(layers, a)[-1] * b > 0, axis=1)
    backward = np.all(signals(mirrored(layers), b)[-1] * a > 0, axis=1)
    assert result["stored"] == np.sum(forward & backward) < 200


def sizes(small, *full):
    """A few built-in pairs, which always run, and the full numbers of the real script pairs."""
    slow_sizes = (pytest.param(count, marks=slow) for count in full)
    return pytest.mark.parametrize("count", [small, *slow_sizes])


def sized_pairs(data, count):
    return ("hanzi", "--pairs", count) if count < 50 else script_pairs(data, count)


@sizes(12, 100)
@pytest.mark.unsanitized
def test_same_stores_script_pairs_and_aligns(robam, data, count):
    result = robam.json("train", *sized_pairs(data, count), "--method", "same", "-o", "m")
    assert min(result["gpa_a"], result["gpa_b"]) > 0.7
    rows = evaluate(robam, "mask:fraction=0.5", "noise:sigma=1.2", "fgsm:eps=1.1")
    assert max(row["output_mse"] for row in rows if row["from"] == "a") <= 0.05


@sizes(12, 200)
@pytest.mark.unsanitized
def test_five_layers_store_script_pairs(robam, data, count):
    robam("train", *sized_pairs(data, count), "--method", "same", "--layers", 5, "-o", "m")
    layers, a, b = read_network("m")
    assert len(layers) == 4
    assert np.array_equal(np.sign(signals(layers, a)[-1]), b)


@sizes(16, 50)
@pytest.mark.parametrize("method", ["bp", "orth", "align", "same"])
@pytest.mark.unsanitized
def test_from_a_large_start_only_orthogonality_helps(robam, data, method, count):
    hidden, epochs, rate = (256, 1500, 1e-3) if count == 50 else (128, 600, 3e-3)
    options = ["--start", "normal", "--hidden", hidden, "--epochs", epochs, "--rate", rate]
    options += ["--lambda-orth", 1e-4] if method in ("orth", "same") else []
    options += ["--lambda-align", 0.1] if method in ("align", "same") else []
    robam("train", *sized_pairs(data, count), "--method", method, *options, "-o", "m", status=None)
    errors = [row["output_mse"] for row in evaluate(robam, "mask:fraction=0.5", "noise:sigma=1.2")]
    if method in ("orth", "same"):
        assert max(errors) < 0.2
    else:  # With few pairs, only some kinds of damage show it.
        assert min(errors) > 1 if count == 50 else max(errors) > 0.2


@sizes(8, 50, 100, 200)
@pytest.mark.unsanitized
def test_noise_trained_recalls_damaged_script_pairs(robam, data, count):
    robam("train", *sized_pairs(data, count), "--method", "noise-trained", "-o", "m")
    rows = evaluate(robam, "mask:fraction=0.5", "flip:fraction=0.2", "noise:sigma=1.5")
    assert max(row["output_mse"] for row in rows) <= (0.005 if count <= 50 else 0.02)
