"""Nearest-neighbour lookup in FAISS. It finds only the index, and is built beforehand."""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
from serve import Job, Work, fastest, packed_forms

# The wheel brings an OpenBLAS that takes newer processors for very old ones, and is slow there.
for flag, kernels in (("avx512bw", "SkylakeX"), ("avx2", "Haswell")):
    if flag in Path("/proc/cpuinfo").read_text().split():
        os.environ.setdefault("OPENBLAS_CORETYPE", kernels)

import faiss  # noqa: E402


def _search(job: Job, new_index: Callable, run: Callable, answer: Callable = np.asarray) -> Work:
    def form(a: np.ndarray, cues: Callable) -> Callable:
        index = new_index(8 * a.shape[1])
        index.add(a)
        return lambda: run(index, cues())

    faiss.omp_set_num_threads(1)
    compute = fastest(form(*each) for each in packed_forms(job))
    return job.timed(compute, faiss.omp_set_num_threads, answer)


def _nearest(index: faiss.Index | faiss.IndexBinary, cues: np.ndarray) -> np.ndarray:
    return index.search(cues, 1)[1]


def flat(job: Job) -> Work:
    """Its answer adds the distance of the second nearest, from a search that is not timed."""

    def answer(nearest: np.ndarray) -> np.ndarray:
        a, cues = next(packed_forms(job))
        return np.vstack([nearest.T, faiss.knn_hamming(cues(), a, 2)[0][:, 1]])

    return _search(job, faiss.IndexBinaryFlat, _nearest, answer)


def one_by_one(job: Job) -> Work:
    def run(index: faiss.IndexBinary, cues: np.ndarray) -> list[np.ndarray]:
        return [index.search(cue, 1)[1] for cue in cues[:, np.newaxis]]

    job.units = len(job.rows("cues"))
    return _search(job, faiss.IndexBinaryFlat, run)


def multi_hash(job: Job) -> Work:
    """It misses a pattern if every table's bits have a flip. Probing for flips is slower."""
    tables, bits = int(job.arguments["tables"]), int(job.arguments["bits"])
    return _search(job, lambda width: faiss.IndexBinaryMultiHash(width, tables, bits), _nearest)


def top_ten(job: Job) -> Work:
    """Of equally near patterns any will do, so the answer is their distances."""
    return _search(job, faiss.IndexBinaryFlat, lambda index, cues: index.search(cues, 10)[0])


def _among_floats(job: Job, index: faiss.Index) -> Work:
    cues = job.floats("cues")
    index.add(job.floats("a"))
    batches = cues[:, np.newaxis] if "singly" in job.arguments else [cues]
    return job.timed(lambda: [_nearest(index, x) for x in batches], faiss.omp_set_num_threads)


def unit_vectors(job: Job) -> Work:
    return _among_floats(job, faiss.IndexFlatIP(job.rows("cues").shape[1]))


def l1(job: Job) -> Work:
    return _among_floats(job, faiss.IndexFlat(job.rows("cues").shape[1], faiss.METRIC_L1))


def panorama(job: Job) -> Work:
    """It gives up on a vector by its first values, so the principal axes come first."""
    a, cues = job.floats("a"), job.floats("cues")
    width = a.shape[1]
    axes = faiss.PCAMatrix(width, width)
    axes.train(a[:20_000])

    def form(levels: int) -> Callable:
        index = faiss.IndexFlatL2Panorama(width, levels, 512)
        index.add(axes.apply(a))
        return lambda count=20: _nearest(index, axes.apply(cues[:count]))

    faiss.omp_set_num_threads(1)
    search = fastest(map(form, (4, 8, 16)))
    return job.timed(lambda: search(len(cues)), faiss.omp_set_num_threads)
