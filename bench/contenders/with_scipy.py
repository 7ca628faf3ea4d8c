"""The nearest picture under L1, in SciPy."""

import numpy as np
from scipy.spatial.distance import cdist
from serve import Job, Work


def l1(job: Job) -> Work:
    a, cues = job.rows("a").astype(np.float64), job.rows("cues").astype(np.float64)
    return job.timed(lambda: cdist(a, cues, "cityblock").argmin(axis=0), lambda _: None)
