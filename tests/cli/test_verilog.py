"""The exported core and its wrapper, under Icarus Verilog, Verilator's lint and Yosys."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open

PURPOSES = {"pattern", "certified_radius", "overflow", "unknown_bits", "several_rounds"}
DETECTOR = "--method", "detector"
# These spend their time in other programs, on files that the rest write too.
tools_only = pytest.mark.unsanitized


def random_pairs(count, a_bits, b_bits, seed=1):
    random = np.random.default_rng(seed)
    for name, bits in (("a.npy", a_bits), ("b.npy", b_bits)):
        np.save(name, random.choice([-1, 1], (count, bits)).astype(np.int8))
    return "a.npy", "b.npy"


def export(robam, *options, folder="chip"):
    return robam.json("export", "m.safetensors", "-o", folder, "--format", "verilog", *options)


def refusal(robam, *options):
    return robam.error("export", "m.safetensors", "-o", "other", "--format", "verilog", *options)


def train(robam, sizes, *options):
    robam("train", *random_pairs(*sizes), *options, "-o", "m.safetensors")


def train_and_export(robam, sizes, *options):
    train(robam, sizes, *options)
    return export(robam)


def max_margin(bits):
    return "--method", "max-margin", "--weight-bits", bits


def tool(*command):
    return subprocess.run(command, cwd="chip", capture_output=True, text=True, timeout=300)


def simulate(bench="robam_tb.v", then=None, **parameters):
    flags = [f"-P{Path(bench).stem}.{name}={value}" for name, value in parameters.items()]
    compiled = tool(
        "iverilog",
        "-g2012",
        *flags,
        "-o",
        "sim",
        "robam.v",
        "robam_axis.v",
        bench,
        "-s",
        Path(bench).stem,
    )
    assert (compiled.returncode, compiled.stderr) == (0, "")
    return tool("vvp", "sim", *([f"+then=../{then}"] if then else []))


def assert_lint_is_silent(name="robam"):
    for files in ([f"{name}.v"], [f"{name}_axis.v", f"{name}.v"]):
        assert "verilator" not in Path("chip", files[0]).read_text().lower()  # No pragma.
        for flags in ([], ["-GPRELOAD=0"]):
            run = tool("verilator", "--lint-only", "-Wall", *flags, *files)
            # Newer releases print their timings on stdout.
            assert (run.returncode, run.stderr) == (0, "")


def assert_passes(**options):
    run = simulate(**options)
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

    words = [int(line, 16) for line in Path("chip/weights.mem").read_text().split()]
    codes = np.array([[word >> k * bits & 2**bits - 1 for k in range(16)] for word in words])
    codes = codes.reshape(sizes[1], -1)[:, : sizes[2]]
    decoded = 2 * codes - 1 if bits == 1 else codes - (codes >> bits - 1 << bits)
    np.testing.assert_array_equal(decoded, weights)


both_kinds = pytest.mark.parametrize(
    "method", [(*max_margin(3), "--fit-thresholds"), DETECTOR], ids=lambda method: method[1]
)


@tools_only
@both_kinds
def test_any_number_of_lanes_gives_the_same_answers(robam, method):
    train(robam, (3, 17, 13), *method)
    clocks = []
    for lanes in (1, 5, 19):
        manifest = export(robam, "--lanes", lanes)
        assert "thresholds.mem" in manifest["files"]
        clocks.append(manifest["cycles_per_round"])
        assert f" {clocks[-1]} clocks" in assert_passes()
        assert_lint_is_silent()
    assert clocks[0] > clocks[1] > clocks[2]


def test_other_lanes_than_those_of_the_files_do_not_compile(robam):
    train_and_export(robam, (3, 17, 13), *max_margin(2))
    run = tool("iverilog", "-Probam.LANES=4", "-o", "sim", "robam.v")
    assert run.returncode != 0
    assert "export_again_with_the_option_lanes" in run.stderr


def test_a_core_of_one_bit_by_one(robam):
    np.save("a.npy", [[1], [-1]])
    robam("train", "a.npy", "a.npy", "--method", "hebbian", "-o", "m.safetensors")
    export(robam)
    assert_passes()
    assert_passes(STREAM=8, PRELOAD=0)
    assert_lint_is_silent()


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
    assert_lint_is_silent()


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


@pytest.mark.parametrize("method", [max_margin(8), DETECTOR], ids=lambda m: m[1])
def test_one_spoiled_bit_of_the_weights_fails(robam, method):
    train_and_export(robam, (3, 17, 13), *method)
    path = Path("chip/weights.mem")
    lines = path.read_text().split()
    for row, bit in ((0, 0), (1, 12)):
        spoiled = f"{int(lines[row], 16) ^ 1 << bit:0{len(lines[row])}x}"
        path.write_text("\n".join([*lines[:row], spoiled, *lines[row + 1 :]]))
        assert_fails("got")


@pytest.mark.parametrize("name", ["weights.mem", "thresholds.mem", "vectors.mem", "fields.mem"])
def test_the_testbench_names_a_file_that_is_cut_short_or_missing(robam, name):
    train_and_export(robam, (3, 17, 13), *DETECTOR)
    path = Path("chip", name)
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))
    assert_fails(f"{name} is cut short")
    path.unlink()
    assert_fails(f"cannot read ./{name}")


@tools_only
def test_the_vectors_catch_a_wrong_core(robam):
    width = train_and_export(robam, (4, 21, 19), *max_margin(2))["field_bits"]
    for name in ("robam.v", "robam_tb.v"):
        edit(name, f"FIELD_BITS = {width}", f"FIELD_BITS = {width - 3}")
    assert_fails("field")
    for right, wrong in [
        (" | value[STEP-1:0] & ~decided[STEP-1:0]", ""),  # A tie gives -1.
        ("known[STEP-1:0] | decided[STEP-1:0]", "{STEP{1'b1}}"),
        ("!known3[n-LEAVES] ? 0 : ", ""),  # An unknown bit counts as -1.
        ("!changed && pass != 0", "pass != 0"),  # One round only.
        ("{2'b01, !changed}", "3'b011"),  # Always settled.
        ("if (start || reset) {match, index} <= 0;", ""),  # Outputs are X after reset.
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


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (((4, 19, 18), *max_margin(2)), ((3, 19, 18, 2), *max_margin(2))),
        (((2, 19, 18), *max_margin(4), "--fit-thresholds"), ((4, 19, 18, 2), *max_margin(1))),
        (((5, 19, 18), *DETECTOR), ((3, 19, 18, 2), *DETECTOR)),
    ],
    ids=["alike", "fewer bits and no thresholds", "fewer pairs"],
)
def test_one_core_runs_one_model_and_then_another(robam, first, second):
    train(robam, *first)
    built = export(robam, "--lanes", 6, "--stream-bits", 16)
    train(robam, *second)
    words = export(robam, "--core", "chip", folder="other")
    for name in ("robam.v", "robam_axis.v"):
        assert Path("other", name).read_text() == Path("chip", name).read_text()
    assert Path("other/load.mem").read_text() != Path("chip/load.mem").read_text()
    for name in ("weights.mem", "thresholds.mem"):
        Path("chip", name).unlink(missing_ok=True)
    vectors = sum(built["vectors"].values()) + sum(words["vectors"].values())
    assert f"PASS: {vectors} vectors" in assert_passes(PRELOAD=0, then="other")


@pytest.mark.parametrize(
    ("sizes", "method", "reason"),
    [
        ((3, 17, 13), max_margin(3), "3-bit weights"),
        ((3, 13, 17), max_margin(2), "13x17 bits"),
        ((3, 17, 13), (*max_margin(2), "--fit-thresholds"), "whole thresholds"),
        ((3, 17, 13), DETECTOR, "3 hidden units"),
    ],
)
def test_a_model_that_does_not_fit_the_core_is_refused(robam, sizes, method, reason):
    train_and_export(robam, (3, 17, 13), *max_margin(2))
    train(robam, sizes, *method)
    assert re.search(f"this model has .*{reason}.* does not fit", refusal(robam, "--core", "chip"))
    assert not Path("other").exists()


def test_bad_options_are_refused(robam):
    train_and_export(robam, (3, 17, 13), *DETECTOR)
    assert "no manifest.json" in refusal(robam, "--core", "nowhere")
    assert "its own lanes" in refusal(robam, "--core", "chip", "--lanes", 4)
    assert "multiple of 8" in refusal(robam, "--stream-bits", 12)
    assert "keyword" in refusal(robam, "--name", "table")
    for name in ("2x", "a-b", "../up", "é"):
        assert "letters, digits" in refusal(robam, "--name", name)
    assert "no effect" in robam.error("export", "m.safetensors", "-o", "other", "--lanes", 4)
    train(robam, (4, 17, 13), *DETECTOR)
    assert "4 hidden units" in refusal(robam, "--core", "chip")


def test_a_named_core_has_its_own_modules_and_files(robam):
    train_and_export(robam, (3, 17, 13), *DETECTOR)
    files = export(robam, "--name", "tags")["files"]
    assert {"tags.v", "tags_axis.v", "tags_weights.mem", "tags_thresholds.mem"} < set(files)
    assert sorted(path.name for path in Path("chip").iterdir()) == sorted([*files, "manifest.json"])
    assert_lint_is_silent("tags")
    tool(
        "iverilog",
        "-g2012",
        "-Ptags_tb.STREAM=8",
        "-o",
        "sim",
        "tags.v",
        "tags_axis.v",
        "tags_tb.v",
    )
    assert tool("vvp", "sim").stdout.startswith("PASS")


@tools_only
@both_kinds
@pytest.mark.parametrize("width", [8, 24, 256])
def test_the_wrapper_recalls_under_random_stalls(robam, method, width):
    train(robam, (3, 17, 13), *method)
    export(robam, "--stream-bits", width, "--lanes", 7)
    assert_lint_is_silent()
    train(robam, (3, 17, 13, 2), *method)
    export(robam, "--core", "chip", folder="other")
    assert_passes(STREAM=width, then="other" if width == 24 else None)


def exchange(packets, width, **parameters):
    """Sends the packets back to back, with no wait for their answers, and returns those."""
    size, lines = width // 8, []
    for packet in packets:
        for first in range(0, len(packet), size):
            beat = int.from_bytes(packet[first : first + size], "little")
            lines.append(f"{(first + size >= len(packet)) << width | beat:x}")
    Path("chip/beats.mem").write_text("\n".join(lines))
    bench = str(Path(__file__).with_name("stream_player.v"))
    run = simulate(bench, WIDTH=width, BEATS=len(lines), PACKETS=len(packets), **parameters)
    assert run.returncode == 0, run.stdout
    return [
        b"".join(bytes.fromhex(beat)[::-1] for beat in line.split())
        for line in run.stdout.splitlines()
    ]


def state_bytes(*sides):
    bits = [flags for side in sides for flags in (side > 0, side != 0)]
    return b"".join(np.packbits(flags, bitorder="little").tobytes() for flags in bits)


def load_packet(manifest, width):
    size = -(-manifest["data_bits"] // width) * width // 8
    words = [int(word, 16) for word in Path("chip/load.mem").read_text().split()]
    assert len(words) == manifest["load_words"]
    return (2).to_bytes(width // 8, "little") + b"".join(w.to_bytes(size, "little") for w in words)


@pytest.mark.parametrize("width", [8, 32])
def test_a_detector_names_the_pair_in_packets_made_as_the_guide_says(robam, width):
    manifest = train_and_export(robam, (6, 27, 22), *DETECTOR)
    patterns = np.load("a.npy"), np.load("b.npy")
    random = np.random.default_rng(0)
    packets, expected = [load_packet(manifest, width)], [b""]
    for trial in range(40):
        side, own = trial % 2, patterns[trial % 2]
        cue = own[random.integers(6)] * np.where(random.random(own.shape[1]) < 0.15, -1, 1)
        sides = [cue if k == side else 0 * patterns[k][0] for k in (0, 1)]
        packets.append(bytes([side, 9, 0, 0, 0, 0]) + state_bytes(*sides))
        apart = (own[:, None] != own).sum(2) + 99 * np.eye(6, dtype=int)
        near = np.flatnonzero((own != cue).sum(1) <= (apart.min(1) - 1) // 2)
        for pair in near:
            sides = [patterns[0][pair], patterns[1][pair]]
        header = [1 + 2 * len(near), 1, near.sum(), 0, 0, 0]
        expected.append(bytes(map(int, header)) + state_bytes(*sides))
    assert {answer[0] for answer in expected[1:]} == {1, 3}
    answers = exchange(packets, width, PRELOAD=0)
    assert answers == [answer.ljust(20, b"\0") for answer in expected]


def test_the_wrapper_refuses_wrong_lengths_and_cues_without_a_whole_model(robam):
    load = load_packet(train_and_export(robam, (3, 17, 13), *DETECTOR), 8)
    cue = bytes([0, 9, 0, 0, 0, 0]) + state_bytes(np.load("a.npy")[0], np.zeros(13))
    loaded, matched, refused = 0, 3, 4
    script = [
        (cue, refused),
        (load, loaded),
        (cue[:-1], refused),
        (cue + b"\0", refused),
        (cue + bytes(128), refused),  # A counter that wrapped round would take it.
        (cue, matched),
        (load[:-1], refused),
        (cue, refused),
        (load + b"\0", refused),
        (load, loaded),
        (cue, matched),
    ]
    answers = exchange([packet for packet, _ in script], 8, PRELOAD=0)
    assert [answer[0] for answer in answers] == [flags for _, flags in script]
    assert not any(any(answer[1:]) for answer in answers if answer[0] != matched)


@tools_only
def test_a_run_can_be_abandoned_and_the_write_port_left_open(robam):
    train_and_export(robam, (3, 17, 13), *DETECTOR)
    a, b = (
        int.from_bytes(state_bytes(np.load(name)[1])[:3], "little") for name in ("a.npy", "b.npy")
    )
    bench = str(Path(__file__).with_name("interrupted_core.v"))
    assert simulate(bench, A=a, B=b % 2**13).stdout == "PASS\n"


@tools_only
def test_a_large_memory_is_cut_into_banks(robam):
    train(robam, (2, 365, 370), *max_margin(8))
    files = export(robam, "--lanes", 64)["files"]
    banks = [Path("chip", name).read_text() for name in files if name.startswith("weights")]
    assert [4 * len("".join(bank.split())) for bank in banks] == [2**19, 2**19, 72704]
    assert "".join(banks) == Path("chip/load.mem").read_text()
    assert_lint_is_silent()
    # One vector reads every word, and the others would take long.
    count = Path("chip/vectors.mem").read_text().split()[0]
    edit("vectors.mem", f"{count}\n// 0:", "1\n// 0:")
    assert_passes()
    assert_passes(PRELOAD=0)


@tools_only
def test_yosys_puts_the_weights_in_block_ram_and_makes_no_latch(robam):
    train_and_export(robam, (8, 64, 64), *max_margin(2))
    script = (
        "read_verilog robam.v robam_axis.v; hierarchy -top robam_axis; proc; check -assert; "
        "select -assert-none t:$dlatch; synth_ice40 -top robam_axis -run :map_gates; "
        "tee -o stat.json stat -json"
    )
    run = tool("yosys", "-q", "-p", script)
    assert (run.returncode, run.stdout + run.stderr) == (0, "")
    cells = json.loads(Path("chip/stat.json").read_text())["design"]["num_cells_by_type"]
    assert cells["SB_RAM40_4K"] == 64 * 64 * 2 // 4096
