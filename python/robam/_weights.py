"""Weights that come from outside the library."""

import inspect
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from robam import _core
from robam._arrays import as_array, as_matrix
from robam._estimator import Rule
from robam._options import settings_of
from robam._pairs import Pairs


def import_weights(
    weights: Any, pairs: Pairs, options: Mapping[str, Any], seed: int = 0
) -> _core.Model:
    """`weights` is a matrix or a file, or a list or mapping of them.

    A mapping may also name the activation.
    """
    if isinstance(weights, Mapping):
        named = {str(name): value for name, value in weights.items()}
        if isinstance(named.get("activation"), str):
            activation = named.pop("activation")
            if options.get("activation") not in (None, activation):
                raise ValueError(f"the weights name the activation {activation}. Give it only once")
            options = {**options, "activation": activation}
    elif isinstance(weights, list | tuple) and weights and _is_layer(weights[0]):
        named = {f"weights.{k}": value for k, value in enumerate(weights)}
    else:
        named = {"weights": weights}
    files = [value for value in named.values() if isinstance(value, str | os.PathLike)]
    if files and (len(files) < len(named) or isinstance(weights, Mapping)):
        raise ValueError("give the weights as arrays or as a list of files, not as a mix")
    arrays = [] if files else [(name, *as_matrix(value, name)) for name, value in named.items()]
    return _core.import_weights(pairs._pairs, arrays, files, settings_of(options), seed)


def _is_layer(item: Any) -> bool:
    """A nested list is one matrix if its items are rows."""
    return isinstance(item, str | os.PathLike) or as_array(item, "weights").ndim >= 2


def apply_rule(rule: Rule, pairs: Pairs, seed: int) -> _core.Model:
    a, b = (pairs._pairs.bits(side).astype(np.float64) for side in "ab")
    takes_seed = "seed" in inspect.signature(rule).parameters
    weights = rule(a, b, seed=seed) if takes_seed else rule(a, b)
    if weights is None:
        raise ValueError(f"the rule {rule_name(rule)} returned None. Return its weights")
    # The reading is fixed: a rule is not to be credited with one that happens to store more.
    return import_weights(weights, pairs, {"layout": "a-rows", "matrices": "layers"}, seed)


def refuse_options(settings: Mapping[str, Any]) -> None:
    if settings:
        raise ValueError(f"a rule of your own takes no options. Leave out {', '.join(settings)}")


def rule_name(rule: Rule) -> str:
    return str(getattr(getattr(rule, "func", rule), "__name__", type(rule).__name__))
