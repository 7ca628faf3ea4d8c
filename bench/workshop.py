"""The data, models and cues that the contenders share, made once for a run."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from contender import Contender
from safetensors.numpy import load_file

SOME_PAIRS_UNSTORED = 3  # robam's exit status; the model is written all the same.
# Spares the peers from faulting their temporaries in again and again, as robam spares itself.
KEEP_FREED_MEMORY = [f"MALLOC_MMAP_THRESHOLD_={2**25}", f"MALLOC_TRIM_THRESHOLD_={2**28}"]


@dataclass(frozen=True)
class Model:
    path: Path

    def tensors(self) -> dict[str, np.ndarray]:
        tensors = load_file(self.path)
        return tensors | {side: tensors[side].reshape(len(tensors[side]), -1) for side in "ab"}


class Workshop:
    def __init__(self, build: Path, folder: Path, threads: int, clock: str) -> None:
        self.command = build / "robam"
        self.folder = folder
        self.threads = threads
        self._worker = build / "robam_worker"
        self._clock = clock
        data = os.environ.get("ROBAM_DATA")
        if data:
            self.characters = [f"{data}/script_regular.npy", f"{data}/script_seal.npy"]
            self.most_characters = len(np.load(self.characters[0], mmap_mode="r"))
            self.data_note = "the script pairs in ROBAM_DATA"
        else:
            self.characters = ["hanzi"]
            self.most_characters = 200
            self.data_note = "the 200 built-in hanzi pairs, because ROBAM_DATA is not set"

    def random_pairs(self, count: int, bits: int) -> list[str]:
        paths = [self.folder / f"random-{count}x{bits}-{side}.npy" for side in "ab"]
        for seed, path in enumerate(paths):
            if not path.exists():
                random = np.random.default_rng(seed)
                np.save(path, random.integers(2, size=(count, bits), dtype=np.int8) * 2 - 1)
        return [str(path) for path in paths]

    def model(self, source: list[str], method: str, **options: object) -> Model:
        flags = [f"--{name}={value}" for name, value in options.items()]
        path = self.folder / "".join([Path(source[0]).stem, "-", method, *flags, ".safetensors"])
        if not path.exists():
            command = [self.command, "train", *source, "-o", path, f"--method={method}", *flags]
            run = subprocess.run(
                [*command, f"--threads={self.threads}"], capture_output=True, text=True
            )
            if run.returncode not in (0, SOME_PAIRS_UNSTORED):
                raise SystemExit(run.stderr)
        return Model(path)

    def cues(self, model: Model, count: int, damage: str) -> Path:
        """Side A of pairs drawn at random, with 10% of the bits flipped or noise of sigma 1.2."""
        random = np.random.default_rng(2)
        patterns = model.tensors()["a"]
        cues = patterns[random.integers(len(patterns), size=count)].astype(np.float32)
        if damage == "flips":
            for cue in cues:
                cue[random.choice(len(cue), len(cue) // 10, replace=False)] *= -1
        else:
            cues += 1.2 * random.standard_normal(cues.shape, np.float32)
        path = self.folder / "cues.f32"
        cues.tofile(path)
        return path

    def start(self, job: str, **arguments: object) -> Contender:
        """A job named `library.function` is a peer's, and any other is robam's."""
        peer = ["env", *KEEP_FREED_MEMORY, sys.executable, str(Path(__file__).with_name("peer.py"))]
        return Contender(
            peer if "." in job else [str(self._worker)],
            self.folder / "answer.f32",
            job=job,
            clock=self._clock,
            **arguments,
        )
