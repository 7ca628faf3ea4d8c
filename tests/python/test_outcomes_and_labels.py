"""Cues that were never stored, and guarantees where side B holds labels."""

import numpy as np
import pytest

import robam

BITS = np.random.default_rng(0).choice(np.int8([-1, 1]), (12, 400))


def test_a_cue_that_matches_nothing_gets_no_answer():
    bam = robam.BAM().fit(BITS[:3], BITS[3:6, :30])
    recalled = bam.recall(a=BITS[[1, 9]])
    assert recalled.outcome.tolist() == ["stored", "no-match"]
    recalled.save("x.npy")
    for answers in recalled.b, bam.predict(BITS[[1, 9]], max_distance=9), np.load("x.npy"):
        assert answers.tolist() == [BITS[4, :30].tolist(), [0] * 30]
    assert np.array_equal(
        bam.predict(BITS[9])[0], BITS[3 + (BITS[:3] == BITS[9]).sum(1).argmax(), :30]
    )
    assert robam.BAM().fit(BITS[:3], list("pqr")).recall(BITS[[1, 9]]).b.tolist() == ["q", "?"]


def test_labels_take_no_part_in_a_guarantee():
    distances = (BITS[:, None] != BITS).sum(2) + 400 * np.eye(12, dtype=int)
    bam = robam.BAM().fit(BITS, np.arange(12))
    certificate = bam.certify(attack=True)
    assert certificate.guaranteed_flips == (distances.min() - 1) // 2
    assert certificate.from_b is None
    assert {row["from"] for row in certificate.rows} == {"a"}
    assert f"the ceiling is {certificate.guaranteed_flips}." in certificate._repr_html_()
    with pytest.raises(ValueError, match="holds labels"):
        bam.witness(0, "b")
