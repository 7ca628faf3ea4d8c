"""Runs a matrix or deep model from its file, with no robam: only NumPy and safetensors.

Usage: robam train letters --method bp -o model.safetensors
       python forward_pass.py model.safetensors

For PyTorch, take load_file from safetensors.torch and write .double(), torch.tanh and torch.sign.
"""

import sys

import numpy as np
from safetensors.numpy import load_file


def field_on_b(tensors, cues):
    """One pass from A. The cues are on the scale of -1..+1, with 0 for unknown."""
    depth = sum(name.startswith("weights.") for name in tensors)
    if depth == 0:
        sys.exit("an exponential model has no weights: it keeps the patterns a and b")
    # Whole weights are saved in a small integer type, in which sums would overflow.
    values = cues.reshape(len(cues), -1).astype(np.float64)
    for k in range(depth):
        values = (np.tanh(values) if k > 0 else values) @ tensors[f"weights.{k}"]
    return values - tensors.get("threshold_b", 0)


if __name__ == "__main__":
    tensors = load_file(sys.argv[1])
    partners = tensors["b"].reshape(len(tensors["b"]), -1)
    right = (np.sign(field_on_b(tensors, tensors["a"])) == partners).all(axis=1)
    print(f"{right.sum()} of {len(right)} patterns give their partners")
