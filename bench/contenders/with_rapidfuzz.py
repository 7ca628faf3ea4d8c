"""The nearest line in RapidFuzz. It counts a swap as two, since with swaps it is far slower."""

from collections.abc import Callable
from functools import partial

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Hamming, Levenshtein
from serve import Job, Work, fastest

CUES = 64  # It looks at every line, so it is timed on the first few.


def lines(job: Job) -> Work:
    a, cues = job.rows("a").ravel().tolist(), job.rows("cues").ravel()[:CUES].tolist()
    scorer = {"edits": Levenshtein, "places": Hamming}[job.arguments["distance"]].distance
    job.units = len(cues)

    def nearest(some: list[str], cutoff: int | None = None) -> np.ndarray:
        """A cutoff saves time on long lines. Cues with no line within it are done again."""
        distances = process.cdist(some, a, scorer=scorer, dtype=np.uint8, score_cutoff=cutoff)
        found = distances.argmin(axis=1)
        if cutoff is not None:
            far = np.flatnonzero(distances[np.arange(len(some)), found] > cutoff)
            if len(far):
                found[far] = nearest([some[row] for row in far])
        return found

    forms: list[Callable] = [partial(nearest, cues, cutoff) for cutoff in (None, 3, 4)]
    forms.append(lambda: [process.extractOne(cue, a, scorer=scorer)[2] for cue in cues])
    return job.timed(fastest(forms), lambda _: None)
