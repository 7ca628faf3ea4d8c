"""What sra, the guard and detector hold on the real sets, each figure beside its target.

Usage: python bench/deep_capacity.py ROBAM DATA [PART ...]

ROBAM is the command and DATA the folder of real sets. It needs NumPy. The parts are sra, time,
guard and detector, which run by default, and stretch. Times are CPU seconds on one thread.
"""

import gzip
import json
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

SEEDS = 5
TRIALS = 10
MASK, FLIP, NOISE = "mask:fraction=0.5", "flip:fraction=0.2", "noise:sigma=3.5"


class Bench:
    def __init__(self, command: str, data: Path, scratch: Path) -> None:
        self.command, self.data, self.scratch = command, data, scratch
        self.model = scratch / "model.safetensors"

    def run(self, *words: object) -> Any:
        line = [self.command, *map(str, words), "--json", "--threads", "1"]
        process = subprocess.run(line, capture_output=True, text=True, check=False)
        if process.returncode not in (0, 3):  # 3: some pair is not stored
            sys.exit(process.stderr)
        return json.loads(process.stdout)

    def pairs(self, name: str, count: int) -> list[object]:
        if name == "mnist":  # The first images go with the next.
            raw = gzip.decompress((self.data / "mnist-2000-images-idx3-ubyte.gz").read_bytes())
            ink = np.frombuffer(raw, np.uint8, offset=16).reshape(-1, 28, 28) >= 128
            np.save(self.scratch / "a.npy", ink[:count])
            np.save(self.scratch / "b.npy", ink[count : 2 * count])
            return [self.scratch / "a.npy", self.scratch / "b.npy"]
        sides = ("upper", "lower") if name == "letters" else ("regular", "seal")
        return [*(self.data / f"{name}_{side}.npy" for side in sides), "--pairs", count]

    def train(self, name: str, count: int, method: str, seed: int = 0) -> dict[str, Any]:
        """The report of train, with the seconds that it took to train, certify and save."""
        words = [*self.pairs(name, count), "--method", *method.split(), "--seed", seed]
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        report = self.run("train", *words, "-o", self.model)
        return {**report, "cpu": sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before}

    def evaluate(self, key: str, attack: str, trials: int = TRIALS) -> list[float]:
        """A figure of the last model, from A and from B."""
        report = self.run("evaluate", self.model, "--attack", attack, "--trials", trials)
        return [row[key] for row in report["rows"]]


def show(what: str, found: list[float], low: float = -np.inf, high: float = np.inf) -> None:
    met = all(low <= value <= high for value in found)
    target = f"at least {low:g}" if high == np.inf else f"at most {high:g}"
    verdict = "" if np.isinf([low, high]).all() else f"{target}, {'met' if met else 'MISSED'}"
    print(f"| {what} | {', '.join(f'{value:.4g}' for value in found)} | {verdict} |", flush=True)


def sra(bench: Bench) -> None:
    for name, count, layers, most_error in [
        ("letters", 26, 3, None),
        ("mnist", 50, 3, None),
        ("smallseal", 105, 3, None),
        ("script", 100, 3, 0.10),
        ("script", 200, 5, 0.20),
        ("script", 300, 5, None),
    ]:
        stored, noisy, masked = [], [], []
        for seed in range(SEEDS):
            stored.append(bench.train(name, count, f"sra --layers {layers}", seed)["stored"])
            if most_error:
                noisy.append(max(bench.evaluate("output_mse", NOISE)))
            if name == "script":
                masked.append(max(bench.evaluate("output_mse", MASK, 3)))
        title = f"sra, {count} {name}, {layers} layers"
        show(f"{title}: stored", stored, low=count)
        if most_error:
            show(f"{title}: MSE under noise", noisy, high=most_error)
        if masked:
            show(f"{title}: MSE half masked", masked, high=0.01)


def time(bench: Bench) -> None:
    ratios = [
        bench.train("script", 100, "sra", seed)["cpu"]
        / bench.train("script", 100, "same", seed)["cpu"]
        for seed in range(SEEDS)
    ]
    show("100 script: sra's time over same's", ratios, high=0.2)


def check_certificate(bench: Bench, title: str, flips: int) -> None:
    report = bench.run("certify", bench.model, "--weakest", 0)
    sides = [report["from_a"], report["from_b"]]
    show(f"{title}: flips proved", [report["guaranteed_flips"]], low=flips)
    short = [np.sum(np.less(side["flips"], side["lookup_flips"])) for side in sides]
    show(f"{title}: pairs below their lookup figure", short, high=0)


def guard(bench: Bench) -> None:
    for method, count, flips in [
        ("sra", 50, 78),
        ("sra", 100, 67),
        ("sra", 200, 40),
        ("sra --layers 5", 200, 40),
        ("noise-trained", 50, 78),
        ("noise-trained", 100, 67),
        ("noise-trained", 200, 40),
        ("same", 100, 67),
    ]:
        recalled = []
        for option in ("", "--guard"):
            bench.train("script", count, f"{method} {option}")
            recalled.append([bench.evaluate("recalled", a, 3) for a in (MASK, FLIP, NOISE)])
        title = f"{method} --guard, {count} script"
        check_certificate(bench, title, flips)
        gains = 100 * np.subtract(recalled[1], recalled[0]).ravel()
        show(f"{title}: points gained under mask, flips and noise", list(gains), low=-3)


def detector(bench: Bench) -> None:
    report = bench.train("script", 1000, "detector")
    show("detector, 1000 script: seconds", [report["cpu"]], high=1)
    check_certificate(bench, "detector, 1000 script", 40)
    recalled = bench.evaluate("recalled", "worst:flips=40", 1)
    show("detector, 1000 script: recalled under worst 40 flips", recalled, low=1)


def stretch(bench: Bench) -> None:
    stored = [bench.train("mnist", 100, "sra", seed)["stored"] for seed in range(SEEDS)]
    show("sra, 100 mnist: stored", stored, low=100)
    for start in ("", f"--start-from {bench.model} --start-scale 2"):
        bench.train("script", 100, "sra --hidden 480")
        report = bench.train("script", 100, f"same {start}")
        title = f"same{' from sra' if start else ''}, 100 script"
        show(f"{title}: epochs, seconds", [report["epochs"], report["cpu"]])
        show(f"{title}: GPA", [report["gpa_a"], report["gpa_b"]], low=0.99)
        show(f"{title}: MSE under noise", bench.evaluate("output_mse", NOISE))
    for layers in (3, 5):
        report = bench.train("script", 500, f"sra --attempts 1 --layers {layers}")
        show(f"sra, 500 script, {layers} layers: stored", [report["stored"]], low=500)


PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part for part in (sra, time, guard, detector, stretch)
}

if __name__ == "__main__":
    chosen = sys.argv[3:] or ["sra", "time", "guard", "detector"]
    if len(sys.argv) < 3 or not set(chosen) <= PARTS.keys():
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        for name in chosen:
            PARTS[name](Bench(sys.argv[1], Path(sys.argv[2]), Path(folder)))
