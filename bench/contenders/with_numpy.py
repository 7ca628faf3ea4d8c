"""The nearest unit vector, and the exact certificate of a matrix with 8-bit weights, in NumPy."""

import timeit
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from serve import Job, Work, fastest
from threadpoolctl import ThreadpoolController


def unit_vectors(job: Job) -> Work:
    a, cues, blas = job.floats("a"), job.floats("cues"), ThreadpoolController()

    def nearest(batch: np.ndarray, block: int) -> np.ndarray:
        """Block by block, so that the products stay in the cache."""
        rows, places, bests = np.arange(len(batch)), [], []
        for first in range(0, len(a), block):
            products = batch @ a[first : first + block].T
            place = products.argmax(axis=1)
            places.append(first + place)
            bests.append(products[rows, place])
        return np.array(places)[np.argmax(bests, axis=0), rows]

    def form(size: int, block: int) -> np.ndarray:
        batches = np.split(cues, range(size, len(cues), size))
        return np.concatenate([nearest(batch, block) for batch in batches])

    blas.limit(limits=1)
    shapes = [(1000, 2048)] + [(250, 2048), (1000, 512)] * ("once" not in job.arguments)
    compute = fastest(partial(form, *shape) for shape in shapes)
    return job.timed(compute, lambda threads: blas.limit(limits=threads))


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
