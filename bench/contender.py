"""Drives one program through one job.

A contender takes `key=value` arguments, prepares, and prints an empty line. For each line
`time THREADS` it then does the job once and prints its timings in seconds. On `answer THREADS` it
also writes its result, as raw float32, to the file named by `answer`.
"""

import re
import signal
import subprocess
from pathlib import Path

import numpy as np


class Contender:
    """It is suspended between its turns, so that its idle threads take nothing from another's."""

    def __init__(self, program: list[str], answer: Path, **arguments: object) -> None:
        self._answer = answer
        words = [f"{key}={value}" for key, value in {**arguments, "answer": answer}.items()]
        self._process = subprocess.Popen(
            program + words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self._reply()
        # The peak starts again from here, and leaves out what preparing has used and freed.
        Path(f"/proc/{self._process.pid}/clear_refs").write_text("5")
        self._ready_data_bytes = self._status_bytes("RssAnon")

    def __enter__(self) -> "Contender":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()

    def time(self, threads: int) -> list[float]:
        return self._ask(f"time {threads}")

    def answer(self, threads: int) -> np.ndarray:
        self._ask(f"answer {threads}")
        return np.fromfile(self._answer, np.float32)

    def peak_bytes(self) -> int:
        return self._status_bytes("VmHWM")

    def working_bytes(self) -> int:
        """What the job has added to the peak, not counting the code that it paged in."""
        return self.peak_bytes() - self._status_bytes("RssFile") - self._ready_data_bytes

    def _ask(self, request: str) -> list[float]:
        self._process.send_signal(signal.SIGCONT)
        print(request, file=self._process.stdin, flush=True)
        return self._reply()

    def _reply(self) -> list[float]:
        assert self._process.stdout is not None
        line = self._process.stdout.readline()
        if not line:
            raise SystemExit(f"error: this failed: {self._process.args!r}")
        self._process.send_signal(signal.SIGSTOP)
        return [float(word) for word in line.split()]

    def _status_bytes(self, field: str) -> int:
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return 1024 * int(re.findall(rf"{field}:\s*(\d+) kB", status)[0])
