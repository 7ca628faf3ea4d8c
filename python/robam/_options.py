"""The library's tables of methods and attacks, and options on their way to and from it."""

import enum
import inspect
import os
import textwrap
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, TypeAlias, TypeVar

import numpy as np

from robam import _core
from robam._arrays import as_array, as_matrix

# Called now and then with the stage, the steps done and the most steps that the stage can take.
Progress: TypeAlias = Callable[[str, float, float], object]
RandomState: TypeAlias = int | np.integer[Any] | np.random.RandomState | np.random.Generator | None
_Function = TypeVar("_Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Option:
    """An option of a method or an attack."""

    type: str
    """flag, integer, real, integers, reals, text, table or model."""
    help: str
    default: Any
    """None if `help` says what leaving the option out does."""
    choices: tuple[str, ...]


@dataclass(frozen=True)
class Method:
    """A way to train a memory. Its options are keywords of `BAM`."""

    kind: str
    """matrix, deep or exponential."""
    help: str
    options: dict[str, Option]


@dataclass(frozen=True)
class Attack:
    """A kind of damage. A spec names it with its options, as in ``"pgd:eps=0.8,steps=20"``."""

    help: str
    options: dict[str, Option]


class Unrecorded(enum.Enum):
    """Stands for a table or a model that training was given, which a model file does not keep."""

    VALUE = "given"


def keyword(name: str) -> str:
    return name.replace("-", "_")


def value_of(text: str, option_type: str) -> Any:
    """Reads a setting that the library has recorded."""
    if option_type in ("table", "model"):
        return Unrecorded.VALUE
    if option_type == "flag":
        return text == "true"
    if option_type == "text":
        return text
    numbers = tuple(map(int if option_type.startswith("integer") else float, text.split(",")))
    return numbers if option_type.endswith("s") else numbers[0]


def _option(kind: str, help_text: str, default: str, choices: list[str]) -> Option:
    return Option(kind, help_text, value_of(default, kind) if default else None, tuple(choices))


def _by_keyword(specs: list[tuple[str, str, str, str, list[str]]]) -> dict[str, Option]:
    return {keyword(spec[0]): _option(*spec[1:]) for spec in specs}


def methods() -> dict[str, Method]:
    """The training methods, by name."""
    return {
        name: Method(kind, help_text, _by_keyword(specs))
        for name, kind, help_text, specs in _core.methods()
    }


def attacks() -> dict[str, Attack]:
    """The attacks, by name."""
    return {
        name: Attack(help_text, {spec[0]: _option(*spec[1:]) for spec in specs})
        for name, help_text, specs in _core.attacks()
    }


RECALL_OPTIONS = _by_keyword(_core.options_of_recall())
EVALUATE_OPTIONS = _by_keyword(_core.options_of_evaluate())
COMPARE_OPTIONS = _by_keyword(_core.options_of_compare())
METHODS = methods()
# Methods that share an option's name give it the same type.
METHOD_OPTION_TYPES = {
    name: option.type for method in METHODS.values() for name, option in method.options.items()
}


def has_weights(method: object) -> bool:
    """Such a method needs bits. A rule of the user's own is one."""
    known = METHODS.get(str(method))
    return known is None or known.kind != "exponential"


def _text(value: Any, name: str) -> str:
    if isinstance(value, str | os.PathLike):
        return str(os.fspath(value))
    if value is None:  # One side of a pair of values.
        return ""
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, Integral):
        return str(value)
    if isinstance(value, Real):
        return repr(float(value)).removesuffix(".0")
    items = value if isinstance(value, list | tuple) else as_array(value, name).ravel().tolist()
    return ",".join(_text(item, name) for item in items)


def _setting(name: str, value: Any) -> Any:
    if value is Unrecorded.VALUE:
        raise ValueError(
            f"the model was trained with {name}, which its file does not keep. Set it again, or to "
            "None"
        )
    is_path = isinstance(value, str | os.PathLike)
    if METHOD_OPTION_TYPES.get(name) == "table":
        return _core.read_table(value) if is_path else as_matrix(value, name)[0]
    if METHOD_OPTION_TYPES.get(name) == "model":
        model = _core.load(value) if is_path else getattr(value, "_model", value)
        if not isinstance(model, _core.Model):
            raise ValueError(f"{name} is {value!r}, but must be a fitted BAM or a model file")
        return model
    return _text(value, name)


def settings_of(options: Mapping[str, Any]) -> dict[str, Any]:
    """Keywords as the library's settings. None leaves one out; the library checks the rest."""
    return {
        name.replace("_", "-"): _setting(keyword(name), value)
        for name, value in options.items()
        if value is not None
    }


def whole_number(value: Any, name: str, least: int = 0, bits: int = 63) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise ValueError(f"{name} is {value!r}, but must be a whole number")
    if not least <= int(value) < 2**bits:
        raise ValueError(f"{name} is {value}, but must be at least {least} and below 2^{bits}")
    return int(value)


def seed_of(random_state: RandomState) -> int:
    """As in scikit-learn, None draws from NumPy's global state."""
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    if random_state is None:
        return int(np.random.randint(2**31))  # noqa: NPY002
    return whole_number(random_state, "random_state", bits=64)


def split_options(
    given: Mapping[str, Any], known: Container[str]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those that are `known`, and the rest."""
    own = {name: value for name, value in given.items() if name in known}
    return own, {name: value for name, value in given.items() if name not in own}


def describe(options: Mapping[str, Option]) -> list[str]:
    """Indented lines for a docstring."""
    lines = []
    for key, option in options.items():
        default = "" if option.default is None else f" [{option.default}]"
        text = f"{key}: {option.help}{default}"
        lines += textwrap.wrap(text, 92, initial_indent=4 * " ", subsequent_indent=8 * " ")
    return lines


def takes(options: Mapping[str, Option]) -> Callable[[_Function], _Function]:
    """Lists `options` in the docstring of a function that takes them as keywords."""

    def document(function: _Function) -> _Function:
        heading = ["", "Notes", "-----", "The options, with their defaults::", ""]
        function.__doc__ = "\n".join([inspect.getdoc(function) or "", *heading, *describe(options)])
        return function

    return document
