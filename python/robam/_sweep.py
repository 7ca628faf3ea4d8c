"""One option of a method or an attack, taken through several values."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from robam._options import settings_of


@dataclass(frozen=True)
class Sweep:
    """What `sweep` returns."""

    subject: Any
    option: str
    values: tuple[Any, ...]

    def texts(self) -> list[str]:
        return [value_text(value, f"#{place}") for place, value in enumerate(self.values)]

    @property
    def key(self) -> str:
        """The option's name in a spec. A function of the user's own keeps its spelling."""
        own = callable(getattr(self.subject, "method", self.subject))
        return self.option if own else self.option.replace("_", "-")


def sweep(subject: Any, /, **option: Iterable[Any]) -> Sweep:
    """Stands for a method or an attack at each value of one option, which the report then plots.

    `subject` is a spec, a `BAM`, or a rule or attack of your own.

    Examples
    --------
    >>> from robam import compare
    >>> rows = compare("shen-cruz", methods=sweep("perceptron", epochs=[1, 9]), attacks="clean")
    >>> sorted({row["setting"] for row in rows})
    ['epochs=1', 'epochs=9']
    """
    if len(option) != 1:
        raise TypeError("sweep takes one option with its values, as in hidden=[64, 128]")
    ((name, values),) = option.items()
    listed = tuple(values) if isinstance(values, Iterable) and not isinstance(values, str) else ()
    if not listed:
        raise ValueError(f"{name} is {values!r}, but must be a list of the values to try")
    return Sweep(subject, name, listed)


def function_name(function: Callable[..., Any]) -> str:
    return str(getattr(getattr(function, "func", function), "__name__", type(function).__name__))


def value_text(value: Any, otherwise: str = "given") -> str:
    """An option's value as a spec has it; `otherwise` for one such as a matrix."""
    items = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(item, str | Real | np.bool_) for item in items):
        return otherwise
    return str(settings_of({"value": value})["value"])
