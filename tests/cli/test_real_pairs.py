"""The main job, on the regular-script and seal-script pairs."""

import numpy as np
import pytest


def train(robam, data, pairs, *options, status=0):
    sides = (data / "script_regular.npy", data / "script_seal.npy")
    if (present := len(np.load(sides[0], mmap_mode="r"))) < pairs:
        pytest.skip(f"the real data has only {present} script pairs")
    return robam("train", *sides, "--pairs", pairs, *options, "-o", "m", status=status)


def test_the_default_recalls_all_pairs_from_a_fifth_flipped(robam, data):
    train(robam, data, 1000)
    assert robam.json("info", "m")["stored"] == 1000
    rows = robam.json("evaluate", "m", "--attack", "flip:fraction=0.2")["rows"]
    assert [(row["recalled"], row["outcomes"]["stored"]) for row in rows] == [(1, 3000)] * 2


def test_hebbian_says_that_it_fails(robam, data):
    process = train(robam, data, 50, "--method", "hebbian", status=3)
    assert "does not store 50 of 50 pairs: 0, 1, 2" in process.stderr


@pytest.mark.parametrize(
    ("method", "pairs"),
    [("exponential", 1000), ("exponential", 50), ("sra", 50), ("pseudo-inverse", 50)],
)
def test_garbage_is_never_stored(robam, data, method, pairs):
    train(robam, data, pairs, "--method", method)
    random = np.random.default_rng(1)
    for flag, name in [("--a", "script_regular.npy"), ("--b", "script_seal.npy")]:
        patterns = np.load(data / name)[:pairs].reshape(pairs, -1)
        blank = np.repeat(np.int8([[-1], [0], [1]]), patterns.shape[1], axis=1)
        coin_flips = random.choice(np.int8([-1, 1]), patterns.shape)
        shuffled = random.permuted(patterns, axis=1)
        np.save("cues.npy", np.concatenate([-patterns, blank, coin_flips, shuffled]))
        outcomes = [r["outcome"] for r in robam.json("recall", "m", flag, "cues.npy")["results"]]
        assert set(outcomes[:pairs]) == {"inverted"}
        assert set(outcomes[pairs:]) == {"no-match"}
