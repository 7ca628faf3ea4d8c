"""Measures recall of real damage: the table of docs/repair.md.

    python bench/real_cues.py build/release/robam DATA [--font FILE]

DATA holds the sets of docs/studies.md. FILE is a Chinese font, in which `robam glyphs` draws the
same characters. Needs NumPy. The damage is made here, and not by robam's own attacks.
"""

import argparse
import gzip
import json
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Pictures = NDArray[np.floating[Any]]  # count x rows x columns, with ink 1 and paper 0.
RANDOM = np.random.default_rng(1)


def moved(ink: Pictures, down: int, right: int) -> Pictures:
    rows, columns = ink.shape[-2:]
    padded = np.pad(ink, [(0, 0)] * (ink.ndim - 2) + [(4, 4), (4, 4)])
    return padded[..., 4 - down : 4 - down + rows, 4 - right : 4 - right + columns]


def shifted(ink: Pictures) -> Pictures:
    return np.array([moved(picture, *RANDOM.integers(-3, 4, 2)) for picture in ink])


def flipped(ink: Pictures, share: float) -> Pictures:
    ranks = RANDOM.random((len(ink), ink[0].size)).argsort(axis=1).reshape(ink.shape)
    return np.where(ranks < round(share * ink[0].size), 1 - ink, ink)


def resampled(
    picture: Pictures, degrees: float = 0, scale: float = 1, jitter: float = 0
) -> Pictures:
    """Turned and scaled about the centre and moved at random, with linear interpolation."""
    size = np.array(picture.shape)[:, None, None]
    row, column = (np.indices(picture.shape) - (size - 1) / 2) / scale
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    source = np.array([cos * row - sin * column, sin * row + cos * column]) + (size - 1) / 2
    source = np.clip(source + RANDOM.uniform(-jitter, jitter, (2, 1, 1)) + 1, 0, size + 1)
    (top, left), (y, x) = source.astype(int), source % 1
    padded = np.pad(picture, (1, 2))
    upper = (1 - x) * padded[top, left] + x * padded[top, left + 1]
    lower = (1 - x) * padded[top + 1, left] + x * padded[top + 1, left + 1]
    return np.asarray((1 - y) * upper + y * lower)


def warped(ink: Pictures, degrees: float = 0, growth: float = 0) -> Pictures:
    """Half of the pictures each way."""
    ways = RANDOM.choice([-1, 1], len(ink))
    grey = [resampled(p, way * degrees, 1 + way * growth) for p, way in zip(ink, ways, strict=True)]
    return (np.array(grey) > 0.5) * 1.0


def scanned(ink: Pictures) -> Pictures:
    """Moved by up to 2 pixels, blurred with sigma 0.7, given noise of sigma 0.1, and cut at 0.5."""
    grey = np.array([resampled(picture, jitter=2) for picture in ink])
    weights = np.exp(-(np.arange(-2, 3) ** 2) / (2 * 0.7**2))
    for down, right in ((1, 0), (0, 1)):
        copies = [moved(grey, down * step, right * step) for step in range(-2, 3)]
        grey = np.average(copies, axis=0, weights=weights)
    return (grey + RANDOM.normal(0, 0.1, grey.shape) > 0.5) * 1.0


