"""Small networks with biases, made and run with NumPy alone."""

import numpy as np

ACTIVATIONS = {
    "tanh": np.tanh,
    "relu": lambda field: np.maximum(field, 0),
    "sign": np.sign,
    "step": lambda field: np.heaviside(field, 0),
}


def linear_pair(cues, partners, activation, hidden, random):
    """The state_dict of Sequential(Linear, activation, Linear), fitted to damaged cues."""
    first = random.normal(size=(hidden, len(cues))) @ cues / cues.shape[1]
    bias = random.normal(size=hidden) / 4
    damaged = cues.repeat(50, 0) + random.normal(size=(50 * len(cues), cues.shape[1])) / 2
    units = np.c_[ACTIVATIONS[activation](damaged @ first.T + bias), np.ones(len(damaged))]
    ridge = units.T @ units + np.eye(hidden + 1)
    second = np.linalg.solve(ridge, units.T @ partners.repeat(50, 0))
    state = {"0.weight": first, "0.bias": bias, "2.weight": second[:-1].T, "2.bias": second[-1]}
    return {name: np.ascontiguousarray(value, np.float32) for name, value in state.items()}


def both_ways(a, b, activation, hidden=24, names=("forward", "backward")):
    """The state_dict of a module that holds one such network for each direction."""
    random = np.random.default_rng(0)
    return {
        f"{way}.{name}": value
        for way, sides in zip(names, [(a, b), (b, a)], strict=True)
        for name, value in linear_pair(*sides, activation, hidden, random).items()
    }


def run(state, way, activation, cues):
    hidden = cues @ state[f"{way}.0.weight"].T + state[f"{way}.0.bias"]
    return ACTIVATIONS[activation](hidden) @ state[f"{way}.2.weight"].T + state[f"{way}.2.bias"]


def detectors(a, b, radius):
    """Tied step units under the model file's names: each is on within `radius` of its pair."""
    return {
        "weights.0": a.T.astype(np.float32),
        "weights.1": b.astype(np.float32),
        "bias.0": np.full(len(a), 2 * radius + 1 - a.shape[1], np.float32),
        "backward_bias.1": np.full(len(b), 2 * radius + 1 - b.shape[1], np.float32),
    }
