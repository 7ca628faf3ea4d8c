"""Runs the job `library.function` of with_library.py, as a `Resident` of contender.py.

Each job loads only the library that it needs, so that its peak memory is its own. With `once`, it
runs from file to file instead, and saves its answer there.
"""

import importlib
import sys
import time
import timeit
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np

# Does the job once, and returns a function that gives the answer.
Work = Callable[[], Callable[[], Any]]


class Job:
    """What a contender is given. It prepares, and returns the work."""

    def __init__(self, arguments: dict[str, str]) -> None:
        self.arguments = arguments
        self.threads = 1
        self.units = float(arguments.get("units", 1))  # The time is reported for one of so many.
        self._now = time.process_time if arguments["clock"] == "cpu" else time.perf_counter
        self._marks: list[float] = []

    def rows(self, name: str) -> np.ndarray:
        array = np.load(self.arguments[name])
        return array.reshape(len(array), -1)

    def floats(self, name: str) -> np.ndarray:
        return self.rows(name).astype(np.float32, copy=False)

    def weights(self) -> list[np.ndarray]:
        tensors = np.load(self.arguments["weights"])
        return [tensors[name] for name in sorted(tensors) if name.startswith("weights.")]

    def timed(
        self, compute: Callable, set_threads: Callable, answer: Callable = np.asarray
    ) -> Work:
        def work():
            set_threads(self.threads)
            self.mark()
            result = compute()
            self.mark()
            return lambda: answer(result)

        return work

    def mark(self) -> None:
        """The time reported is the mean from one mark to the next."""
        self._marks.append(self._now())

    def seconds(self) -> float:
        marks, self._marks = self._marks, []
        return (marks[-1] - marks[0]) / (len(marks) - 1) / self.units


def fastest(forms: Iterable[Callable]) -> Callable:
    """Which form of a peer is best depends on the processor and on the sizes."""
    forms = list(forms)
    if len(forms) == 1:
        return forms[0]
    seconds = partial(timeit.repeat, timer=time.process_time, number=1, repeat=3)
    return min(forms, key=lambda form: min(seconds(form)))


def packed_forms(job: Job) -> Iterator[tuple[np.ndarray, Callable[[], np.ndarray]]]:
    """The patterns, and what gives the cues, filled up to each size of word that may be fastest.

    Cues that come packed are filled up beforehand. Packing those of int8 is part of the job.
    """
    a, cues = job.rows("a"), job.rows("cues")

    def packed(rows: np.ndarray, width: int) -> np.ndarray:
        rows = rows if rows.dtype == np.uint8 else np.packbits(rows > 0, axis=1)
        missing = width - rows.shape[1]
        return np.pad(rows, [(0, 0), (0, missing)]) if missing > 0 else rows

    least = packed(a, 0).shape[1]
    for width in {least + -least % word for word in (8, 64) if word < least}:
        given = packed(cues, width) if cues.dtype == np.uint8 else cues
        yield packed(a, width), partial(packed, given, width)


def main() -> None:
    job = Job(dict(word.split("=", 1) for word in sys.argv[1:]))
    library, name = job.arguments["job"].split(".")
    work = getattr(importlib.import_module(f"with_{library}"), name)(job)
    if "once" in job.arguments:
        np.save(job.arguments["once"], work()())
        return
    print(flush=True)
    for line in sys.stdin:
        request, threads = line.split()
        if request == "time" or int(threads) != job.threads:
            job.threads, answer = int(threads), None  # Frees the last result.
            answer = work()
            seconds = job.seconds()
        if request == "answer":
            np.asarray(answer(), np.float32).tofile(job.arguments["answer"])
        print(seconds, flush=True)


if __name__ == "__main__":
    main()