def lower_half(ink: Pictures, value: float) -> Pictures:
    return np.where(np.arange(ink.shape[1])[:, None] < ink.shape[1] // 2, ink, value)


def corners(ink: Pictures) -> Pictures:
    return np.array([moved(ink, down, right) for down in (0, 1) for right in (0, 1)])


DAMAGE: dict[str, Callable[[Pictures], Pictures]] = {
    "30% flipped": lambda ink: flipped(ink, 0.3),
    "noise 1.5": lambda ink: ink + RANDOM.normal(0, 0.75, ink.shape),
    "half unknown": lambda ink: lower_half(ink, 0.5),
    "bolder": lambda ink: corners(ink).max(axis=0),
    "any shift up to 3": shifted,
    "the same, 10% flipped": lambda ink: flipped(shifted(ink), 0.1),
    "scanned": scanned,
    "turned by 5 degrees": lambda ink: warped(ink, degrees=5),
    "scaled by 5%": lambda ink: warped(ink, growth=0.05),
    "lower half blank": lambda ink: lower_half(ink, 0),
    "thinner": lambda ink: corners(ink).min(axis=0),
}


class Robam:
    def __init__(self, command: str, folder: Path) -> None:
        self.command, self.folder = command, folder

    def run(self, *arguments: object) -> str:
        return subprocess.check_output([self.command, *map(str, arguments)], text=True)

    def saved(self, name: str, ink: Pictures) -> Path:
        np.save(self.folder / name, (2 * ink - 1).astype(np.float32))
        return self.folder / name

    def train(self, ink: Pictures, *labels: Path) -> None:
        self.run("train", self.saved("stored.npy", ink), *labels, "-o", self.folder / "model")

    def labels(self, ink: Pictures, *options: str) -> NDArray[np.int64]:
        """What each cue is accepted as, or -1."""
        cues = self.saved("cues.npy", ink)
        text = self.run("recall", self.folder / "model", "--a", cues, "--json", *options)
        return np.array([int(result["label"] or -1) for result in json.loads(text)["results"]])


def scores(answers: NDArray[np.int64], truth: NDArray[np.int64]) -> str:
    wrong = (answers != truth) & (answers >= 0)
    return f"{100 * np.mean(answers == truth):.1f} / {100 * wrong.mean():.1f}"


def column(robam: Robam, ink: Pictures, count: int, options: list[str]) -> list[str]:
    """Stores the first `count` pictures. The rest are strangers."""
    robam.train(ink[:count])
    truth = np.arange(max(count, 1000)) % count
    cells = [scores(robam.labels(harm(ink[truth]), *options), truth) for harm in DAMAGE.values()]
    for strangers in (ink[count:], flipped(ink[count:], 0.25)):
        cells.append(f"- / {100 * np.mean(robam.labels(strangers, *options) >= 0):.1f}")
    return cells


def print_small_patterns(robam: Robam) -> None:
    for bits in (64, 99, 100, 120, 144):
        ink = RANDOM.integers(2, size=(2008, bits)) * 1.0
        robam.train(ink[:8])
        damaged = robam.labels(flipped(ink[np.arange(2000) % 8], 0.3)) == np.arange(2000) % 8
        print(
            f"8 random patterns of {bits} bits: {100 * damaged.mean():.1f}% right with 30% flipped,"
            f" {100 * np.mean(robam.labels(ink[8:]) >= 0):.1f}% of random cues accepted"
        )


def print_digits(robam: Robam, data: Path, options: list[str]) -> None:
    def read(name: str, header: int) -> NDArray[np.uint8]:
        content = gzip.decompress((data / f"mnist-2000-{name}-ubyte.gz").read_bytes())
        return np.frombuffer(content, np.uint8, offset=header)

    ink = (read("images-idx3", 16).reshape(-1, 28, 28) >= 128) * 1.0
    digits = read("labels-idx1", 8).astype(np.int64)
    np.save(robam.folder / "digits.npy", digits[:1500])
    robam.train(ink[:1500], robam.folder / "digits.npy")
    print("500 new MNIST digits:", scores(robam.labels(ink[1500:], *options), digits[1500:]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("robam")
    parser.add_argument("data", type=Path)
    parser.add_argument("--font")
    parser.add_argument("--plain", action="store_true")
    given = parser.parse_args()
    options = ["--plain"] * given.plain
    with tempfile.TemporaryDirectory() as folder:
        robam = Robam(given.robam, Path(folder))
        sets = {
            "regular": (given.data / "script_regular.npy", 500),
            "seal": (given.data / "script_seal.npy", 500),
            "small seal": (given.data / "smallseal_seal.npy", 70),
        }
        if given.font:
            drawn = robam.folder / "font.npy"
            characters = given.data / "script_chars.txt"
            robam.run(
                "glyphs", given.font, "--text-file", characters, "--size", "48x48", "-o", drawn
            )
            sets["other font"] = (drawn, 500)
        columns = [
            column(robam, (np.load(path) > 0) * 1.0, n, options) for path, n in sets.values()
        ]
        print("Right / wrong, and accepted, in percent.\n")
        rows = zip([*DAMAGE, "never stored", "the same, 25% flipped"], *columns, strict=True)
        for row in [["Cue", *sets], ["---"] * (1 + len(sets)), *rows]:
            print("|", " | ".join(row), "|")
        print()
        print_small_patterns(robam)
        print_digits(robam, given.data, options)


if __name__ == "__main__":
    main()
