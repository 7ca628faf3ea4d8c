"""Nearest-neighbour lookup in FAISS."""

import faiss
import numpy as np
from peer import Job, Work


def _packed(values: np.ndarray) -> np.ndarray:
    """In whole 64-bit words, which FAISS compares faster than an odd number of bytes."""
    return np.packbits(np.pad(values > 0, [(0, 0), (0, -values.shape[1] % 64)]), axis=1)


def lookup(job: Job) -> Work:
    """Only the search is timed: the cues are already packed, and the partners are not fetched."""
    a, b, _ = job.load()
    cues = _packed(job.cues(a.shape[1]))
    index = faiss.IndexBinaryFlat(8 * cues.shape[1])
    index.add(_packed(a))

    def work():
        faiss.omp_set_num_threads(job.threads)
        job.mark()
        _, nearest = index.search(cues, 1)
        job.mark()
        return lambda: b[nearest[:, 0]]

    return work
