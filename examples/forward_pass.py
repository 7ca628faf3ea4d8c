"""Runs a matrix or deep model from its file, with no robam: only NumPy and safetensors.

Usage: robam train letters --method bp -o model.safetensors
       python forward_pass.py model.safetensors

For PyTorch, take load_file from safetensors.torch and write .double(), torch.tanh and torch.sign.
"""

import json
import sys

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file

ACTIVATIONS = {
    "tanh": np.tanh,
    "relu": lambda field: np.maximum(field, 0),
    "sign": np.sign,
    "step": lambda field: np.heaviside(field, 0),
}


def field_on_b(tensors, cues, activation="tanh"):
    """One pass from A. The cues are on the scale of -1..+1, with 0 for unknown."""
    depth = sum(name.startswith("weights.") for name in tensors)
    if depth == 0:
        sys.exit("an exponential model has no weights: it keeps the patterns a and b")
    # Whole weights are saved in a small integer type, in which sums would overflow.
    values = cues.reshape(len(cues), -1).astype(np.float64)
    for k in range(depth):
        values = ACTIVATIONS[activation](values) if k > 0 else values
        values = values @ tensors[f"weights.{k}"] + tensors.get(f"bias.{k}", 0)
    return values - tensors.get("threshold_b", 0)


def patterns(tensors, metadata, side):
    """The stored patterns of side "a" or "b", as rows of -1 and +1."""
    if side in tensors:
        return tensors[side].reshape(len(tensors[side]), -1)
    width = np.prod(json.loads(metadata[f"shape_{side}"]))
    return 2 * np.unpackbits(tensors[f"{side}_packed"], axis=1, count=width).view(np.int8) - 1


if __name__ == "__main__":
    tensors, metadata = load_file(sys.argv[1]), safe_open(sys.argv[1], "np").metadata()
    cues = patterns(tensors, metadata, "a")
    field = field_on_b(tensors, cues, metadata.get("activation", "tanh"))
    right = (np.sign(field) == patterns(tensors, metadata, "b")).all(axis=1)
    print(f"{right.sum()} of {len(right)} patterns give their partners")
