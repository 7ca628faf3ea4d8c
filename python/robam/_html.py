"""Tables and pictures for notebooks. Users' text is always escaped."""

import base64
import html
import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robam import _core

MOST_ROWS = 60
MOST_PICTURES = 24
_PICTURE_SIDE = 64  # In CSS pixels, for patterns that are smaller.
_MOST_SAMPLES = 256  # Along one axis of a picture.


class Markup(str):
    """Text that is HTML already."""

    __slots__ = ()


def is_colour(values: NDArray[Any]) -> bool:
    return values.ndim == 3 and (values.shape[2] in (3, 4) or values.shape[0] == 3)


def picture(values: NDArray[Any], *, light: bool = False) -> Markup:
    """A pattern or cue on the scale of -1..+1: +1 is black unless `light`, and unknown grey."""
    if is_colour(values):
        plane = values[..., :3] if values.shape[2] in (3, 4) else values.transpose(1, 2, 0)
    else:
        plane = values.squeeze() if values.ndim > 2 and values.size > 1 else values
        plane = plane.reshape(-1, plane.shape[-1])
    step = math.ceil(max(plane.shape) / _MOST_SAMPLES)
    plane = np.clip(plane[::step, ::step].astype(np.float32), -1, 1)
    height, width = plane.shape[:2]
    samples = (127.5 * (1 + (plane if light else -plane)) + 0.5).reshape(height, -1)
    png = _core.encode_png(np.ascontiguousarray(samples, dtype=np.uint8), plane.ndim == 3)
    zoom = min(12, max(1, (4 if height == 1 else 1) * _PICTURE_SIDE // max(height, width)))
    return Markup(
        f'<img alt="pattern" src="data:image/png;base64,{base64.b64encode(png).decode()}" '
        f'style="width:{width * zoom}px;height:{max(12, height * zoom)}px;max-width:none;'
        'image-rendering:pixelated;border:1px solid #8888">'
    )


def figure(caption: str, svg: str) -> str:
    """As an image, so that the figure's styles and the notebook's do not mix."""
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    text = html.escape(caption)
    return f'<p>{text}</p><img alt="{text}" src="{source}" style="background:white">'


def cell_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        # Rounding must not turn a few failures into none.
        if value < 1:
            return f"{min(value, 0.9999):.4g}"
        return f"{value:.3f}".rstrip("0").removesuffix(".")
    return str(value)


def _cell(value: Any) -> str:
    return value if isinstance(value, Markup) else html.escape(cell_text(value))


def table(rows: Iterable[Mapping[str, Any]], total: int, caption: str = "") -> str:
    """`rows` are the first of `total`."""
    shown = list(rows)
    columns = [
        key
        for key in dict.fromkeys(key for row in shown for key in row)
        if key not in ("outcomes", "lookup", "parts", "start", "trace")  # Tables of their own.
    ]
    head = "".join(f"<th>{_cell(column)}</th>" for column in columns)
    body = "".join(
        "<tr>" + "".join(f"<td>{_cell(row.get(column))}</td>" for column in columns) + "</tr>"
        for row in shown
    )
    return (
        (f"<p>{_cell(caption)}</p>" if caption else "")
        + f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
        + (f"<p>and {total - len(shown)} more</p>" if total > len(shown) else "")
    )
