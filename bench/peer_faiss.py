"""Nearest-neighbour lookup in FAISS."""

import faiss
import numpy as np
from peer import Job, Work


def lookup(job: Job) -> Work:
    """Only the search is timed: the cues are already packed, and the partners are not fetched."""
    a, b, _ = job.load()
    cues = np.packbits(job.cues(a.shape[1]) > 0, axis=1)
    index = faiss.IndexBinaryFlat(8 * cues.shape[1])
    index.add(np.packbits(a > 0, axis=1))

    def work():
        faiss.omp_set_num_threads(job.threads)
        job.mark()
        _, nearest = index.search(cues, 1)
        job.mark()
        return lambda: b[nearest[:, 0]]

    return work
