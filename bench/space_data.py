"""Seeded vectors, grey pictures and lines of text, each with a label."""

import gzip
import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from data import FOLDER, Data

WORDS = Path("/usr/share/dict/american-english")  # Debian's wamerican.


def _unit(rows: np.ndarray) -> np.ndarray:
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)


@dataclass(frozen=True)
class Vectors(Data):
    """Of unit length: `random`, `clustered`, or the real `names`. Half the cues are strangers."""

    width: int = 384

    def _drawn(self, count: int, seed: int) -> np.ndarray:
        shared, own = np.random.default_rng(0), np.random.default_rng(seed)
        rows = own.standard_normal((count, self.width), np.float32)
        if self.source == "random":
            return _unit(rows)
        # As a sentence model's are: off centre, in topics of some fifty, spread unevenly over
        # oblique axes, and with close relatives.
        topics = shared.standard_normal((self.pairs // 50, self.width), np.float32)
        rows = topics[own.integers(len(topics), size=count)] + rows * own.uniform(
            0.4, 1.6, (count, 1)
        )
        axes = np.linalg.qr(shared.standard_normal((self.width, self.width)))[0]
        spread = (10 + np.arange(self.width)) ** -0.6
        return _unit(_unit(rows * spread) @ axes + 0.5 * axes[-1])

    def _patterns(self, side: int, new: bool = False) -> np.ndarray:
        if self.source == "names":
            return _unit(np.load(f"{FOLDER}/real/name_embeddings.npz")["a"].astype(np.float32))
        return self._drawn(self.pairs, seed=1)

    def _cues(self) -> np.ndarray:
        draw, half = np.random.default_rng(2), self.cues // 2
        if self.source == "names":
            real = np.load(f"{FOLDER}/real/name_embeddings.npz")
            near = draw.choice(real["a_typo"], half)
            strangers = draw.choice(np.vstack([real["near"], real["far"]]), half)
        else:
            noise = _unit(draw.standard_normal((half, self.width))) * draw.uniform(0, 1, (half, 1))
            near = draw.choice(self._patterns(0), half) + noise
            strangers = self._drawn(half, seed=3)
        return _unit(draw.permutation(np.vstack([near, strangers]).astype(np.float32)))


@dataclass(frozen=True)
class Pictures(Data):
    """At 256 levels: `grey` squares with noisy cues, or real `digits` with others as cues."""

    width: int = 784

    def options(self) -> dict[str, str]:
        return super().options() | {"levels": "256"}

    def array(self, name: str) -> np.ndarray:
        if self.source == "grey" or name == "b":
            return super().array(name)
        with gzip.open(f"{FOLDER}/mnist-2000-images-idx3-ubyte.gz") as file:
            digits = np.frombuffer(file.read(), np.uint8, offset=16).reshape(-1, 28, 28)
        return digits[: self.pairs] if name == "a" else digits[-self.cues :]


@dataclass(frozen=True)
class Lines(Data):
    """`words`, `sentences` of ten, or `barcodes` of 16 bases. Each cue has one or two typos."""

    distance: str = "edits"

    def options(self) -> dict[str, str]:
        coding = "dna" if self.source == "barcodes" else "text"
        return super().options() | {"coding": coding, "distance": self.distance}

    def _patterns(self, side: int, new: bool = False) -> np.ndarray:
        draw = random.Random(0)
        if self.source == "barcodes":
            numbers = draw.sample(range(4**16), self.pairs)
            return np.array(["".join("ACGT"[x >> 2 * k & 3] for k in range(16)) for x in numbers])
        words = [
            x for x in WORDS.read_text().split() if x.isascii() and x.isalpha() and x.islower()
        ]
        if self.source == "words":
            return np.array(draw.sample(words, self.pairs))
        return np.array([" ".join(draw.choices(words, k=10)) for _ in range(self.pairs)])

    def _cues(self) -> np.ndarray:
        draw, lines = random.Random(1), self._patterns(0).tolist()
        letters = sorted(set("".join(lines)) - {" "})

        def mistyped(line: str) -> str:
            for _ in range(draw.randint(1, 2)):
                at, new = draw.randrange(max(1, len(line) - 1)), draw.choice(letters)
                tail = line[at:]
                ways = [new + tail[1:], new + tail, tail[1:] or new, tail[1::-1] + tail[2:]]
                line = line[:at] + draw.choice(ways if self.distance == "edits" else ways[:1])
            return line

        return np.array([mistyped(line) for line in draw.choices(lines, k=self.cues)])
