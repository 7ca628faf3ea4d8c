"""The lines within two edits, in symscan. It counts a swap as two, and finds nothing farther."""

import os
from functools import partial

import numpy as np
import symscan
from serve import Job, Work

os.environ["RAYON_NUM_THREADS"] = "1"


def lines(job: Job) -> Work:
    """Choosing the nearest of those that it lists, or -1, is not timed."""
    a, cues = (job.rows(name).ravel().tolist() for name in ("a", "cues"))
    metric = {"edits": "levenshtein", "places": "hamming"}[job.arguments["distance"]]
    if "once" in job.arguments:
        compute = partial(symscan.get_neighbors_across, cues, a, 2, metric)
    else:
        compute = partial(symscan.CachedRef(a, 2, metric).get_neighbors_across, cues, 2)

    def answer(listed: tuple[np.ndarray, ...]) -> np.ndarray:
        rows, columns, distances = listed
        order = np.lexsort([columns, distances])
        found, firsts = np.unique(rows[order], return_index=True)
        nearest = np.full(len(cues), -1)
        nearest[found] = columns[order][firsts]
        return nearest

    return job.timed(compute, lambda _: None, answer)
