"""Deep memories with biases and each activation, with NumPy as the oracle."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from networks import ACTIVATIONS, both_ways, detectors, linear_pair, run
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

RANDOM = np.random.default_rng(1)
A, B = RANDOM.choice([-1, 1], (5, 48)), RANDOM.choice([-1, 1], (5, 36))
EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples/forward_pass.py"))
each_activation = pytest.mark.parametrize("activation", ACTIVATIONS)


def imported(robam, state, *options, a=A, b=B, status=0):
    np.save("a.npy", a)
    np.save("b.npy", b)
    np.savez("net.npz", **state)
    return robam.json("import", "a.npy", "b.npy", "net.npz", "-o", "m", *options, status=status)


def assert_same_memory(path, other):
    first, second = load_file(path), load_file(other)
    assert first.keys() == second.keys()
    assert all(np.array_equal(first[name], second[name]) for name in first)
    assert len({safe_open(file, "np").metadata()["activation"] for file in (path, other)}) == 1


@each_activation
@pytest.mark.parametrize("names", [("forward", "backward"), ("encoder", "decoder")])
@pytest.mark.parametrize(("bits_b", "hidden"), [(36, 24), (48, 24), (48, 48)])
def test_a_pytorch_network_runs_as_it_did(robam, activation, names, bits_b, hidden):
    b = np.random.default_rng(2).choice([-1, 1], (5, bits_b))
    state = both_ways(A, b, activation, hidden, names)
    np.save("a.npy", A)
    np.save("b.npy", b)
    save_file(state, "net.safetensors")
    robam("import", "a.npy", "b.npy", "net.safetensors", "--activation", activation, "-o", "m")
    robam("export", "m", "-o", "chip")
    for side, way, cues in zip("ab", names, (A, b), strict=True):
        expected = run(state, way, activation, cues)
        assert np.allclose(np.load(f"chip/test_from_{side}_fields.npy"), expected, atol=1e-4)
    cues = A + np.random.default_rng(3).normal(size=A.shape)
    from_file = EXAMPLE["field_on_b"](load_file("m"), cues, activation)
    assert np.allclose(from_file, run(state, names[0], activation, cues))


def test_one_direction_serves_both_and_says_so(robam):
    state = linear_pair(A, B, "relu", 24, np.random.default_rng(0))
    report = imported(robam, state, "--activation", "relu", status=3)
    assert "no biases" in " ".join(report["notes"])
    model = load_file("m")
    assert np.array_equal(model["bias.0"], state["0.bias"])
    assert np.array_equal(np.sign(EXAMPLE["field_on_b"](model, A, "relu")), B)


@each_activation
def test_a_model_file_and_an_export_import_again(robam, activation):
    imported(robam, both_ways(A, B, activation), "--activation", activation)
    robam("import", "a.npy", "b.npy", "m", "-o", "again")
    assert_same_memory("m", "again")
    manifest = robam.json("export", "m", "-o", "chip", "--format", "arrays")
    stems = ["weights", "backward", "bias", "backward_bias"]
    files = [f"chip/{stem}_{k}.csv" for stem in stems for k in (0, 1)]
    robam("import", "a.npy", "b.npy", *files, "--activation", manifest["activation"], "-o", "third")
    assert_same_memory("m", "third")


def test_detectors_are_proved_to_their_radius_and_break_past_it(robam):
    imported(robam, detectors(A, B, 4), "--activation", "step")
    report = robam.json("certify", "m")
    assert report["from_a"]["flips"] == report["from_b"]["flips"] == [4] * 5
    assert {pair["from_a"]["broken_at_flips"] for pair in report["weakest"]} == {5}


def scores(robam, *attacks):
    options = [part for attack in attacks for part in ("--attack", attack)]
    rows = robam.json("evaluate", "m", *options, "--trials", "3")["rows"]
    return {(row["attack"], row["from"].lower()): row for row in rows}


@each_activation
def test_worst_spares_what_is_proved_and_harms_more_than_chance(robam, activation):
    proved = imported(robam, both_ways(A, B, activation), "--activation", activation)
    budgets = [proved["guaranteed_flips"], 8, 12, 16]
    kinds = ["worst:flips", "flip:count", "greedy:flips"]
    rows = scores(robam, *(f"{kind}={flips}" for kind in kinds for flips in budgets))
    for side in "ab":
        worst, chance, greedy = (
            np.array([rows[f"{kind}={flips}", side]["output_mse"] for flips in budgets])
            for kind in kinds
        )
        assert worst[0] == 0
        assert (worst >= chance).all()
        # Without a surrogate, sign and step would give it no direction.
        assert greedy.sum() > 2 * chance.sum()


def test_training_does_not_start_from_a_network_that_it_cannot_fit(robam):
    imported(robam, detectors(A, B, 4), "--activation", "step")
    train = ("train", "a.npy", "b.npy", "--method", "bp", "-o", "n")
    assert "tanh" in robam.error(*train, "--start-from", "m")
    np.save("more.npy", np.roll(A[:1], 7))
    np.save("partner.npy", np.roll(B[:1], 7))
    added = robam.json("add", "m", "more.npy", "partner.npy", "--method", "bp", "-o", "n")
    assert added["start"] == "scratch"


def test_a_large_side_is_saved_as_numpy_packs_it(robam):
    a = np.random.default_rng(4).choice(np.int8([-1, 1]), (130, 131, 1001))
    np.save("a.npy", a)
    np.save("b.npy", a[:, 0, :70])
    robam("train", "a.npy", "b.npy", "-o", "m")
    tensors, rows = load_file("m"), a.reshape(130, -1)
    assert np.array_equal(tensors["a_packed"], np.packbits(rows > 0, axis=1))
    assert np.array_equal(EXAMPLE["patterns"](tensors, safe_open("m", "np").metadata(), "a"), rows)
    assert robam.json("info", "m")["shape_a"] == [131, 1001]
