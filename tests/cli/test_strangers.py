"""Refusal at a stated rate: --strangers, doubt and robam calibrate."""

from pathlib import Path

import numpy as np
import pytest
from guides import run_guide
from safetensors.numpy import load_file


def family(count, seed, bits=96):
    """Codes that are alike in ways that differ, so that no test against chance tells strangers."""
    planes = np.random.default_rng(0).normal(size=(12, bits))
    return np.sign(np.random.default_rng(seed).normal(size=(count, 12)) @ planes).astype(np.int8)


def train(robam, patterns, *options, labels=None):
    np.save("a.npy", patterns)
    labels = range(len(patterns)) if labels is None else labels
    Path("labels.txt").write_text("".join(f"n{label}\n" for label in labels))
    return robam.json("train", "a.npy", "labels.txt", "-o", "m", *options, status=None)


def recall(robam, cues, *options):
    np.save("cues.npy", cues)
    return robam.json("recall", "m", "--a", "cues.npy", *options)["results"]


def accepted(results):
    return np.mean([result["outcome"] == "stored" for result in results])


def test_the_guide_prints_what_it_shows(robam):
    assert run_guide(robam, "refusal.md") == 4


@pytest.mark.parametrize("share", [0.05, 0.2])
@pytest.mark.parametrize("per_label", [1, 3])
def test_new_strangers_are_accepted_at_the_stated_rate(robam, share, per_label):
    said = train(robam, family(900, 1), "--strangers", share, labels=np.arange(900) // per_label)
    stated = said["strangers_accepted"]["a"]
    assert share - 0.01 < stated <= share
    assert robam.json("info", "m")["strangers_accepted"] == said["strangers_accepted"]
    assert accepted(recall(robam, family(3000, 2))) == pytest.approx(stated, abs=0.15 * share**0.5)


def test_a_share_accepts_the_cues_of_no_more_doubt(robam):
    train(robam, family(300, 1))
    for share in 0.03, 0.3:
        results = recall(robam, family(500, 2), "--strangers", share)
        judged = [r for r in results if r["gap"] > 0 and r["outcome"] != "inverted"]
        assert 0 < accepted(judged) < 1
        for result in judged:
            assert (result["outcome"] == "stored") == (result["doubt"] <= share)
    assert {result["doubt"] for result in recall(robam, family(5, 2), "--plain")} == {None}


@pytest.mark.parametrize("method", ["pseudo-inverse", "max-margin", "detector"])
def test_a_memory_of_weights_accepts_no_more_than_it_states(robam, method):
    stated = train(robam, family(40, 1), "--method", method, "--strangers", 0.1)
    assert accepted(recall(robam, family(2000, 2))) <= stated["strangers_accepted"]["a"] + 0.1
    assert accepted(recall(robam, family(40, 1))) == 1


def test_the_least_share_that_is_advised_works(robam):
    train(robam, family(30, 1))
    message = robam.error("recall", "m", "--a", "a.npy", "--strangers", 0.01)
    assert "the least that 30 strangers on side A can show is 0.0323" in message
    assert accepted(recall(robam, family(30, 1), "--strangers", 0.0323)) == 1


def test_the_least_share_is_no_looser_than_the_default(robam):
    robam("train", "letters", "-o", "all")
    letters = load_file("all")["a"]
    train(robam, letters[[0, 10, 17, 18, 19]])
    by_default = accepted(recall(robam, letters))
    assert 5 / 26 <= accepted(recall(robam, letters, "--strangers", 0.167)) <= by_default < 0.5


def test_own_strangers_set_the_rate_and_outlast_an_edit(robam):
    train(robam, family(200, 1))
    strangers = family(399, 3)
    np.save("strangers.npy", strangers)
    said = robam.json("calibrate", "m", "--a", "strangers.npy", "--strangers", 0.1)
    passed = 399 * accepted(recall(robam, strangers))
    assert said["strangers_accepted"]["a"] == pytest.approx((passed + 1) / 400)
    assert 35 <= passed <= 39
    assert np.array_equal(load_file("m")["calibration.strangers_a"], strangers)

    # One of them is then stored, and is a stranger no more.
    np.save("new.npy", strangers[:1])
    Path("new.txt").write_text("new\n")
    robam("add", "m", "new.npy", "new.txt", "-o", "m")
    after = robam.json("info", "m")
    assert after["strangers_tried"]["a"] == 398
    passed = 398 * accepted(recall(robam, strangers[1:]))
    assert after["strangers_accepted"]["a"] == pytest.approx((passed + 1) / 399)


def test_a_stored_pattern_is_no_stranger(robam):
    train(robam, family(50, 1))
    before = Path("m").read_bytes()
    np.save("strangers.npy", np.concatenate([family(60, 2), family(1, 1)]))
    assert "stranger 60 " in robam.error("calibrate", "m", "--a", "strangers.npy")
    assert Path("m").read_bytes() == before


def test_small_codes_in_a_lookup_refuse_and_a_textbook_does_not(robam):
    codes = np.random.default_rng(0).choice(np.int8([-1, 1]), (1030, 36))
    train(robam, codes[:30])
    assert accepted(recall(robam, codes[30:])) <= 0.03
    train(robam, codes[:3])
    assert "no-match" not in {result["outcome"] for result in recall(robam, codes[30:])}


@pytest.mark.parametrize("method", ["exponential", "pseudo-inverse", "detector"])
def test_no_letter_that_has_only_moved_is_recalled_as_another(robam, method):
    robam("train", "letters", "--method", method, "-o", "m")
    letters = load_file("m")["a"]
    padded = np.pad(letters, [(0, 0), (3, 3), (3, 3)], constant_values=-1)
    moved = np.concatenate([padded[:, y : y + 28, x : x + 28] for y, x in np.ndindex(7, 7)])
    found = np.array([-1 if r["index"] is None else r["index"] for r in recall(robam, moved)])
    right = found == np.arange(len(moved)) % 26
    assert (right if method == "exponential" else right | (found < 0)).all()


def test_paper_is_the_commoner_value_on_a_small_side_too(robam):
    pictures = np.ones((2, 5, 5), np.int8)
    pictures[0, 2, :], pictures[1, :, 2] = -1, -1
    train(robam, pictures, "--shifts", 1)
    result = recall(robam, np.roll(pictures[:1], 1, axis=1))[0]
    assert (result["index"], result["distance"], result["shift"]) == (0, 0, [1, 0])
