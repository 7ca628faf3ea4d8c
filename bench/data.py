"""Seeded pairs and cues, as a user would hold them."""

import os
from dataclasses import dataclass
from functools import cache

import numpy as np

import robam

FOLDER = os.environ.get("ROBAM_DATA")


@cache
def characters() -> tuple[np.ndarray, np.ndarray]:
    if FOLDER:
        return np.load(f"{FOLDER}/script_regular.npy"), np.load(f"{FOLDER}/script_seal.npy")
    pairs = robam.read_pairs("hanzi")
    return pairs.a, pairs.b


@dataclass(frozen=True)
class Data:
    source: str  # script, random, grey or text
    pairs: int
    width: int = 256  # The bits, pixels or characters of a pattern, unless the source is script.
    form: str = "int8"  # Of bits: int8, packed or hex.
    labels: bool = True  # Whether side B is labels, or patterns like side A.
    cues: int = 1000
    damage: str = "flips"  # flips, noise, moved, or mixed: see `_cues`
    share: float = 0.1  # Of the bits that are flipped.
    method: str = "exponential"  # With its options, as in "same hidden=256".

    def options(self) -> dict[str, str]:
        """For training, under Python's names."""
        method, *options = self.method.split()
        coding = "text" if self.source == "text" else self.form
        options += [f"coding={coding}"] if coding != "int8" else []
        options += ["levels=16"] if self.source == "grey" else []
        return {"method": method} | dict(option.split("=") for option in options)

    def array(self, name: str) -> np.ndarray:
        """a, b, cues, or one more pair as new_a and new_b."""
        if name == "cues":
            return self._in_form(self._cues())
        new, side = name.startswith("new"), "ab".index(name[-1])
        if side == 1 and self.labels:
            return np.array([self.pairs]) if new else np.arange(self.pairs)
        return self._in_form(self._patterns(side, new))

    def _patterns(self, side: int, new: bool = False) -> np.ndarray:
        random = np.random.default_rng([side, new])
        shape = (1 if new else self.pairs, self.width)
        match self.source:
            case "script":
                return characters()[side][new * self.pairs :][: shape[0]]
            case "grey":  # Squares of 4x4 pixels.
                across = round(self.width**0.5) // 4
                coarse = random.integers(256, size=(shape[0], across, across), dtype=np.uint8)
                return coarse.repeat(4, axis=1).repeat(4, axis=2)
            case "text":
                return random.choice(list("ACGT"), shape)
        return random.integers(2, size=shape, dtype=np.int8) * 2 - 1

    def _cues(self) -> np.ndarray:
        """Side A of pairs drawn at random, damaged."""
        random = np.random.default_rng(2)
        patterns = self._patterns(0)
        cues = patterns[random.integers(len(patterns), size=self.cues)]
        if self.source == "grey":
            return (cues + random.normal(0, 30, cues.shape)).clip(0, 255).astype(np.uint8)
        if self.damage == "noise":
            return cues + 1.2 * random.standard_normal(cues.shape, np.float32)
        if self.damage == "moved":
            cues = np.pad(cues, [(0, 0), (2, 0), (0, 1)], constant_values=-1)[:, :-2, 1:]
        width = cues[0].size
        shares = np.full((self.cues, 1), self.share)
        if self.damage == "mixed":  # From none to a quarter; with half flipped it is a stranger.
            strangers = random.random(shares.shape) < 0.5
            shares = np.where(strangers, 0.5, random.uniform(0, 0.25, shares.shape))
        struck = np.arange(width) < (shares * width).astype(int)
        struck = random.permuted(struck, axis=1).reshape(cues.shape)
        return np.where(struck, "A" if self.source == "text" else -cues, cues)

    def _in_form(self, rows: np.ndarray) -> np.ndarray:
        if self.source == "text":
            return rows.view(f"U{self.width}").ravel()
        if self.form == "int8":
            return rows
        packed = np.packbits(rows.reshape(len(rows), -1) > 0, axis=1)
        return packed if self.form == "packed" else np.array([x.tobytes().hex() for x in packed])
