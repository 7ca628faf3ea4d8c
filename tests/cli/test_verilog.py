"""The exported core, under Icarus Verilog and Yosys."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open

PURPOSES = {"pattern", "certified_radius", "overflow", "unknown_bits", "several_rounds"}


def random_pairs(count, a_bits, b_bits):
    random = np.random.default_rng(1)
    for name, bits in (("a.npy", a_bits), ("b.npy", b_bits)):
        np.save(name, random.choice([-1, 1], (count, bits)).astype(np.int8))
    return "a.npy", "b.npy"


def export(robam):
    return robam.json("export", "m.safetensors", "-o", "chip", "--format", "verilog")


def train_and_export(robam, sizes, *options):
    robam("train", *random_pairs(*sizes), *options, "-o", "m.safetensors")
    return export(robam)


def max_margin(bits):
    return "--method", "max-margin", "--weight-bits", bits


def simulate(*flags):
    compiler = ["iverilog", "-g2012", *flags, "-o", "sim", "robam.v", "robam_tb.v"]
    subprocess.run(compiler, cwd="chip", check=True)
    return subprocess.run(["vvp", "sim"], cwd="chip", capture_output=True, text=True, timeout=120)


def assert_passes(*flags):
    run = simulate(*flags)
    assert run.returncode == 0, run.stdout
    assert re.fullmatch(r"PASS: \d+ vectors, \d+ clocks a round\n", run.stdout)
    return run.stdout


def assert_fails(reason):
    run = simulate()
    assert run.returncode != 0
    assert "PASS" not in run.stdout
    assert re.search(f"FAIL: .*{reason}", run.stdout), run.stdout


def edit(name, old, new):
    path = Path("chip", name)
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(("bits", "sizes"), [(1, (4, 37, 23)), (2, (3, 19, 33)), (8, (4, 21, 35))])
def test_the_core_recalls_as_robam_does(robam, bits, sizes):
    manifest = train_and_export(robam, sizes, *max_margin(bits))
    assert (manifest["a_bits"], manifest["b_bits"], manifest["weight_bits"]) == (*sizes[1:], bits)
    assert PURPOSES | ({"tie"} if bits < 8 else set()) <= set(manifest["vectors"])
    vectors, clocks = sum(manifest["vectors"].values()), manifest["cycles_per_round"]
    assert assert_passes() == f"PASS: {vectors} vectors, {clocks} clocks a round\n"
    with safe_open("m.safetensors", "numpy") as model:
        assert manifest["model_checksum"] == model.metadata()["checksum"]
        weights = model.get_tensor("weights.0")

    lines = [int(line, 16) for line in Path("chip/weights.mem").read_text().split()]
    codes = np.array([[line >> k * bits & 2**bits - 1 for k in range(sizes[2])] for line in lines])
    decoded = 2 * codes - 1 if bits == 1 else codes - (codes >> bits - 1 << bits)
    np.testing.assert_array_equal(decoded, weights)


@pytest.mark.parametrize(
    "method", [(*max_margin(3), "--fit-thresholds"), ("--method", "detector")], ids=lambda m: m[1]
)
def test_any_number_of_lanes_gives_the_same_answers(robam, method):
    manifest = train_and_export(robam, (3, 17, 13), *method)
    assert "thresholds.mem" in manifest["files"]
    assert f" {manifest['cycles_per_round']} clocks" in assert_passes()
    outputs = [assert_passes(f"-Probam_tb.LANES={lanes}") for lanes in (1, 5, 19)]
    clocks = [int(output.split()[3]) for output in outputs]
    assert clocks[0] > clocks[1] > clocks[2]


def test_a_core_of_one_bit_by_one(robam):
    np.save("a.npy", [[1], [-1]])
    robam("train", "a.npy", "a.npy", "--method", "hebbian", "-o", "m.safetensors")
    export(robam)
    assert_passes()


def test_imported_weights_with_two_directions_and_any_thresholds(robam):
    random = np.random.default_rng(2)
    np.savez(
        "w.npz",
        weights=random.integers(-4, 4, (9, 11)),
        backward=random.integers(-4, 4, (9, 11)),
        threshold_a=random.integers(-8, 8, 9) / 4,
        threshold_b=np.append(random.integers(-8, 8, 10) / 4, 1e15),
    )
    robam("import", *random_pairs(2, 9, 11), "w.npz", "-o", "m.safetensors", status=None)
    manifest = export(robam)
    assert manifest["weight_bits"] == 3
    assert manifest["field_bits"] <= 9
    assert "round_limit" in manifest["vectors"]
    assert_passes()


def test_an_imported_network_of_step_units(robam):
    random = np.random.default_rng(3)
    arrays = {
        "weights.0": random.integers(-3, 4, (19, 6)),
        "weights.1": random.integers(-3, 4, (6, 11)),
        "bias.0": random.integers(-8, 8, 6) / 4,
        "backward_bias.1": random.integers(-8, 8, 6) / 4,
    }
    np.savez("w.npz", **arrays)
    files = *random_pairs(2, 19, 11), "w.npz"
    robam("import", *files, "--activation", "step", "-o", "m.safetensors", status=None)
    assert "several_rounds" in export(robam)["vectors"]
    assert_passes()


@pytest.mark.parametrize("method", [max_margin(8), ("--method", "detector")], ids=lambda m: m[1])
def test_one_spoiled_bit_of_the_weights_fails(robam, method):
    train_and_export(robam, (3, 17, 13), *method)
    path = Path("chip/weights.mem")
    lines = path.read_text().split()
    for row, bit in ((0, 0), (2, 24)):
        spoiled = f"{int(lines[row], 16) ^ 1 << bit:0{len(lines[row])}x}"
        path.write_text("\n".join([*lines[:row], spoiled, *lines[row + 1 :]]))
        assert_fails("got")


@pytest.mark.parametrize("name", ["weights.mem", "vectors.mem", "fields.mem"])
def test_a_missing_file_fails(robam, name):
    train_and_export(robam, (3, 17, 13), *max_margin(2))
    Path("chip", name).unlink()
    assert_fails("")


def test_the_vectors_catch_a_wrong_core(robam):
    width = train_and_export(robam, (4, 21, 19), *max_margin(2))["field_bits"]
    for name in ("robam.v", "robam_tb.v"):
        edit(name, f"FIELD_BITS = {width}", f"FIELD_BITS = {width - 1}")
    assert_fails("field")
    for right, wrong in [
        ("positive | old_bits & ~decided", "positive"),  # A tie gives -1.
        ("old_known | decided", "old_known | in_use"),  # A tie makes a bit known.
        ("!inputs_known[n] ? 0 : ", ""),  # An unknown bit counts as -1.
        ("!changed && pass != 0", "pass != 0"),  # One round only.
        ("settled <= !changed", "settled <= 1"),
    ]:
        export(robam)
        edit("robam.v", right, wrong)
        assert_fails("")


@pytest.mark.parametrize("method", ["exponential", "pseudo-inverse", "sra"])
def test_other_models_are_refused_with_a_method_that_fits(robam, method):
    robam("train", "shen-cruz", "--method", method, "-o", "m.safetensors")
    error = robam.error("export", "m.safetensors", "-o", "chip", "--format", "verilog")
    assert "max-margin or detector" in error
    assert not Path("chip").exists()


def test_one_format_replaces_the_other(robam):
    train_and_export(robam, (3, 17, 13), *max_margin(2))
    assert robam.json("export", "m.safetensors", "-o", "chip")["format"] == "arrays"
    assert not Path("chip/robam.v").exists()


# It spends its time in Yosys, on a file that no sanitizer changes.
@pytest.mark.unsanitized
def test_yosys_synthesises_the_core_with_no_latch(robam):
    train_and_export(robam, (8, 64, 64), *max_margin(2))
    script = "read_verilog robam.v; synth -top robam; check -assert; tee -o stat.json stat -json"
    subprocess.run(["yosys", "-q", "-p", script], cwd="chip", check=True, timeout=300)
    cells = json.loads(Path("chip/stat.json").read_text())["design"]["num_cells_by_type"]
    assert not [kind for kind in cells if "LATCH" in kind.upper() or "_SR_" in kind]
    # Each bit of the state has a value and a flag.
    assert sum(count for kind, count in cells.items() if "DFF" in kind) > 2 * (64 + 64)
