"""Reads a set of scans that differ in size."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import robam


def scans_in(path: Path, size: tuple[int, int]) -> tuple[NDArray[np.int8], dict[str, NDArray[Any]]]:
    """The pictures as `--size` makes them, and the file's other arrays."""
    keys = dict(np.load(path))
    pieces = np.split(keys["pixels"], np.cumsum(keys["shapes"].prod(axis=1))[:-1])
    with tempfile.TemporaryDirectory() as folder:
        for number, (piece, shape) in enumerate(zip(pieces, keys["shapes"], strict=True)):
            Image.fromarray(piece.reshape(shape)).save(Path(folder) / f"{number:06}.png")
        return robam.read_pairs(folder, size="x".join(map(str, size))).a.copy(), keys
