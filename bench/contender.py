"""The two ways to time a program: inside a process that stays, or from start to exit."""

import os
import re
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

CONTENDERS = Path(__file__).with_name("contenders")
SOME_PAIRS_UNSTORED = 3  # robam's exit status; the model is written all the same.


class Failed(Exception):
    pass


class OutOfTime(Exception):
    pass


class Resident:
    """A program that takes `key=value` arguments, prepares, and prints an empty line.

    For each line `time THREADS` it then does the job once and prints the seconds. On `answer
    THREADS` it also writes its result, as raw float32, to the file named by `answer`. It is
    suspended between its turns, so that its idle threads take nothing from another's.
    """

    def __init__(self, program: list, answer: Path, **arguments: object) -> None:
        self._words = program + [f"{k}={v}" for k, v in {**arguments, "answer": answer}.items()]
        self._answer = answer

    def __enter__(self) -> "Resident":
        self._process = subprocess.Popen(
            self._words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self._reply()
        # The peak starts again from here, and leaves out what preparing has used and freed.
        Path(f"/proc/{self._process.pid}/clear_refs").write_text("5")
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()

    def time(self, threads: int) -> float:
        return float(self._ask(f"time {threads}"))

    def answer(self, threads: int) -> np.ndarray:
        self._ask(f"answer {threads}")
        return np.fromfile(self._answer, np.float32)

    def peak_bytes(self) -> int:
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+) kB", status)[0])

    def _ask(self, request: str) -> str:
        self._process.send_signal(signal.SIGCONT)
        print(request, file=self._process.stdin, flush=True)
        return self._reply()

    def _reply(self) -> str:
        line = self._process.stdout.readline()
        if not line:
            raise Failed(" ".join(map(str, self._words)))
        self._process.send_signal(signal.SIGSTOP)
        return line


class Process:
    """A program that runs afresh each time. `read` gives the answer that it left."""

    def __init__(
        self, words: list, clock: str, limit_seconds: float, read: Callable | None = None
    ) -> None:
        self._words = [str(word) for word in words]
        self._now = _children_seconds if clock == "cpu" else time.perf_counter
        self._limit_seconds = limit_seconds
        self._read = read
        self._peak_bytes = 0

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def time(self, threads: int) -> float:
        if self._peak_bytes:
            return self._run([], threads)
        # Only the first run pays for these two. A child of our own would inherit our peak.
        with tempfile.NamedTemporaryFile("r") as report:
            gnu_time = [Path(sys.executable).with_name("time"), "-qf%M", "-o", report.name]
            limit = ["timeout", "--foreground", "--signal=KILL", str(self._limit_seconds)]
            seconds = self._run(gnu_time + limit, threads)
            self._peak_bytes = 1024 * int(report.read())
        return seconds

    def answer(self, threads: int) -> np.ndarray:
        return self._read()

    def peak_bytes(self) -> int:
        return self._peak_bytes

    def _run(self, wrappers: list, threads: int) -> float:
        deadline, start = time.perf_counter() + self._limit_seconds, self._now()
        run = subprocess.run(
            wrappers + self._words,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"OMP_NUM_THREADS": str(threads)},
        )
        seconds = self._now() - start
        if run.returncode in (0, SOME_PAIRS_UNSTORED):
            return seconds
        if time.perf_counter() > deadline:
            raise OutOfTime(f"over {self._limit_seconds:g} s")
        raise Failed(f"{' '.join(self._words)}\n{run.stderr}")


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
