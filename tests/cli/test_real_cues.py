"""Moved, worn and foreign cues, through the command."""

import numpy as np
import pytest


@pytest.fixture
def hanzi(robam):
    """Side A of the built-in characters, of which the model "m" holds the first 100."""
    robam("train", "hanzi", "-o", "all")
    robam("recall", "all", "--b", "hanzi", "-o", "a.npy")
    robam("train", "hanzi", "--pairs", 100, "-o", "m")
    return np.where(np.load("a.npy") == np.load("a.npy")[0, 0, 0], -1, 1).astype(np.int8)


def moved(pictures, down, right):
    padded = np.pad(pictures, ((0, 0), (9, 9), (9, 9)), constant_values=-1)
    _, rows, columns = pictures.shape
    return padded[:, 9 - down : 9 - down + rows, 9 - right : 9 - right + columns]


def recall(robam, cues, *options, model="m"):
    np.save("cues.npy", cues)
    return robam.json("recall", model, "--a", "cues.npy", *options)["results"]


def test_a_moved_cue_is_repaired_unless_recall_is_plain(robam, hanzi):
    results = recall(robam, moved(hanzi[:100], 2, -3))
    assert [(r["index"], r["shift"]) for r in results] == [(i, [2, -3]) for i in range(100)]
    assert "2 down, 3 left" in robam("recall", "m", "--a", "cues.npy").stdout
    plain = recall(robam, moved(hanzi[:100], 2, -3), "--plain")
    assert sum(r["index"] == i for i, r in enumerate(plain)) < 20
    far = recall(robam, moved(hanzi[:100], 0, 6), "--max-shift", 6)
    assert sum(r["index"] == i for i, r in enumerate(far)) >= 99


def test_a_stranger_is_refused_and_its_nearest_pair_is_shown(robam, hanzi):
    results = recall(robam, hanzi[100:], "--top", 2)
    assert sum(r["outcome"] == "no-match" for r in results) >= 0.95 * len(results)
    distances = (hanzi[100] != hanzi[:100]).sum(axis=(1, 2))
    first = results[0]
    assert (first["index"], first["nearest"]) == (None, distances.argmin())
    assert [n["distance"] for n in first["neighbours"]] == sorted(distances)[:2]
    assert first["neighbours"][0]["label"] == first["nearest_label"]
    heading, row = robam("recall", "m", "--a", "cues.npy", "--within", 0).stdout.splitlines()[:2]
    assert f"nearest: {first['nearest_label']}" in row
    assert "within certificate" in heading
    assert "guaranteed" not in heading


def test_evaluate_scores_a_test_set(robam, hanzi):
    np.save("stored.npy", hanzi[:100])
    np.save("numbers.npy", np.arange(100) + 10)
    robam("train", "stored.npy", "numbers.npy", "-o", "named")
    np.save("cues.npy", np.concatenate([moved(hanzi[:8], 3, 3), hanzi[100:102]]))
    with open("truth.txt", "w") as file:
        file.write("\n".join(["11", *map(str, range(11, 18)), "?", "?"]))
    test_set = ("evaluate", "named", "--a", "cues.npy", "--b", "truth.txt")
    (row,) = robam.json(*test_set)["rows"]
    assert (row["recalled"], row["accepted"], row["misled"]) == (0.7, 0.7, 0.1)
    assert row["outcomes"]["no-match"] == 2
    assert row["lookup"]["recalled"] < 0.3
    assert "70.0%" in robam(*test_set).stdout
    assert "--trials" in robam(*test_set, "--trials", 2, status=2).stderr
    assert "both sides" in robam(*test_set[:4], status=2).stderr


def test_the_yardstick_stays_plain(robam, hanzi):
    for row in robam.json("evaluate", "m", "--attack", "shift:pixels=3", "--trials", 1)["rows"]:
        assert row["accepted"] >= 0.97
        assert row["lookup"]["misled"] > 0.5


def test_shifts_and_turns_are_certified_with_a_witness(robam):
    trained = robam("train", "letters", "--pairs", 14, "--shifts", 1, "--turns", "-o", "m")
    assert "own turn" in trained.stdout + trained.stderr
    assert "any quarter turn and any shift of up to 1 pixel" in robam("certify", "m").stdout
    report = robam.json("certify", "m", "--witness")
    assert (report["exact"], report["shifts"], report["turns"]) == (True, 1, True)
    witness = report["witness"]
    assert len(witness["flipped"]) == report["guaranteed_flips"] + 1
    (result,) = robam.json("recall", "m", f"--{witness['from']}", witness["cue"])["results"]
    assert not (result["guaranteed"] and result["index"] == witness["index"])


def test_a_network_learns_shifts(robam):
    recalled = []
    for options in ([], ["--damage-shift", 2]):
        robam("train", "letters", "--pairs", 5, "--method", "noise-trained", *options, "-o", "m")
        rows = robam.json("evaluate", "m", "--attack", "shift:pixels=2", "--trials", 10)["rows"]
        recalled.append(np.mean([row["accepted"] for row in rows]))
    assert recalled[1] > max(0.9, recalled[0] + 0.2)


@pytest.mark.parametrize("name", ["letters", "hanzi"])
def test_the_demo_repairs_a_moved_cue_and_refuses_a_stranger(robam, name):
    results = robam.json("demo", name, "-o", "demo.svg")["results"]
    assert results[4]["index"] == 4
    assert max(map(abs, results[4]["shift"])) == 3
    assert (results[-1]["cue"], results[-1]["outcome"]) == ("never stored", "no-match")
    with open("demo.svg") as file:
        assert "never stored" in file.read()
