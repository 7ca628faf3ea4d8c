"""Turns whatever holds numbers into what the library reads."""

import io
import os
from collections.abc import Iterable, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Image(Protocol):
    """An image of Pillow's, which robam does not need."""

    def getbands(self) -> tuple[str, ...]: ...


Path: TypeAlias = str | os.PathLike[str]
# An array, pictures of any sizes, or anything that the command takes: a file, a folder, bit strings
# or a built-in name.
Source: TypeAlias = ArrayLike | Image | Sequence[Image | ArrayLike] | Path
# The types that need no conversion, with their codes, which NumPy is slow to spell.
_NUMBERS: dict[np.dtype[Any], str] = {np.dtype(c): np.dtype(c).str for c in "?bBhHiIlLefd"}


def as_array(given: Any, name: str) -> NDArray[Any]:
    """An array of numbers or of text, with NaN for what is masked or missing."""
    try:
        plain = _unwrapped(given)
        array = np.asarray(plain)
        if array.dtype.kind == "U" and isinstance(plain, list | tuple):
            array = np.array(plain, dtype=object)  # NumPy has turned any number or NaN into text.
        if array.dtype.kind in "OT":
            array = _from_objects(array)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} is not an array of numbers or labels: {error}") from error
    if array.dtype.kind not in "biufSU":
        raise ValueError(f"{name} is of type {array.dtype}. Give real numbers or labels")
    return array


def _unwrapped(given: Any) -> Any:
    """Converts, at any depth of lists, what NumPy would refuse or would strip of its mask."""
    if type(given) is np.ndarray:
        return given
    if isinstance(given, list | tuple):
        if all(issubclass(kind, int | float | str | np.generic) for kind in set(map(type, given))):
            return given
        return [_unwrapped(item) for item in given]
    if isinstance(given, np.ma.MaskedArray) and np.ma.is_masked(given):
        return np.where(np.ma.getmaskarray(given), np.nan, np.ma.getdata(given))
    if hasattr(given, "to_dense") and hasattr(given, "detach"):  # A tensor of PyTorch.
        given = given.detach().cpu().to_dense()
        is_narrow = given.is_floating_point() and given.element_size() < 4  # Such as bfloat16.
        return (given.float() if is_narrow else given).numpy(force=True)
    return given.toarray() if hasattr(given, "toarray") else given  # A sparse matrix.


def _from_objects(array: NDArray[Any]) -> NDArray[Any]:
    values = array.ravel().tolist()
    if all(isinstance(value, str) for value in values):
        return np.array(values, dtype=str).reshape(array.shape)
    if any(isinstance(value, str) for value in values):
        raise ValueError("it mixes text with numbers or missing values")
    # pandas' NA has no value as a float, and naming it would need pandas.
    numbers = [np.nan if v is None or type(v).__name__ == "NAType" else v for v in values]
    stacked = np.array(_unwrapped(numbers))
    return stacked.reshape(array.shape + stacked.shape[1:])


def label_texts(labels: Any, *, of_side_b: bool = False) -> list[str]:
    """One label, or several, as text. As side B, True and 1.0 are both the label 1."""
    if hasattr(labels, "tolist"):  # Arrays, tensors and series, and their elements.
        labels = labels.tolist()
    if isinstance(labels, bytes):
        return [labels.decode()]
    if isinstance(labels, Iterable) and not isinstance(labels, str):
        return [_label_text(label, of_side_b) for label in labels]
    return [_label_text(labels, of_side_b)]


def _label_text(label: Any, of_side_b: bool) -> str:
    if hasattr(label, "tolist"):
        label = label.tolist()
    if of_side_b and (isinstance(label, bool) or isinstance(label, float) and label.is_integer()):
        return str(int(label))
    return label.decode() if isinstance(label, bytes) else str(label)


