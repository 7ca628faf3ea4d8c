"""Networks with biases, from arrays and from rules."""

import pickle

import numpy as np
import pytest

import robam


def detectors(a, b):
    """Step units, each on within three flips of its pair."""
    return {
        "weights.0": a.T,
        "weights.1": b,
        "bias.0": np.full(len(a), 7 - a.shape[1]),
        "backward_bias.1": np.full(len(b), 7 - b.shape[1]),
        "activation": "step",
    }


def test_a_rule_may_return_biases_and_an_activation(ab):
    bam = pickle.loads(pickle.dumps(robam.BAM(detectors).fit(*ab)))
    assert bam.activation_ == "step"
    assert bam.certify().guaranteed_flips == 3
    expected = detectors(*ab)
    del expected["activation"]
    assert bam.tensors_.keys() == expected.keys()
    assert all(np.array_equal(bam.tensors_[name], value) for name, value in expected.items())

    cues = np.tile(ab[0][0], (2, 1))
    cues[0, :3] *= -1
    cues[1, :4] *= -1
    assert bam.recall(a=cues).guaranteed.tolist() == [True, False]
    assert np.array_equal(bam.field(a=cues), [ab[1][0], 0 * ab[1][0]])


def test_from_weights_takes_the_activation_once(ab):
    weights = detectors(*ab)
    with pytest.raises(ValueError, match="only once"):
        robam.from_weights(weights, *ab, activation="relu")
    del weights["activation"]
    bam = robam.from_weights(weights, *ab, activation="relu")
    assert np.array_equal(bam.field(a=ab[0]), 7 * ab[1])
    with pytest.raises(ValueError, match="tanh, relu, sign"):
        robam.from_weights(weights, *ab, activation="gelu")


def test_weight_faults_keep_the_biases_and_units(ab):
    bam = robam.from_weights(detectors(*ab), *ab)
    assert all(row["recalled"] == 1 for row in bam.evaluate(["drift:fraction=0.001"]))
