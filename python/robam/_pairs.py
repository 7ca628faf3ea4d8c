"""Pairs of patterns, read from arrays or files."""

import math
import sys
import warnings
from collections.abc import Iterable, Mapping, Set
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robam import _core, _html
from robam._arrays import Path, Source, as_source, label_texts
from robam._options import Progress, settings_of


class ReadingWarning(UserWarning):
    """The patterns were read, but perhaps not as they were meant."""


class Pairs:
    """Pairs of patterns as a memory holds them. `read_pairs` makes them.

    They are immutable. ``len(pairs)`` counts them, and ``pairs[:10]`` or ``pairs[[0, 3]]`` takes
    some.
    """

    def __init__(self, pairs: _core.Pairs) -> None:
        self._pairs = pairs

    @property
    def a(self) -> NDArray[Any]:
        """Side A as -1 and +1, one pair a row. Cast it before multiplying: int8 overflows.

        Grey levels and text have a last axis for the bits of each pixel or character. Vectors
        are their own values.
        """
        return self._patterns("a")

    @property
    def b(self) -> NDArray[Any]:
        """Side B likewise. For a side of labels, their codes."""
        return self._patterns("b")

    @property
    def labels(self) -> list[str]:
        """What each pair is called: its label, or else its index."""
        return [self._pairs.label(pair) for pair in range(len(self))]

    def __len__(self) -> int:
        return len(self._pairs)

    def __getitem__(self, which: int | slice | ArrayLike) -> "Pairs":
        return Pairs(self._pairs.select(self._indices(which)))

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("pairs have two sides. Take .a or .b")

    def __repr__(self) -> str:
        a, b = (
            f"{'x'.join(map(str, self._pairs.shape(side)))} {self._pairs.cells(side)[0]}s"
            for side in "ab"
        )
        return f"<{len(self)} pairs of {a} and {'labels' if self._pairs.holds_labels('b') else b}>"

    def _repr_html_(self) -> str:
        shown = range(min(len(self), _html.MOST_PICTURES))
        rows = [
            {"": side.upper()} | {str(pair): self._drawn(side, bits[pair]) for pair in shown}
            for side, bits in (("a", self.a), ("b", self.b))
            if not self._pairs.holds_labels(side)
        ]
        rows.append({"": "label"} | {str(pair): self._pairs.label(pair) for pair in shown})
        return _html.table(rows, len(rows), repr(self)[1:-1])

    def _indices(self, which: Any) -> list[int]:
        if not isinstance(which, slice):
            which = np.asarray(sorted(which) if isinstance(which, Set) else which)
            if which.size == 0:
                return []
            if which.dtype == bool and which.ndim == 0:  # NumPy takes True to mean them all.
                raise IndexError("True and False are not positions")
        indices: list[int] = np.ravel(np.arange(len(self))[which]).tolist()
        return indices

    def _called(self, labels: Any) -> list[int]:
        texts = label_texts(labels, of_side_b=self._pairs.holds_labels("b"))
        return _core.pairs_called(self._pairs, texts)

    def _shaped(self, side: str, rows: NDArray[Any]) -> NDArray[Any]:
        bits = rows[0].size // math.prod(shape := self._pairs.shape(side))
        return rows.reshape(len(rows), *shape, *([bits] if bits > 1 else []))

    def _has_cells(self, side: str) -> bool:
        """Whether the side's cues and states are kept as symbols: grey levels, text or vectors."""
        return self._pairs.cells(side)[0] != "bit"

    def _is_real(self, side: str) -> bool:
        return self._pairs.cells(side)[0] == "value"

    def _patterns(self, side: str) -> NDArray[Any]:
        if self._is_real(side):
            return np.asarray(self._pairs.values(side))
        return self._shaped(side, self._pairs.bits(side))

    def _cue_set(self, side: str, cues: ArrayLike) -> _core.CueSet:
        """From flat rows on the scale of `a` and `b`."""
        rows = np.ascontiguousarray(cues, np.float32)
        return _core.CueSet(rows, self._pairs, side) if self._is_real(side) else _core.CueSet(rows)

    def _bits(self, side: str, cues: NDArray[np.float32]) -> NDArray[np.float32]:
        return self._pairs.spell(side, cues) if self._has_cells(side) else cues

    def _drawn(self, side: str, state: NDArray[Any]) -> str:
        """One pattern, cue or state for a notebook, from its bits or its symbols."""
        cell, bits, light_ink = self._pairs.cells(side)
        if self._is_real(side):  # On its own scale.
            state = np.nan_to_num(state / (np.nanmax(np.abs(state), initial=0) or 1))
        if bits == 1:
            return _html.picture(state, light=_html.is_colour(state))
        if state.shape != tuple(self._pairs.shape(side)):
            flat = self._pairs.symbols(side, state.reshape(1, -1).astype(np.float32))
            state = flat.reshape(state.shape[:-1])
        if cell == "character":
            return str(self._decoded(side, state[np.newaxis])[0])
        shades = np.nan_to_num(2 * state / bits - 1)
        return _html.picture(shades, light=light_ink)

    def _as_cues(self, side: str) -> tuple[NDArray[Any], dict[str, Any]]:
        """The side's own patterns, and how to read them."""
        if self._has_cells(side):
            return np.asarray(self._pairs.values(side)), {}
        return self._shaped(side, self._pairs.bits(side)), {"coding": "bipolar"}

    def _cues(
        self,
        a: Source | None,
        b: Source | None,
        reading: Mapping[str, Any],
    ) -> dict[str, NDArray[np.float32]]:
        """Each side's flat cues, as symbols or on the scale of -1..+1."""
        cues, _ = self._cue_sets(a, b, reading)
        return {side: self._pairs.cue_values(side, cues[side]) for side in cues}

    def _cue_sets(
        self,
        a: Source | None,
        b: Source | None,
        reading: Mapping[str, Any],
        answers: str | None = None,
    ) -> tuple[dict[str, _core.CueSet], list[str]]:
        if a is None and b is None:
            raise ValueError("there are no cues. Give a, b or both")
        read = self._pairs.read_cues(
            None if a is None else as_source(a, "A"),
            None if b is None else as_source(b, "B"),
            settings_of(reading),
            answers,
        )
        names = next((names for _, names in read.values() if names), [])
        return {side: cues for side, (cues, _) in read.items()}, names

    def _decoded(self, side: str, bits: NDArray[Any]) -> NDArray[Any]:
        """Recalled states in the terms of the training data."""
        values = np.asarray(self._pairs.decode(side, bits.reshape(len(bits), -1)))
        if self._pairs.dtype(side) != "bytes":
            return values
        rows = [None if np.isnan(row).any() else row.astype(np.uint8).tobytes() for row in values]
        return np.array(rows, dtype=object)


