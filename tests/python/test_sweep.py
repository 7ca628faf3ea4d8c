"""`sweep` gives what a spec with the same values does."""

import numpy as np
import pytest

import robam

RANDOM = "random:pairs=4,bits=30x20"


def rows_of(methods, attacks="clean"):
    rows = robam.compare(RANDOM, methods=methods, attacks=attacks, seeds=1)
    return [row | {"seconds": 0} for row in rows]


def test_a_sweep_is_the_spec_that_lists_its_values():
    swept = rows_of(
        robam.sweep("max-margin", weight_bits=[2, 3]), robam.sweep("noise", sigma=[0.5, 2])
    )
    assert swept == rows_of("max-margin:weight-bits=2,3", "noise:sigma=0.5,2")
    assert len(swept) == 8 and swept[0]["family"] == "max-margin:weight-bits"


def test_values_without_a_spelling_are_numbered():
    def scaled(a, b, by_pair=None):
        return (a.T * by_pair) @ b

    rows = rows_of(robam.sweep(scaled, by_pair=[np.zeros(4), np.ones(4)]))
    stored = {row["name"]: row["stored"] for row in rows}
    assert stored == {"scaled:by_pair=#0": 0, "scaled:by_pair=#1": rows_of("hebbian")[0]["stored"]}


def test_an_attack_of_ones_own_is_swept_over_a_flag():
    def spoil(patterns, turn_over=False):
        return -patterns if turn_over else patterns

    rows = rows_of("exponential", robam.sweep(spoil, turn_over=[False, True]))[::2]
    assert [(row["sweep"], row["strength"], row["input_mse"]) for row in rows] == [
        ("spoil:turn_over", 0, 0),
        ("spoil:turn_over", 1, 4),
    ]


def test_what_cannot_be_swept_is_refused():
    for subject in "sra:epochs=1,2", robam.sweep("sra", epochs=[1]):
        with pytest.raises(ValueError, match="sra:epochs is swept already"):
            rows_of(robam.sweep(subject, hidden=[8, 9]))
    with pytest.raises(ValueError, match="not trained again"):
        rows_of(robam.sweep(robam.BAM().fit(RANDOM), beta=[1, 2]))
    with pytest.raises(ValueError, match="over numbers"):
        rows_of("exponential", robam.sweep(np.negative, where=[(1, 2)]))
