"""Memories of the user's own: functions from cues to answers."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robam import _core
from robam._arrays import as_array
from robam._pairs import Pairs
from robam._sweep import function_name


def answers_cues(function: Callable[..., Any]) -> bool:
    """A rule takes two sides. This takes one argument, or calls its first ``cues``."""
    parameters = inspect.signature(function).parameters.values()
    in_order = [p for p in parameters if p.kind not in (p.KEYWORD_ONLY, p.VAR_KEYWORD)]
    if not in_order or any(p.kind is p.VAR_POSITIONAL for p in in_order):
        return False
    return len(in_order) == 1 or in_order[0].name == "cues"


@dataclass(frozen=True)
class OwnMemory:
    """Calls a user's function as the library expects."""

    function: Callable[..., Any]
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def both_ways(self) -> bool:
        """Whether it can tell which side its cues are for."""
        return bool({"keys", "values", "side"} & inspect.signature(self.function).parameters.keys())

    def __call__(
        self, stored: _core.Pairs, side: str, cues: NDArray[np.float32]
    ) -> NDArray[np.float32]:
        pairs, far = Pairs(stored), "b" if side == "a" else "a"
        wanted = inspect.signature(self.function).parameters
        given: dict[str, Any] = {"side": side} if "side" in wanted else {}
        for name, which in ("keys", side), ("values", far):
            if name in wanted:
                given[name] = pairs._patterns(which).reshape(len(pairs), -1).astype(np.float64)
        answers = self.function(cues.astype(np.float64), **given, **self.options)
        name = f"the answers of {function_name(self.function)}"
        if answers is None:
            raise ValueError(f"{name} are None. Return one for each cue")
        answers = as_array(answers, name)
        if stored.holds_labels(far) and answers.ndim == 1:
            return pairs._cues(None, answers, {})["b"]
        return np.ascontiguousarray(np.atleast_1d(answers), np.float32).reshape(len(answers), -1)
