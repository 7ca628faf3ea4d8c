"""scikit-learn's conventions for parameters, kept without needing it."""

import copy
import inspect
from collections.abc import Callable
from typing import Any, Self, TypeAlias

import numpy as np

from robam import _core
from robam._options import METHOD_OPTION_TYPES, METHODS, RandomState, describe, keyword, value_of

# From the two sides, as float64 matrices of -1 and +1 with one pair a row, to weights.
Rule: TypeAlias = Callable[..., Any]

READING_PARAMETERS = ("coding", "threshold", "levels", "distance")
_DEFAULTS: dict[str, Any] = {"method": "exponential", "random_state": 0} | dict.fromkeys(
    (*READING_PARAMETERS, *METHOD_OPTION_TYPES)
)


def rule_parameters(method: Any) -> list[str]:
    """The options of a rule of the user's own: what it takes by name after A and B."""
    if not callable(method):
        return []
    after_sides = list(inspect.signature(method).parameters.values())[2:]
    by_name = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
    return [p.name for p in after_sides if p.kind in by_name and p.name != "seed"]


class NotFittedError(ValueError, AttributeError):
    """A BAM was used before `fit`, where scikit-learn is not installed."""


def not_fitted_error() -> type[ValueError]:
    """What `robam.NotFittedError` is. It is found on need, as scikit-learn is slow to import."""
    try:
        from sklearn import exceptions
    except ImportError:
        return NotFittedError
    theirs: type[ValueError] = exceptions.NotFittedError
    return theirs


class Estimator:
    """Keeps a BAM's parameters as they were given. They are checked by `fit`."""

    _score_request: bool | str | None = None

    def __init__(
        self,
        method: str | Rule = "exponential",
        *,
        random_state: RandomState = 0,
        coding: str | tuple[str | None, str | None] | None = None,
        threshold: float | tuple[float | None, float | None] | None = None,
        levels: int | tuple[int | None, int | None] | None = None,
        distance: str | tuple[str | None, str | None] | None = None,
        **options: Any,
    ) -> None:
        self.method = method
        self.random_state = random_state
        self.coding = coding
        self.threshold = threshold
        self.levels = levels
        self.distance = distance
        names = [*METHOD_OPTION_TYPES, *self._own_parameters(method)]
        for name in options.keys() - set(names):
            raise TypeError(_unknown_parameter(name))
        for name in names:
            setattr(self, name, options.get(name))

    def get_params(self, deep: bool = True) -> dict[str, Any]:  # noqa: ARG002
        """Every parameter. An option that is None takes its method's default."""
        names = [*_DEFAULTS, *self._own_parameters(self.method)]
        return {name: getattr(self, name, None) for name in names}

    def set_params(self, **params: Any) -> Self:
        """Change parameters for the next `fit`."""
        own = self._own_parameters(params.get("method", self.method))
        for name in params.keys() - {*_DEFAULTS, *own}:
            raise ValueError(_unknown_parameter(name))
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        changed = [
            f"{name}={_short_repr(value)}"
            for name, value in self.get_params().items()
            if repr(value) != repr(_DEFAULTS.get(name))
        ]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_clone__(self) -> Self:
        # The default would also clone `start_from`, and so lose its weights.
        clone = type(self)(**copy.deepcopy(self.get_params()))
        if self._score_request is not None:
            clone._score_request = self._score_request
        return clone

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """Say whether scikit-learn's metadata routing gives `score` weights, and by what name."""
        self._score_request = sample_weight
        return self

    def get_metadata_routing(self) -> Any:
        """What scikit-learn may route to this estimator."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=self._score_request)
        return request

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False, multi_output=True),
            input_tags=InputTags(three_d_array=True, sparse=True),
        )

    def _method_options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in METHOD_OPTION_TYPES}

    @classmethod
    def _own_parameters(cls, method: Any) -> list[str]:
        """Those that a rule adds to the usual ones."""
        return [n for n in rule_parameters(method) if n not in _DEFAULTS and not hasattr(cls, n)]

    def _rule_options(self) -> dict[str, Any]:
        names = [*METHOD_OPTION_TYPES, *self._own_parameters(self.method)]
        return {name: value for name in names if (value := getattr(self, name, None)) is not None}

    def _reading_options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in READING_PARAMETERS}

    def _take_parameters(self, model: _core.Model, given: dict[str, Any]) -> None:
        """Makes the parameters those of the model, so that a clone is trained alike."""
        if model.method not in METHODS:
            return
        specs = METHODS[model.method].options
        tables = self._method_options() | given
        self.set_params(method=model.method, **dict.fromkeys(METHOD_OPTION_TYPES))
        for flag, text in model.options.items():
            name = keyword(flag)
            if name not in specs:  # Of another release.
                continue
            value = value_of(text, specs[name].type)
            if specs[name].type in ("table", "model") and tables[name] is not None:
                setattr(self, name, tables[name])
            elif value != specs[name].default:
                setattr(self, name, value)


def _unknown_parameter(name: str) -> str:
    return f"BAM has no parameter '{name}'. It takes {', '.join(_DEFAULTS)}"


def _short_repr(value: Any) -> str:
    if isinstance(value, np.ndarray) and value.size > 12:
        return f"<array of shape {value.shape}>"
    return repr(value)


def describe_methods() -> str:
    """The part of BAM's docstring that comes from the library's table."""
    lines = []
    for name, method in METHODS.items():
        lines += [f"{name}: {method.help}", *describe(method.options)]
    return "\n".join(lines)


# Notebooks complete keywords from the signature, so it lists every method's options.
_declared = list(inspect.signature(Estimator.__init__).parameters.values())[:-1]
Estimator.__init__.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
    _declared
    + [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None)
        for name in METHOD_OPTION_TYPES
    ]
)
