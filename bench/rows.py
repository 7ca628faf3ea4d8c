"""A row of the comparison: the work, who does it, and what it means to agree."""

import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from contender import CONTENDERS, Process, Resident
from data import Data
from workshop import Workshop

PROCESS_LIMIT_SECONDS = 120
# Spares the peers from faulting their temporaries in again and again.
KEEP_FREED_MEMORY = ["env", f"MALLOC_MMAP_THRESHOLD_={2**25}", f"MALLOC_TRIM_THRESHOLD_={2**28}"]

Contender = Resident | Process
# Compares robam's answer with a peer's. Returns whether they agree, and what was seen.
Check = Callable[[np.ndarray, np.ndarray], tuple[bool, str]]


@dataclass
class Row:
    work: str
    ours: Contender
    peers: dict[str, Contender]  # The ratio is to the fastest.
    check: Check | None
    threads: int = 1
    scaling: bool = False  # Whether to show what robam gains from a second thread.


def job(shop: Workshop, name: str, data: Data | None, files: str = "", **more: object) -> Resident:
    """`name` is as in contenders/serve.py, or else a job of contenders/worker.cc."""
    program = [sys.executable, CONTENDERS / "serve.py"]
    if "." not in name:
        program = [shop.build / "robam_worker"]
    elif not name.startswith("robam."):
        program = KEEP_FREED_MEMORY + program
    arguments = {file: shop.file(data, file) for file in files.split()} | more
    return Resident(program, shop.scratch / "answer.f32", job=name, clock=shop.clock, **arguments)


def same_rows(count: int, share: float = 1.0) -> Check:
    """`share` is below 1 where float32 rounding can decide a sign or a near tie."""

    def check(ours: np.ndarray, theirs: np.ndarray) -> tuple[bool, str]:
        equal = (ours.reshape(count, -1) == theirs.reshape(count, -1)).all(axis=1).sum()
        return equal >= share * count, f"{equal:,} of {count:,} equal"

    return check
