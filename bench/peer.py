"""The peers' side of bench/run, as a contender (see contender.py).

Each job loads only the library that it needs, so that its peak memory is its own.
"""

import importlib
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from safetensors.numpy import load_file


class Job:
    """What a peer is given. A peer is a function of this that prepares, and returns the work."""

    def __init__(self, arguments: dict[str, str]) -> None:
        self.arguments = arguments
        self.threads = 1
        self.answering = False
        self._now = time.process_time if arguments["clock"] == "cpu" else time.perf_counter
        self._marks: list[float] = []

    def load(self) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
        """The model's two sides and its matrices."""
        tensors = load_file(self.arguments["model"])
        a, b = (tensors[side].reshape(len(tensors[side]), -1) for side in "ab")
        return a, b, [tensors[name] for name in sorted(tensors) if name.startswith("weights.")]

    def cues(self, width: int) -> np.ndarray:
        return np.fromfile(self.arguments["cues"], np.float32).reshape(-1, width)

    def mark(self) -> None:
        """The time reported is the mean from one mark to the next."""
        self._marks.append(self._now())

    def seconds(self) -> float:
        marks, self._marks = self._marks, []
        return (marks[-1] - marks[0]) / (len(marks) - 1)


# Does the job once, and returns a function that gives the answer.
Work = Callable[[], Callable[[], Any]]


def main() -> None:
    job = Job(dict(word.split("=", 1) for word in sys.argv[1:]))
    library, name = job.arguments["job"].split(".")
    peers = importlib.import_module(f"peer_{library}")
    work = getattr(peers, name)(job)
    print(flush=True)
    for line in sys.stdin:
        request, threads = line.split()
        job.threads, job.answering = int(threads), request == "answer"
        answer = work()
        if job.answering:
            np.asarray(answer(), np.float32).tofile(job.arguments["answer"])
        del answer
        print(job.seconds(), flush=True)


if __name__ == "__main__":
    main()
