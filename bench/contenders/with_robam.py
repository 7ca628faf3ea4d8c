"""robam through Python, on a model that the command has trained."""

import numpy as np
from serve import Job, Work

import robam


def _load(job: Job) -> tuple[robam.BAM, np.ndarray]:
    return robam.load(job.arguments["model"]), np.load(job.arguments["cues"])


def predict(job: Job) -> Work:
    bam, cues = _load(job)
    plain = "plain" in job.arguments
    return job.timed(lambda: bam.predict(cues, plain=plain), robam.set_threads)


def one_by_one(job: Job) -> Work:
    bam, cues = _load(job)
    job.units = len(cues)
    return job.timed(lambda: [bam.predict(cue) for cue in cues[:, np.newaxis]], robam.set_threads)


def _columns(bam: robam.BAM, cues: np.ndarray) -> tuple[np.ndarray, ...]:
    """A result may make a column only when it is read, so reading them is timed."""
    result = bam.recall(cues)
    return result.nearest, result.runner_up, result.outcome


def nearest(job: Job) -> Work:
    bam, cues = _load(job)
    return job.timed(lambda: _columns(bam, cues)[0], robam.set_threads)


def recall(job: Job) -> Work:
    bam, cues = _load(job)

    def answer(columns: tuple[np.ndarray, ...]) -> list[np.ndarray]:
        """Of runners-up that are equally near any will do, so their distances are compared."""
        nearest, runner_up, _ = columns
        rivals, rows = job.rows("a")[runner_up], job.rows("cues")
        differing = np.bitwise_count(rivals ^ rows) if rows.dtype == np.uint8 else rivals != rows
        return [nearest, differing.sum(axis=1)]

    return job.timed(lambda: _columns(bam, cues), robam.set_threads, answer)


def top_ten(job: Job) -> Work:
    bam, cues = _load(job)
    return job.timed(lambda: bam.recall(cues, top=10).top_distance, robam.set_threads)


def certify(job: Job) -> Work:
    def work():
        robam.set_threads(job.threads)
        bam = robam.load(job.arguments["model"])  # Afresh, since a model keeps its proofs.
        job.mark()
        certificate = bam.certify()
        flips = [certificate.from_a.flips, certificate.from_b.flips]
        job.mark()
        return lambda: flips

    return work
