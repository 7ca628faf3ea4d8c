"""Reads a set of scans that differ in size."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import robam


def pictures_in(path: Path) -> tuple[list[NDArray[np.uint8]], dict[str, NDArray[Any]]]:
    """Grey pictures with dark ink, and the file's other arrays."""
    keys = dict(np.load(path))
    pieces = np.split(keys["pixels"], np.cumsum(keys["shapes"].prod(axis=1))[:-1])
    return [piece.reshape(shape) for piece, shape in zip(pieces, keys["shapes"], strict=True)], keys


def scans_in(path: Path, size: tuple[int, int]) -> tuple[NDArray[np.int8], dict[str, NDArray[Any]]]:
    """The same, as `--size` makes them."""
    pictures, keys = pictures_in(path)
    images = [Image.fromarray(picture) for picture in pictures]
    return robam.read_pairs(images, size="x".join(map(str, size))).a.copy(), keys
