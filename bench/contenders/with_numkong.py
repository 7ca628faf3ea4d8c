"""Nearest-neighbour lookup in NumKong, in blocks whose distances stay in cache."""

import os
from collections.abc import Callable

import numkong
import numpy as np
from serve import Job, Work, fastest, packed_forms

if "NUMKONG_ONLY_AVX2" in os.environ:  # Set by bench/run, as NumKong reads no such variable.
    for capability, present in numkong.get_capabilities().items():
        if present and capability not in ("serial", "haswell"):
            numkong.disable_capability(capability)


def _form(a: np.ndarray, given: Callable, block: int) -> Callable:
    patterns = numkong.hammings_pack(a, dtype="uint1")
    out = numkong.hammings_packed(given()[:block], patterns)
    distances = np.asarray(out)

    def compute() -> np.ndarray:
        cues = given()
        nearest = np.empty(len(cues), np.intp)
        blocks = cues.reshape(-1, block, cues.shape[1])
        for some, theirs in zip(blocks, nearest.reshape(-1, block), strict=True):
            numkong.hammings_packed(some, patterns, out=out)
            distances.argmin(axis=1, out=theirs)
        return nearest

    return compute


def lookup(job: Job) -> Work:
    forms = (_form(*each, block) for each in packed_forms(job) for block in (16, 80, 200))
    return job.timed(fastest(forms), set_threads=lambda _: None)