def as_matrix(given: Any, name: str) -> tuple[NDArray[np.float64], bool]:
    """A matrix of plain numbers, and whether it was given with fewer than two axes."""
    array = as_array(given, name)
    if array.ndim > 2 or array.dtype.kind in "SU":
        raise ValueError(
            f"{name} holds {array.dtype} in the shape {array.shape}. Give a matrix of numbers"
        )
    return np.ascontiguousarray(np.atleast_2d(array), dtype=np.float64), array.ndim < 2


def pictures_in(given: Any) -> list[Any] | None:
    """The items, if they are images of Pillow's or arrays that differ in height or width."""
    if hasattr(given, "getbands"):
        return [given]
    holds_objects = isinstance(given, np.ndarray) and given.dtype == object and given.ndim == 1
    if not (holds_objects or isinstance(given, list | tuple)) or len(given) == 0:
        return None
    if not hasattr(given[0], "getbands") and getattr(given[0], "ndim", 0) < 2:
        return None
    shapes = {getattr(item, "shape", None) for item in given}
    return list(given) if len(shapes) > 1 or None in shapes else None


def _picture_source(picture: Any, name: str) -> tuple[bytes, Any]:
    """An image goes by way of a file, so that it is read just as its file would be."""
    if not hasattr(picture, "getbands"):
        return as_source(as_array(picture, name)[np.newaxis], name)
    file = io.BytesIO()
    exif = picture.getexif()
    if picture.mode in ("L", "RGB") and not exif and "transparency" not in picture.info:
        picture.save(file, "PPM")  # The quickest.
    elif picture.mode in ("I", "F"):
        raise ValueError(f"{name} has the mode {picture.mode}. Convert it to L, or to an array")
    else:
        has_png = picture.mode in ("1", "L", "LA", "P", "RGB", "RGBA", "I;16", "I;16B")
        (picture if has_png else picture.convert("RGBA")).save(file, "PNG", exif=exif)
    return name.encode(), file.getvalue()


def as_source(given: Source, name: str) -> tuple[bytes, Any]:
    """A file's name; an array with its type and headings; or a list of single pictures."""
    if type(given) is np.ndarray and given.ndim > 0 and (code := _NUMBERS.get(given.dtype)):
        return name.encode(), (given, code, [])
    if isinstance(given, str | os.PathLike):
        return os.fsencode(given), None
    if pictures := pictures_in(given):
        return name.encode(), [_picture_source(p, f"{name}[{k}]") for k, p in enumerate(pictures)]
    array = _rows_of_bytes(given, name)
    if array is None:
        array = np.atleast_1d(as_array(given, name))
    return name.encode(), (array, array.dtype.str, _headings(given))


def _headings(given: Any) -> list[str]:
    """Of a data frame or of one of its rows, unless they only count the columns."""
    keys = (
        given.index
        if type(given).__name__ == "Series" and hasattr(given, "iloc")
        else getattr(given, "columns", [])
    )
    headings = [str(key) for key in keys]
    counting = any(headings == [str(k + first) for k in range(len(headings))] for first in (0, 1))
    return [] if counting or len(headings) < 2 else headings


def _rows_of_bytes(given: Any, name: str) -> NDArray[Any] | None:
    """As plain bytes of one length. NumPy would take them for text, and drop zeros at the end."""
    if isinstance(given, bytes | bytearray):
        given = [given]
    elif getattr(given, "dtype", None) == np.dtype(object):
        given = list(given)
    if not isinstance(given, list | tuple) or not all(
        isinstance(x, bytes | bytearray) for x in given
    ):
        return None
    lengths = set(map(len, given))
    if len(lengths) > 1 and name == "A":
        raise ValueError(
            f"A holds strings of {min(lengths)} to {max(lengths)} bytes. Make them one length"
        )
    if len(lengths) != 1 or 0 in lengths:  # Labels.
        return np.array(given, dtype=bytes)
    return np.frombuffer(b"".join(given), dtype=f"V{lengths.pop()}")
