"""Makes each input file when it is first needed."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from contender import Process
from data import Data

import robam

TRAINING_LIMIT_SECONDS = 60


def flags(data: Data) -> list[str]:
    return [f"--{name.replace('_', '-')}={value}" for name, value in data.options().items()]


@dataclass
class Workshop:
    build: Path
    inputs: Path
    scratch: Path
    clock: str

    @property
    def command(self) -> Path:
        return self.build / "robam"

    def file(self, data: Data, name: str) -> Path:
        """The trained `model`, its `weights`, or any of `Data.array`."""
        if name != "cues":
            data = replace(data, cues=0, damage="", share=0)
        if name not in ("model", "weights"):
            data = replace(data, method="")
        suffix = {"model": "safetensors", "weights": "npz"}.get(name, "npy")
        path = self.inputs / f"{name}-{hashlib.sha1(repr(data).encode()).hexdigest()[:12]}.{suffix}"
        if path.exists():
            return path
        if name == "model":
            sides = [self.file(data, side) for side in "ab"]
            words = [self.command, "train", *sides, "-o", path, *flags(data)]
            Process(words, self.clock, TRAINING_LIMIT_SECONDS).time(threads=2)
        elif name == "weights":
            np.savez(path, **robam.load(self.file(data, "model")).tensors_)
        else:
            np.save(path, data.array(name))
        return path
