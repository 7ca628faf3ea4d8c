"""The exact certificate of a matrix with 8-bit weights, in NumPy."""

import timeit
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from peer import Job, Work


def _flips(fan_in: np.ndarray, pattern: np.ndarray, partner: np.ndarray) -> int:
    votes = fan_in * pattern
    votes *= partner[:, None]
    margins = votes.sum(axis=1, dtype=np.int32)
    if margins.min() <= 0:
        return -1
    votes.sort(axis=1)
    # The worst flips take away twice the largest votes, until some bit gives way.
    for flips, largest in enumerate(votes.T[::-1]):
        margins -= 2 * largest
        if margins.min() <= 0:
            return flips
    return len(pattern)


def _seconds_to_sort(rows: np.ndarray) -> float:
    """Which types NumPy sorts with vector instructions depends on the processor."""
    return min(timeit.repeat(lambda: np.sort(rows, axis=1), number=1, repeat=3))


def certify(job: Job) -> Work:
    a, b, (weights,) = job.load()
    kind = min((np.int16, np.int32), key=lambda kind: _seconds_to_sort(weights.astype(kind)))
    a, b, weights = (array.astype(kind) for array in (a, b, weights))
    sides = [(np.ascontiguousarray(weights.T), a, b), (weights, b, a)]

    def work():
        job.mark()
        with ThreadPoolExecutor(job.threads) as pool:
            flips = np.array([list(pool.map(partial(_flips, w), x, y)) for w, x, y in sides])
        flips[:, flips.min(axis=0) < 0] = -1
        job.mark()
        return lambda: flips

    return work
