"""What an output replaces, and that it is written."""

import os
from pathlib import Path

import numpy as np
import pytest
from running import save_bits
from safetensors.numpy import save_file


def test_a_model_replaces_only_a_model_or_an_empty_file(robam):
    a, b = save_bits("a.npy", 3, 40), save_bits("b.npy", 3, 30)
    np.save("w.npy", a.T.astype(int) @ b)
    np.save("mine.npy", b)
    save_file({"w": np.ones(3)}, "torch.safetensors")
    robam("train", "a.npy", "b.npy", "-o", "m")
    for command in (
        ["train", "a.npy"],
        ["add", "m", "1" * 40, "1" * 30],
        ["remove", "m", "--index", 0],
        ["import", "a.npy", "b.npy", "w.npy"],
    ):
        for name in "mine.npy", "torch.safetensors":
            before = Path(name).read_bytes()
            assert f"{name} exists and is not a robam model" in robam.error(*command, "-o", name)
            assert Path(name).read_bytes() == before
        Path("out").write_bytes(b"")
        robam(*command, "-o", "out"), robam(*command, "-o", "out")
        assert robam.json("info", "out")["pairs"] >= 2


@pytest.mark.parametrize("output", ["closed pipe", "full disk", "none"])
def test_files_are_written_whatever_becomes_of_standard_output(robam, output):
    a, b = save_bits("a.npy", 3, 40), save_bits("b.npy", 3, 30)
    np.save("cues.npy", np.tile(a, (7000, 1)))  # Several batches.

    def spoil_output():
        if output == "none":
            return os.close(1)
        reader, writer = os.pipe()
        os.close(reader)
        os.dup2(writer if output == "closed pipe" else os.open("/dev/full", os.O_WRONLY), 1)

    for *command, made in (
        ["train", "a.npy", "b.npy", "--method", "hebbian", "-o", "m"],
        ["recall", "m", "--a", "cues.npy", "-o", "x.npy"],
        ["recall", "m", "--a", "cues.npy", "--json", "-o", "y.npy"],
        ["remove", "m", "--index", 0, "-o", "fewer"],
        ["certify", "m", "-o", "witness.npy"],
        ["export", "m", "-o", "chip"],
        ["evaluate", "m", "--attack", "clean", "--save-cues", "damaged"],
        ["compare", "a.npy", "b.npy", "--method", "hebbian", "--report", "report.html"],
    ):
        robam(*command, made, status=1, preexec_fn=spoil_output)
        assert Path(made).exists(), command
    for name in "x.npy", "y.npy":
        assert np.array_equal(np.load(name), np.tile(b, (7000, 1)))
