"""Random patterns in a file, and the command while it runs."""

import signal
import subprocess
from contextlib import contextmanager

import numpy as np


def save_bits(name, rows, width, seed=0):
    bits = np.random.default_rng([seed, width]).choice(np.int8([-1, 1]), (rows, width))
    np.save(name, bits)
    return bits


@contextmanager
def running(robam, *args):
    pipe = subprocess.PIPE
    with subprocess.Popen([robam.path, *map(str, args)], stdout=pipe, stderr=pipe, text=True) as p:
        try:
            yield p
        finally:
            p.kill()


def interrupted(robam, *args):
    """What the command prints after Ctrl-C at its first line of progress."""
    with running(robam, *args) as process:
        assert "%" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        output, messages = process.communicate(timeout=60)
    assert process.returncode == 1, messages
    return output, messages
