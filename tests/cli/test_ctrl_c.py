"""Ctrl-C ends the work soon, and loses nothing."""

import os
import signal
import time
from pathlib import Path

import pytest
from running import interrupted, running, save_bits


@pytest.mark.parametrize("command", ["train", "add", "remove"])
def test_ctrl_c_keeps_the_old_model_and_writes_the_partial_one_beside_it(robam, command):
    save_bits("a.npy", 4, 64), save_bits("more.npy", 1, 64, seed=1)
    robam("train", "a.npy", "--method", "bp", "-o", "m.st")
    before = Path("m.st").read_bytes()
    Path("m.partial.st").write_text("an earlier one")
    given = {
        "train": ["a.npy", "--method", "bp"],
        "add": ["m.st", "more.npy"],
        "remove": ["m.st", "--index", 0],
    }[command]
    _, messages = interrupted(robam, command, *given, "--epochs", 10**7, "-o", "m.st")
    assert "m.partial-2.st" in messages
    assert Path("m.st").read_bytes() == before
    assert Path("m.partial.st").read_text() == "an earlier one"
    partial = robam.json("info", "m.partial-2.st")
    assert partial["interrupted"]
    assert partial["pairs"] == {"train": 4, "add": 5, "remove": 3}[command]


@pytest.mark.parametrize("method", ["pseudo-inverse", "sra", "bp", "max-margin"])
def test_ctrl_c_does_not_wait_for_a_factorisation(robam, method):
    # Each begins with one call of LAPACK that takes far longer than the CPU time allowed here.
    save_bits("a.npy", 3000, 4000)
    with running(robam, "train", "a.npy", "--method", method, "--threads", 1, "-o", "m") as process:

        def cpu_seconds():
            fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
            return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

        while len(os.listdir(f"/proc/{process.pid}/task")) < 2:  # Until LAPACK has its thread.
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.01)
        before = cpu_seconds()
        process.send_signal(signal.SIGINT)
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        assert cpu_seconds() - before < 2
        assert process.wait() == 1
    assert os.listdir() == ["a.npy"]
