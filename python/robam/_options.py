"""The library's tables of methods and attacks, and options on their way to and from it."""

import enum
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np

from robam import _core
from robam._arrays import as_array, as_matrix

# Called now and then with the stage, the steps done and the most steps that the stage can take.
Progress: TypeAlias = Callable[[str, float, float], object]
RandomState: TypeAlias = int | np.integer[Any] | np.random.RandomState | np.random.Generator | None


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


def methods() -> dict[str, Method]:
    """The training methods, by name."""
    return {
        name: Method(kind, help_text, {keyword(spec[0]): _option(*spec[1:]) for spec in specs})
        for name, kind, help_text, specs in _core.methods()
    }


def attacks() -> dict[str, Attack]:
    """The attacks, by name."""
    return {
        name: Attack(help_text, {spec[0]: _option(*spec[1:]) for spec in specs})
        for name, help_text, specs in _core.attacks()
    }


# Methods that share an option's name give it the same type.
METHOD_OPTION_TYPES = {
    name: option.type for method in methods().values() for name, option in method.options.items()
}


def _text(value: Any, name: str) -> str:
    if isinstance(value, str):
        return value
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


def recall_settings(
    rounds: int | None,
    tie: str | None,
    max_distance: float | None,
    max_shift: int | None,
    plain: bool,
) -> dict[str, Any]:
    limits = {"rounds": rounds, "max_distance": max_distance, "max_shift": max_shift}
    return settings_of({**limits, "tie": tie, "plain": bool(plain)})


def scoring_of(
    specs: str | Iterable[str] | None, trials: int, sign_first: bool, recall: dict[str, Any]
) -> tuple[list[str], int, bool, dict[str, Any]]:
    listed = [specs] if isinstance(specs, str) else [] if specs is None else list(map(str, specs))
    return listed, whole_number(trials, "trials", least=1, bits=31), bool(sign_first), recall
