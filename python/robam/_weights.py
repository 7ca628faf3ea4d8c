"""Weights that come from outside the library."""

import inspect
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from robam import _core
from robam._arrays import as_array, as_matrix
from robam._estimator import Rule, rule_parameters
from robam._options import settings_of
from robam._pairs import Pairs
from robam._sweep import function_name, value_text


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


def check_rule_options(rule: Rule, options: Mapping[str, Any]) -> None:
    own, parameters = rule_parameters(rule), inspect.signature(rule).parameters.values()
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return
    if unknown := [name for name in options if name not in own]:
        takes = f"the options {', '.join(own)}" if own else "no options"
        name = function_name(rule)
        raise ValueError(f"the rule {name} takes {takes}. Leave out {', '.join(unknown)}")


def apply_rule(rule: Rule, pairs: Pairs, seed: int, options: Mapping[str, Any]) -> _core.Model:
    check_rule_options(rule, options)
    a, b = (pairs._pairs.bits(side).astype(np.float64) for side in "ab")
    seeded = {"seed": seed} if "seed" in inspect.signature(rule).parameters else {}
    weights, history = rule(a, b, **seeded, **options), {}
    if isinstance(weights, tuple) and len(weights) == 2 and isinstance(weights[1], Mapping):
        weights, history = weights[0], {str(k): _curve(k, v) for k, v in weights[1].items()}
    if weights is None:
        raise ValueError(f"the rule {function_name(rule)} returned None. Return its weights")
    # The reading is fixed: a rule is not to be credited with one that happens to store more.
    model = import_weights(weights, pairs, {"layout": "a-rows", "matrices": "layers"}, seed)
    return _core.with_training(model, {k: value_text(v) for k, v in options.items()}, history)


def _curve(name: Any, values: Any) -> list[float]:
    curve = as_array(values, f"the history of {name}")
    if curve.ndim != 1 or curve.dtype.kind in "SU" or not np.isfinite(curve).all():
        raise ValueError(f"the history of {name} must be one finite number for each step")
    return list(map(float, curve))
