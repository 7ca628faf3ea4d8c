"""`export` and `import`, with NumPy as the oracle."""

import json
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

IMPORT = ("import", "a.npy", "b.npy")


@pytest.fixture
def pairs(robam):
    random = np.random.default_rng(1)
    sides = {"a": random.choice([-1, 1], (5, 40)), "b": random.choice([-1, 1], (5, 28))}
    for name, patterns in sides.items():
        np.save(f"{name}.npy", patterns)
    return sides


def train(robam, method, *options):
    robam("train", "a.npy", "b.npy", "--method", method, *options, "-o", "m.safetensors")
    return load_file("m.safetensors")


def exported(name):
    """An exported array, once its two files are seen to agree."""
    array = np.load(f"chip/{name}.npy").astype(float)
    np.testing.assert_array_equal(np.loadtxt(f"chip/{name}.csv", delimiter=",", ndmin=2), array)
    return array


def snapshot(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.mark.parametrize(
    "method", [("max-margin", "--weight-bits", 4, "--fit-thresholds"), ("pseudo-inverse",)]
)
def test_a_crossbar_built_from_the_export_passes_its_test_vectors(robam, pairs, method):
    model = train(robam, *method)
    manifest = robam.json("export", "m.safetensors", "-o", "chip")
    assert manifest == json.loads(Path("chip/manifest.json").read_text())
    assert set(snapshot("chip")) == {*manifest["files"], "manifest.json"}
    np.testing.assert_array_equal(exported("weights"), model["weights.0"])

    for near, far in ("ab", "ba"):
        name = "backward" if near == "b" and "backward.0" in model else "weights"
        signed, plus, minus = (
            exported(name + part) if near == "a" else exported(name + part).T
            for part in ("", "_positive", "_negative")
        )
        assert min(plus.min(), minus.min()) == 0
        np.testing.assert_array_equal(plus - minus, signed)

        cues, fields, outputs = (
            exported(f"test_from_{near}_{part}") for part in ("cues", "fields", "outputs")
        )
        thresholds = exported(f"threshold_{far}")
        np.testing.assert_allclose(cues @ signed - thresholds, fields, atol=1e-12)
        np.testing.assert_array_equal(np.sign(fields), outputs)
        on = cues > 0
        currents = on @ plus - on @ minus - exported(f"binary_threshold_{far}")
        np.testing.assert_allclose(2 * currents, fields, atol=1e-12)

        facts = manifest[f"from_{near}"]
        largest = np.abs(signed).sum(0).max()
        assert facts["largest_field"] == pytest.approx(largest)
        assert ((cues @ signed).min(), (cues @ signed).max()) == pytest.approx((-largest, largest))
        if manifest["whole_weights"]:
            peak = (np.abs(signed).sum(0) + np.abs(thresholds)).max()
            assert np.abs(fields).max() == peak
            assert (
                2 ** (facts["accumulator_bits"] - 2) <= peak < 2 ** (facts["accumulator_bits"] - 1)
            )

        pair, flips = (np.array(facts["tests"][key]) for key in ("pair", "flips"))
        made = pair >= 0
        assert flips.max() > 0
        np.testing.assert_array_equal((cues[made] != pairs[near][pair[made]]).sum(1), flips[made])
        np.testing.assert_array_equal(outputs[made], pairs[far][pair[made]])


def test_the_overflow_cues_reach_the_largest_field_before_and_after_the_threshold(robam):
    np.save("w.npy", [[5, 1], [5, -1], [5, 1]])
    np.save("threshold_b.npy", [0, -20])
    robam("import", "111", "11", "w.npy", "threshold_b.npy", "-o", "m.safetensors")
    robam("export", "m.safetensors", "-o", "chip")
    assert list(exported("test_from_a_fields").max(0)) == [15, 23]


def test_an_export_replaces_an_earlier_one_and_nothing_else(robam, pairs):
    train(robam, "pseudo-inverse")
    robam("export", "m.safetensors", "-o", "chip")
    Path("chip/notes.txt").write_text("mine")
    train(robam, "max-margin")
    assert "signed accumulator" in robam("export", "m.safetensors", "-o", "chip").stdout
    assert np.load("chip/weights.npy").dtype == np.int8
    assert not Path("chip/backward.npy").exists()
    assert Path("chip/notes.txt").read_text() == "mine"

    Path("chip/backward.csv").write_text("mine too")
    before = snapshot("chip")
    train(robam, "pseudo-inverse")
    assert "backward.csv is in the way" in robam.error("export", "m.safetensors", "-o", "chip")
    assert snapshot("chip") == before


def test_export_refuses_what_it_cannot_do(robam, pairs):
    train(robam, "max-margin")
    assert "-o" in robam.error("export", "m.safetensors")
    assert "cannot write into a.npy" in robam.error("export", "m.safetensors", "-o", "a.npy")
    train(robam, "exponential")
    assert "no weights" in robam.error("export", "m.safetensors", "-o", "chip")
    assert not Path("chip").exists()


@pytest.mark.parametrize(
    ("method", "files"),
    [
        (("max-margin", "--fit-thresholds"), ["weights", "threshold_a", "threshold_b"]),
        (("pseudo-inverse",), ["backward", "weights"]),
        (("sra",), ["weights_0", "weights_1"]),
    ],
)
def test_exported_weights_import_as_the_same_memory(robam, pairs, method, files):
    model = train(robam, *method)
    robam("export", "m.safetensors", "-o", "chip")
    kept = {name for name in model if name.startswith(("weights.", "backward.", "threshold_"))}
    for sources in (
        [f"chip/{name}.npy" for name in files],
        [f"chip/{name}.csv" for name in files],
        ["m.safetensors"],
    ):
        assert robam.json(*IMPORT, *sources, "-o", "again.safetensors")["stored"] == 5
        again = load_file("again.safetensors")
        for name in kept:
            np.testing.assert_array_equal(again[name], model[name])


def test_built_in_pairs_stand_for_both_sides(robam, pairs):
    robam("train", "shen-cruz", "--method", "hebbian", "-o", "m.safetensors")
    np.save("w.npy", load_file("m.safetensors")["weights.0"])
    assert robam.json("import", "shen-cruz", "w.npy", "-o", "again.safetensors")["stored"] == 3
    assert "both sides" in robam.error("import", "a.npy", "w.npy", "-o", "again.safetensors")


def test_a_pytorch_state_dict_is_read_in_the_order_of_its_layers(robam, pairs):
    random = np.random.default_rng(2)
    layers = [random.normal(size=shape).astype(np.float16) for shape in [(9, 40), (9, 9), (28, 9)]]
    state = {
        f"net.{number}.weight": layer for number, layer in zip((2, 10, 18), layers, strict=True)
    }
    save_file(state, "net.safetensors")
    robam(*IMPORT, "net.safetensors", "-o", "m.safetensors", status=3)
    model = load_file("m.safetensors")
    for number, layer in enumerate(layers):
        np.testing.assert_array_equal(model[f"weights.{number}"], layer.T)

    save_file(state | {"net.3.bias": np.ones(9, np.float32)}, "biased.safetensors")
    assert "'net.3.bias'" in robam.error(*IMPORT, "biased.safetensors", "-o", "m.safetensors")
    picked = [f"biased.safetensors:{name}" for name in state]
    robam(*IMPORT, *picked, "-o", "m.safetensors", status=3)
    robam.error(*IMPORT, *picked, "-o", "biased.safetensors")


def test_the_alphabet_does_not_decide_which_matrix_runs_forward(robam, pairs):
    # These two store the pairs whichever way round they are used.
    forward = 4 * train(robam, "max-margin")["weights.0"].astype(np.int32)
    backward = forward + 1
    state = {"encoder.weight": forward.T.copy(), "decoder.weight": backward}
    save_file(state, "net.safetensors")
    assert "FILE:NAME" in robam.error(*IMPORT, "net.safetensors", "-o", "m.safetensors")
    for given in (
        [f"net.safetensors:{name}" for name in state],
        ["net.safetensors", "--layout", "out-in"],
    ):
        robam(*IMPORT, *given, "-o", "m.safetensors")
        model = load_file("m.safetensors")
        np.testing.assert_array_equal(model["weights.0"], forward)
        np.testing.assert_array_equal(model["backward.0"], backward)


def test_a_deep_network_may_have_a_set_for_each_direction(robam, pairs):
    # Each set is in the order that a cue passes it, for x @ W.
    random = np.random.default_rng(3)
    shapes = {"up1": (40, 9), "up2": (9, 28), "down1": (28, 9), "down2": (9, 40)}
    sets = {name: random.normal(size=shape).astype(np.float32) for name, shape in shapes.items()}
    np.savez("net.npz", **sets)
    robam(*IMPORT, "net.npz", "-o", "m.safetensors", status=3)
    assert "store only 0 of the 5" in robam("export", "m.safetensors", "-o", "chip").stderr
    np.testing.assert_array_equal(exported("backward_0"), sets["down2"].T)
    for side, way in (("a", "up"), ("b", "down")):
        expected = np.tanh(pairs[side] @ sets[f"{way}1"]) @ sets[f"{way}2"]
        np.testing.assert_allclose(exported(f"test_from_{side}_fields"), expected, atol=1e-4)


def test_import_names_what_it_cannot_read(robam, pairs):
    save_file({"conv.weight": np.ones((2, 3, 3), np.float32)}, "conv.safetensors")
    Path("net.pt").write_bytes(b"PK")
    np.save("small.npy", np.ones((40, 27)))
    for source, expected in [
        ("conv.safetensors", "'conv.weight' is 2x3x3"),
        ("conv.safetensors:other", "no tensor 'other'"),
        ("net.pt", "save_file"),
        ("small.npy", "'small' is 40 x 27"),
        ("missing.npy", "missing.npy"),
    ]:
        assert expected in robam.error(*IMPORT, source, "-o", "m.safetensors")
    assert not Path("m.safetensors").exists()


def test_safetensors_weights_may_have_any_name(robam):
    sides = ("101010,111000", "1100,1010")
    robam("train", *sides, "--method", "hebbian", "-o", "w.bin")
    for source in ("w.bin", "w.bin:weights.0"):
        assert robam.json("import", *sides, source, "-o", "m")["stored"] == 2


def test_import_gives_advice_that_it_can_take(robam):
    sides = ("101010,111000", "1100,1010")
    robam("train", *sides, "--method", "hebbian", "-o", "m")
    robam("export", "m", "-o", "chip")
    advice = robam.error("import", *sides, "chip", "-o", "again").split()[-1]
    assert robam.json("import", *sides, advice, "-o", "again")["stored"] == 2
    np.save("ones.npy", np.ones((6, 4)))
    assert "--method" not in robam("import", *sides, "ones.npy", "-o", "m", status=3).stderr
