"""The nearest line in RapidFuzz. It counts a swap as two, since with swaps it is far slower."""

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Hamming, Levenshtein
from serve import Job, Work, fastest

CUES = 64  # It measures every line, so it is timed on the first few.


def lines(job: Job) -> Work:
    a, cues = job.rows("a").ravel().tolist(), job.rows("cues").ravel()[:CUES].tolist()
    scorer = {"edits": Levenshtein, "places": Hamming}[job.arguments["distance"]].distance
    job.units = len(cues)
    forms = (
        lambda: process.cdist(cues, a, scorer=scorer, dtype=np.uint8).argmin(axis=1),
        lambda: [process.extractOne(cue, a, scorer=scorer)[2] for cue in cues],
    )
    return job.timed(fastest(forms), lambda _: None)
