"""Damage to pictures, made with NumPy and not by robam's own attacks."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Pictures = NDArray[np.floating[Any]]  # count x rows x columns, with ink 1 and paper 0.
RANDOM = np.random.default_rng(1)


def moved(ink: Pictures, down: int, right: int) -> Pictures:
    rows, columns = ink.shape[-2:]
    padded = np.pad(ink, [(0, 0)] * (ink.ndim - 2) + [(4, 4), (4, 4)])
    return padded[..., 4 - down : 4 - down + rows, 4 - right : 4 - right + columns]


def shifted(ink: Pictures) -> Pictures:
    return np.array([moved(picture, *RANDOM.integers(-3, 4, 2)) for picture in ink])


def flipped(ink: Pictures, share: float) -> Pictures:
    ranks = RANDOM.random((len(ink), ink[0].size)).argsort(axis=1).reshape(ink.shape)
    return np.where(ranks < round(share * ink[0].size), 1 - ink, ink)


def resampled(
    picture: Pictures, degrees: float = 0, scale: float = 1, jitter: float = 0
) -> Pictures:
    """Turned and scaled about the centre and moved at random, with linear interpolation."""
    size = np.array(picture.shape)[:, None, None]
    row, column = (np.indices(picture.shape) - (size - 1) / 2) / scale
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    source = np.array([cos * row - sin * column, sin * row + cos * column]) + (size - 1) / 2
    source = np.clip(source + RANDOM.uniform(-jitter, jitter, (2, 1, 1)) + 1, 0, size + 1)
    (top, left), (y, x) = source.astype(int), source % 1
    padded = np.pad(picture, (1, 2))
    upper = (1 - x) * padded[top, left] + x * padded[top, left + 1]
    lower = (1 - x) * padded[top + 1, left] + x * padded[top + 1, left + 1]
    return np.asarray((1 - y) * upper + y * lower)


def warped(ink: Pictures, degrees: float = 0, growth: float = 0) -> Pictures:
    """Half of the pictures each way."""
    ways = RANDOM.choice([-1, 1], len(ink))
    grey = [resampled(p, way * degrees, 1 + way * growth) for p, way in zip(ink, ways, strict=True)]
    return (np.array(grey) > 0.5) * 1.0


def scanned(ink: Pictures) -> Pictures:
    """Moved by up to 2 pixels, blurred with sigma 0.7, given noise of sigma 0.1, and cut at 0.5."""
    grey = np.array([resampled(picture, jitter=2) for picture in ink])
    weights = np.exp(-(np.arange(-2, 3) ** 2) / (2 * 0.7**2))
    for down, right in ((1, 0), (0, 1)):
        copies = [moved(grey, down * step, right * step) for step in range(-2, 3)]
        grey = np.average(copies, axis=0, weights=weights)
    return (grey + RANDOM.normal(0, 0.1, grey.shape) > 0.5) * 1.0


def lower_half(ink: Pictures, value: float) -> Pictures:
    return np.where(np.arange(ink.shape[1])[:, None] < ink.shape[1] // 2, ink, value)


def corners(ink: Pictures) -> Pictures:
    return np.array([moved(ink, down, right) for down in (0, 1) for right in (0, 1)])


DAMAGE: dict[str, Callable[[Pictures], Pictures]] = {
    "30% flipped": lambda ink: flipped(ink, 0.3),
    "noise 1.5": lambda ink: ink + RANDOM.normal(0, 0.75, ink.shape),
    "half unknown": lambda ink: lower_half(ink, 0.5),
    "bolder": lambda ink: corners(ink).max(axis=0),
    "any shift up to 3": shifted,
    "the same, 10% flipped": lambda ink: flipped(shifted(ink), 0.1),
    "scanned": scanned,
    "turned by 5 degrees": lambda ink: warped(ink, degrees=5),
    "scaled by 5%": lambda ink: warped(ink, growth=0.05),
    "turned by 10 degrees": lambda ink: warped(ink, degrees=10),
    "scaled by 15%": lambda ink: warped(ink, growth=0.15),
    "lower half blank": lambda ink: lower_half(ink, 0),
    "thinner": lambda ink: corners(ink).min(axis=0),
}