def warn(note: bytes) -> None:
    """For the extension. It points at the first caller outside the package."""
    frame, level = sys._getframe(), 1
    while frame.f_back is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(note.decode(errors="backslashreplace"), ReadingWarning, stacklevel=level)


def read_pairs(
    A: Source,
    B: Source | None = None,
    *,
    labels: Iterable[object] | None = None,
    progress: Progress | None = None,
    **reading: Any,
) -> Pairs:
    """Read pairs from arrays, files or folders, or by a built-in name.

    Parameters
    ----------
    A : array-like, path or str
        One pattern a row, of any shape and type; a list of pictures of any sizes, as arrays or as
        Pillow's images; or anything that ``robam train`` takes, such as
        a folder of pictures, ``"101010,111000"`` or ``"letters"``.
    B : array-like, path or str, optional
        Their partners, or a vector of labels. Without it each pattern is its own partner.
    labels : iterable, optional
        A name for each pair.
    progress : callable, optional
        Called with the stage, the steps done and the most steps there can be.
    **reading
        The command's options for reading, such as ``pairs=50``, ``coding="0..16"``,
        ``coding="packed"``, ``coding="text"``, ``levels=16``, ``threshold=100``, ``size="28x28"``,
        ``ink="light"`` and ``columns=("1-25", "26-28")``. A tuple gives one for each side.

    Examples
    --------
    >>> read_pairs("letters", pairs=3).labels
    ['A', 'B', 'C']
    """
    return given_pairs(A, B, labels, reading, progress=progress)


def given_pairs(
    A: Source | Pairs,
    B: Source | None,
    labels: Iterable[object] | None,
    reading: Mapping[str, Any],
    *,
    joining: Pairs | None = None,
    needs_bits: bool = False,
    progress: Progress | None = None,
) -> Pairs:
    """What every function that takes A and B makes of them."""
    settings = settings_of(reading)
    if isinstance(A, Pairs):
        if B is not None or settings:
            extra = "B" if B is not None else next(iter(settings))
            raise ValueError(f"A is pairs that have been read already, so leave out {extra}")
        pairs = A._pairs
    else:
        pairs = _core.read_pairs(
            as_source(A, "A"),
            None if B is None else as_source(B, "B"),
            settings,
            None if joining is None else joining._pairs,
            needs_bits,
            progress,
        )
    if labels is None:
        return Pairs(pairs)
    if pairs.holds_labels("b"):
        raise ValueError("side B holds the labels already, so leave out labels")
    # For one pair a string is its label, and for more it has a character for each.
    texts = label_texts(list(labels) if isinstance(labels, str) and len(pairs) > 1 else labels)
    if not texts:
        raise ValueError(f"there are 0 labels for {len(pairs)} pairs. Give one each, or None")
    return Pairs(pairs.with_labels([text.encode() for text in texts]))


def builtin_pairs() -> dict[str, str]:
    """The names of the built-in pairs, with what each holds. A name can stand for A and B."""
    return _core.builtin_pairs()


def glyphs(font: Path, text: str, size: str | tuple[int, int], **options: Any) -> NDArray[np.int8]:
    """Draw each character of `text` but white space, as -1 and +1 with ink as +1.

    `size` is the height and width. `options` are those of ``robam glyphs``, such as
    ``place="centre"``.
    """
    height_by_width = size if isinstance(size, str) else "x".join(map(str, size))
    return _core.glyphs(font, text, settings_of(options | {"size": height_by_width}))
