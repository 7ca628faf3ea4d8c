"""Prints the sizing table of docs/hardware.md. It needs NumPy, Yosys and the built command."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

SIZES = [(64, 8), (256, 32)]  # Bits on each side, and pairs.
METHODS = [("max-margin", 1), ("max-margin", 2), ("max-margin", 8), ("detector", None)]
# The steps of `synth` but memory_map, so that the weights stay a memory.
SYNTHESIS = (
    "read_verilog robam.v; synth -top robam -run :fine; opt -fast -full; techmap; opt -fast; "
    "abc -fast; opt -fast; tee -o stat.json stat -json"
)


def measure(robam: Path, folder: Path, method: str, bits: int | None) -> list[object]:
    def run(*args: object) -> Any:
        command = [robam, *map(str, args), "--json"]
        return json.loads(subprocess.check_output(command, cwd=folder))

    options = ["--weight-bits", bits] if bits else []
    run("train", "a.npy", "b.npy", "--method", method, *options, "-o", "m.safetensors")
    proved = run("certify", "m.safetensors", "--variation", 0.05, "--chips", 1000)
    sure = [row["flips"] for row in proved["yield"] if row["lower_bound"] >= 0.99]
    core = run("export", "m.safetensors", "-o", "chip", "--format", "verilog")
    subprocess.run(["yosys", "-q", "-p", SYNTHESIS], cwd=folder / "chip", check=True)
    gates = json.loads((folder / "chip/stat.json").read_text())["design"]["num_cells"]
    flips = [proved["guaranteed_flips"], max(sure, default="none")]
    return [core["weight_bits"], core["cells"], *flips, gates, core["cycles_per_round"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("robam", nargs="?", type=Path, default=Path("build/release/robam"))
    robam = parser.parse_args().robam.resolve()
    print(
        "| Size | Pairs | Method | Weight bits | Cells | Flips proved | Flips at S = 0.05"
        " | Yosys cells | Cycles a round |\n" + "|---" * 9 + "|"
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
