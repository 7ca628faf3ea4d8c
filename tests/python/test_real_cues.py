"""Repair, refusal and neighbours, as Python shows them."""

import numpy as np
import pytest

import robam


@pytest.fixture(scope="module")
def letters():
    return robam.read_pairs("letters")


def test_shift_and_turns_are_numpys(letters):
    bam = robam.BAM(turns=True).fit(letters.a[5:7], letters.b[5:7])
    cues = [np.roll(np.rot90(letters.a[5], turns), (2, -3), (0, 1)) for turns in range(4)]
    result = bam.recall(a=cues)
    assert result.index.tolist() == [0] * 4
    assert result.turns.tolist() == [0, 1, 2, 3]
    assert result.shift.tolist() == [[2, -3]] * 4
    assert bam.recall(a=cues, plain=True).shift.tolist() == [[0, 0]] * 4
    assert bam.recall(a=cues, max_shift=0).shift.tolist() == [[0, 0]] * 4


def test_neighbours(letters):
    bam = robam.BAM().fit(letters)
    distances = (letters.a[:, None] != letters.a).sum(axis=(2, 3))
    for row, found in zip(distances, bam.recall(a=letters.a, within=60).neighbours, strict=True):
        order = [i for i in np.argsort(row, kind="stable") if row[i] <= 60]
        assert found == [
            {"index": i, "label": letters.labels[i], "distance": row[i]} for i in order
        ]
    assert [len(found) for found in bam.recall(a=letters.a[:2], top=3).neighbours] == [3, 3]
    with pytest.raises(AttributeError, match="top or within"):
        _ = bam.recall(a=letters.a).neighbours


def test_evaluate_scores_a_test_set_from_either_side(letters):
    bam = robam.BAM().fit(letters)
    wrong_order = np.concatenate([letters.a[1::-1], letters.a[2:10]])
    (row,) = bam.evaluate(a=wrong_order, b=np.roll(letters.b[:10], 3, axis=2), side="b")
    assert (row["from"], row["accepted"], row["misled"]) == ("b", 0.8, 0.2)
    with pytest.raises(ValueError, match="both sides"):
        bam.evaluate(a=letters.a)
    with pytest.raises(ValueError, match="Leave out `attacks`"):
        bam.evaluate("clean", a=letters.a, b=letters.b)
