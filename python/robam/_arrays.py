"""Turns whatever holds numbers into what the library reads."""

import io
import os
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Path: TypeAlias = str | os.PathLike[str]
# An array, or anything that the command takes: a file, a folder, bit strings or a built-in name.
Source: TypeAlias = ArrayLike | Path


def as_array(given: Any, name: str) -> NDArray[Any]:
    """An array of numbers or of text, with NaN for what is masked or missing."""
    if hasattr(given, "detach"):  # A tensor, which may need gradients or be of bfloat16.
        given = given.detach().cpu()
        if given.is_floating_point() and given.element_size() < 4:
            given = given.float()
    elif hasattr(given, "toarray"):  # A sparse matrix.
        given = given.toarray()
    elif isinstance(given, list | tuple) and given and hasattr(given[0], "detach"):
        given = [as_array(row, name) for row in given]
    if isinstance(given, np.ma.MaskedArray) and np.ma.is_masked(given):
        given = np.ma.filled(given.astype(float), np.nan)
    try:
        array = np.asarray(given)
        if array.dtype.kind in "OT":
            array = _from_objects(array)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} is not an array of numbers or labels: {error}") from error
    if array.dtype.kind not in "biufSU":
        raise ValueError(f"{name} is of type {array.dtype}. Give real numbers or labels")
    return array


def _from_objects(array: NDArray[Any]) -> NDArray[Any]:
    values = array.ravel().tolist()
    if all(isinstance(value, str) for value in values):
        return np.array(values, dtype=str).reshape(array.shape)
    if any(isinstance(value, str) for value in values):
        raise ValueError("it mixes text with numbers or missing values")
    # pandas' NA has no value as a float, and naming it would need pandas.
    numbers = [np.nan if v is None or type(v).__name__ == "NAType" else v for v in values]
    stacked = np.array(numbers)
    return stacked.reshape(array.shape + stacked.shape[1:])


def as_matrix(given: Any, name: str) -> tuple[NDArray[np.float64], bool]:
    """A matrix of plain numbers, and whether it was given with fewer than two axes."""
    array = as_array(given, name)
    if array.ndim > 2 or array.dtype.kind in "SU":
        raise ValueError(
            f"{name} holds {array.dtype} in the shape {array.shape}. Give a matrix of numbers"
        )
    return np.ascontiguousarray(np.atleast_2d(array), dtype=np.float64), array.ndim < 2


def as_source(given: Source, name: str) -> tuple[bytes, bytes | None]:
    """An array goes as an .npy file in memory, so it is read just as the command would read it."""
    if isinstance(given, str | os.PathLike):
        return os.fsencode(given), None
    file = io.BytesIO()
    np.save(file, np.atleast_1d(as_array(given, name)), allow_pickle=False)
    return name.encode(), file.getvalue()
