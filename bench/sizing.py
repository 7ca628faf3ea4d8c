"""Prints the sizing table of docs/hardware.md.

It needs NumPy, Yosys, nextpnr-ice40 and the built command.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

SIZES = [(64, 8), (256, 32)]  # Bits on each side, and pairs.
METHODS = [("max-margin", 1), ("max-margin", 2), ("max-margin", 8), ("detector", None)]
SYNTHESIS = "synth_ice40 -top robam_axis -json chip.json"
PLACEMENT = "nextpnr-ice40 -q --hx8k --package ct256 --json chip.json --report report.json --seed 1"
BLOCK_RAM_BITS = 32 * 4096  # Of the HX8K.


def place_and_route(folder: Path) -> list[object]:
    """The logic cells, block RAMs and MHz of the core with its wrapper."""
    subprocess.run(
        ["yosys", "-q", "-p", SYNTHESIS, "robam.v", "robam_axis.v"], cwd=folder, check=True
    )
    # With no board there are no pins to fix, which nextpnr warns of.
    subprocess.run(PLACEMENT.split(), cwd=folder, check=True, stderr=subprocess.DEVNULL)
    report = json.loads((folder / "report.json").read_text())
    used = [report["utilization"][kind]["used"] for kind in ("ICESTORM_LC", "ICESTORM_RAM")]
    (clock,) = report["fmax"].values()
    return [*used, round(clock["achieved"])]


def measure(robam: Path, folder: Path, method: str, bits: int | None) -> list[object]:
    def run(*args: object) -> Any:
        command = [robam, *map(str, args), "--json"]
        return json.loads(subprocess.check_output(command, cwd=folder))

    options = ["--weight-bits", bits] if bits else []
    run("train", "a.npy", "b.npy", "--method", method, *options, "-o", "m.safetensors")
    proved = run("certify", "m.safetensors", "--variation", 0.05, "--chips", 1000)
    sure = [row["flips"] for row in proved["yield"] if row["lower_bound"] >= 0.99]
    core = run("export", "m.safetensors", "-o", "chip", "--format", "verilog")
    fits = core["cells"] * core["weight_bits"] <= BLOCK_RAM_BITS
    chip = place_and_route(folder / "chip") if fits else ["too large", "-", "-"]
    flips = [proved["guaranteed_flips"], max(sure, default="none")]
    return [core["weight_bits"], core["cells"], *flips, *chip, core["cycles_per_round"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("robam", nargs="?", type=Path, default=Path("build/release/robam"))
    robam = parser.parse_args().robam.resolve()
    print(
        "| Size | Pairs | Method | Weight bits | Cells | Flips proved | Flips at S = 0.05"
        " | Logic cells | Block RAMs | MHz | Cycles a round |\n" + "|---" * 11 + "|"
    )
    for width, pairs in SIZES:
        with tempfile.TemporaryDirectory() as name:
            patterns = np.random.default_rng(0).choice(np.int8([-1, 1]), (2, pairs, width))
            np.save(Path(name, "a.npy"), patterns[0])
            np.save(Path(name, "b.npy"), patterns[1])
            for method, bits in METHODS:
                row = [f"{width}x{width}", pairs, f"`{method}`"]
                row += measure(robam, Path(name), method, bits)
                print("|", " | ".join(map(str, row)), "|", flush=True)


if __name__ == "__main__":
    main()
