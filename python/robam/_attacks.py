"""Attacks on their way to the library: specs, and functions of the user's own."""

import functools
import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from robam import _core
from robam._arrays import as_array
from robam._pairs import Pairs
from robam._sweep import Sweep, function_name

_Given: TypeAlias = str | Callable[..., Any] | Sweep
Attacks: TypeAlias = _Given | Iterable[_Given] | None


@dataclass(frozen=True)
class OwnAttack:
    """Calls a user's function as the library expects."""

    function: Callable[..., Any]

    def __call__(self, model: _core.Model, side: str, seed: int, trial: int) -> NDArray[np.float32]:
        from robam._bam import BAM  # Which imports this module.

        clean = Pairs(model.pairs)._patterns(side).astype(np.float64)
        bam = BAM()
        bam._model = model
        bam._take_parameters(model, {})
        rng = np.random.default_rng([seed, trial, "ab".index(side)])
        offered = {"rng": rng, "bam": bam, "side": side}
        wanted = inspect.signature(self.function).parameters
        shape, name = clean.shape, function_name(self.function)
        cues = self.function(clean, **{key: offered[key] for key in offered if key in wanted})
        if cues is None:
            raise ValueError(f"the attack {name} returned None. Return the damaged cues")
        cues = as_array(cues, f"the cues of the attack {name}")
        if cues.shape not in (shape, (len(clean), clean[0].size)):
            raise ValueError(
                f"the attack {name} returned shape {cues.shape}, but was given {shape}"
            )
        return np.ascontiguousarray(cues, np.float32).reshape(len(clean), -1)


def split_attacks(attacks: Attacks) -> tuple[list[str], list[tuple[str, OwnAttack, str, float]]]:
    """The specs; and each function, with its name, and the curve and strength of any sweep."""
    if attacks is None:
        return [], []
    specs, own = [], []
    listed = (
        attacks if isinstance(attacks, Iterable) and not isinstance(attacks, str) else [attacks]
    )
    for attack in listed:
        if isinstance(attack, Sweep) and isinstance(attack.subject, str):
            specs.append(_core.sweep_attack(attack.subject, attack.key, attack.texts()))
        elif isinstance(attack, Sweep):
            points = _core.sweep_function(function_name(attack.subject), attack.key, attack.texts())
            for value, (name, curve, strength) in zip(attack.values, points, strict=True):
                function = functools.partial(attack.subject, **{attack.option: value})
                own.append((name, OwnAttack(function), curve, strength))
        elif callable(attack):
            own.append((function_name(attack), OwnAttack(attack), "", 0.0))
        else:
            specs.append(str(attack))
    return specs, own
