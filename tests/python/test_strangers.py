"""Refusal at a stated rate, from Python."""

import numpy as np
import pytest

import robam


def family(count, seed):
    planes = np.random.default_rng(0).normal(size=(12, 96))
    return np.sign(np.random.default_rng(seed).normal(size=(count, 12)) @ planes)


def test_own_strangers_are_counted_and_saved(tmp_path):
    bam, strangers = robam.BAM().fit(family(200, 1), np.arange(200)), family(199, 2)
    result = bam.calibrate(a=strangers, strangers=0.1).recall(strangers)
    assert bam.strangers_accepted_["a"] == pytest.approx(((result.index >= 0).sum() + 1) / 200)
    assert 0.08 <= bam.strangers_accepted_["a"] <= 0.1
    assert (result.doubt[result.index >= 0] <= 0.1).all()
    bam.save(tmp_path / "m")
    assert np.array_equal(robam.load(tmp_path / "m").recall(strangers).doubt, result.doubt)


def test_predict_does_not_depend_on_the_share():
    cues = family(300, 2)
    models = [robam.BAM(strangers=p).fit(family(200, 1), np.arange(200)) for p in (0.01, 0.5)]
    strict, easy = ((bam.recall(cues).index >= 0).mean() for bam in models)
    assert strict < 0.05 < 0.35 < easy
    for bam in models:
        assert np.array_equal(bam.predict(cues), (cues @ family(200, 1).T).argmax(axis=1))
