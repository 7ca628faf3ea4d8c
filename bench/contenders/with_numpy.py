"""The exact certificate of a matrix with 8-bit weights, in NumPy."""

import timeit
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from serve import Job, Work


def _flips(kind: str | None, fan_in: np.ndarray, pattern: np.ndarray, partner: np.ndarray) -> int:
    votes = fan_in * pattern
    votes *= partner[:, None]
    margins = votes.sum(axis=1, dtype=np.int32)
    if margins.min() <= 0:
        return -1
    votes.sort(axis=1, kind=kind)
    # The worst flips take away twice the largest votes, until some bit gives way.
    for flips, largest in enumerate(votes.T[::-1]):
        margins -= 2 * largest.astype(np.int32)
        if margins.min() <= 0:
            return flips
    return len(pattern)


def certify(job: Job) -> Work:
    a, b, (weights,) = job.rows("a"), job.rows("b"), job.weights()

    def seconds_for_one(way: tuple[type, str | None]) -> float:
        arrays = [array.astype(way[0], order="C") for array in (weights.T, a[0], b[0])]
        return min(timeit.repeat(partial(_flips, way[1], *arrays), number=1, repeat=3))

    # Which types NumPy sorts with vector instructions depends on the processor.
    ways = [(np.int8, "stable"), (np.int16, None), (np.int32, None)]
    dtype, kind = min(ways, key=seconds_for_one)

    def work():
        job.mark()
        x, y, from_a, from_b = (m.astype(dtype, order="C") for m in (a, b, weights.T, weights))
        with ThreadPoolExecutor(job.threads) as pool:
            sides = [
                pool.map(partial(_flips, kind, from_a), x, y),
                pool.map(partial(_flips, kind, from_b), y, x),
            ]
            flips = np.array([list(side) for side in sides])
        flips[:, flips.min(axis=0) < 0] = -1
        job.mark()
        return lambda: flips

    return work
