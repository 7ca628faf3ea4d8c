"""Several commands that write one model."""

import os
import signal
import subprocess
from pathlib import Path

import numpy as np
from running import running, save_bits
from safetensors.numpy import load_file


def test_edits_of_one_model_at_once_all_land(robam):
    a = save_bits("a.npy", 12, 200)
    np.save("first.npy", a[:6])
    robam("train", "first.npy", "--method", "bp", "--hidden", 32, "-o", "m")
    edits = [["remove", "m", "--index", 0]]
    for pair in range(6, 10):
        np.save(f"{pair}.npy", a[pair : pair + 1])
        edits.append(["add", "m", f"{pair}.npy"])
    processes = [
        subprocess.Popen([robam.path, *map(str, edit), "-o", "m"], stdout=subprocess.DEVNULL)
        for edit in edits
    ]
    assert [process.wait(timeout=120) for process in processes] == [0] * 5
    assert sorted(load_file("m")["a"].tolist()) == sorted(a[1:10].tolist())


def test_a_writer_waits_for_an_edit_and_ctrl_c_ends_the_wait(robam):
    robam("train", "letters", "--pairs", 4, "--method", "bp", "-o", "m")
    before = Path("m").read_bytes()
    with running(robam, "remove", "m", "--index", 0, "--epochs", 10**7, "-o", "m") as edit:
        assert "training" in edit.stderr.readline()
        assert robam.json("info", "m")["pairs"] == 4
        with running(robam, "train", "10,01", "-o", "m") as writer:
            assert writer.stderr.readline() == "waiting for another edit of m\n"
            writer.send_signal(signal.SIGINT)
            assert writer.wait(timeout=60) == 1
    assert (os.listdir(), Path("m").read_bytes()) == (["m"], before)
    robam("train", "10,01", "-o", "m")  # The killed edit has left no lock.
