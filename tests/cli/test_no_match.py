"""The outputs for a cue that was never stored."""

from pathlib import Path

import numpy as np
import pytest
from running import save_bits


@pytest.mark.parametrize("method", ["exponential", "hebbian"])
def test_a_cue_that_matches_nothing_gets_no_answer(robam, method):
    a, b = save_bits("a.npy", 3, 400), save_bits("b.npy", 3, 30)
    np.save("cues.npy", [a[1], save_bits("noise.npy", 1, 400, seed=9)[0]])
    np.save("labels.npy", ["p", "q", "r"])
    robam("train", "a.npy", "b.npy", "--method", method, "-o", "m")
    results = robam.json("recall", "m", "--a", "cues.npy", "-o", "x.npy")["results"]
    assert [result["outcome"] for result in results] == ["stored", "no-match"]
    assert results[1]["b"] == "?" * 30
    assert np.load("x.npy").tolist() == [b[1].tolist(), [0] * 30]
    assert "?" * 30 in robam("recall", "m", "--a", "cues.npy", "-o", "x.txt").stdout
    assert Path("x.txt").read_text().split()[1] == "?" * 30
    robam("train", "a.npy", "labels.npy", "--method", method, "-o", "m")
    robam("recall", "m", "--a", "cues.npy", "-o", "x.txt")
    assert Path("x.txt").read_text() == "q\n?\n"
