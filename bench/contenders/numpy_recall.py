"""Recall from file to file in NumPy: numpy_recall.py CUES OUT A B [WEIGHTS].

Without weights it is lookup. Those given are of a network with one hidden layer of tanh.
"""

import sys

import numpy as np

BATCH = 1000  # Faster than all at once, as it stays in cache.


def flat(array: np.ndarray) -> np.ndarray:
    return array.reshape(len(array), -1).astype(np.float32, copy=False)


def look_up(cues: np.ndarray) -> np.ndarray:
    return b[(cues @ stored[1].T).argmax(axis=1)]


def settle(far: np.ndarray) -> np.ndarray:
    """Drops each cue once a pass changes nothing, or it reaches a stored pattern."""
    near = np.sign(np.tanh(far @ first) @ second)
    out, rows = near.astype(b.dtype), np.arange(len(far))
    for half in range(1, 200):
        overlaps = near @ stored[1 - half % 2].T
        done = overlaps.max(axis=1) == near.shape[1]
        out[rows[done]] = b.reshape(len(b), -1)[overlaps[done].argmax(axis=1)]
        rows, near, far = rows[~done], near[~done], far[~done]
        if len(rows) == 0:
            break
        into, out_of = (second.T, first.T) if half % 2 else (first, second)
        new = np.sign(np.tanh(near @ into) @ out_of)
        moving = (new != far).any(axis=1)
        rows, near, far = rows[moving], new[moving], near[moving]
        if half % 2 == 0:
            out[rows] = near
    return out


cues_path, out_path, a_path, b_path, *weights = sys.argv[1:]
cues, b = np.load(cues_path, mmap_mode="r"), np.load(b_path)
stored = [flat(b), flat(np.load(a_path))]
if weights:
    first, second = (np.load(weights[0])[f"weights.{layer}"] for layer in (0, 1))
recall = settle if weights else look_up
answers = [recall(flat(cues[start : start + BATCH])) for start in range(0, len(cues), BATCH)]
np.save(out_path, np.concatenate(answers))
