"""What the arguments of `BAM.add` and `BAM.remove` ask of the library."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from robam import _core
from robam._estimator import Estimator, Rule
from robam._options import METHOD_OPTION_TYPES, RandomState, seed_of, settings_of
from robam._pairs import Pairs
from robam._weights import apply_rule, refuse_options


@dataclass(frozen=True)
class Edit:
    """How to train a model's successor. None stands for the model's own."""

    method: str | Rule | None
    random_state: RandomState
    from_scratch: bool
    options: dict[str, Any]

    def apply(
        self, owner: Estimator, model: _core.Model, change: Callable[[Any], _core.Model]
    ) -> _core.Model:
        """`change` adds or removes the pairs, given the library's options for an edit."""
        seed = model.seed if self.random_state is None else seed_of(self.random_state)
        method = self.method
        if method is None and model.method == "imported" and callable(owner.method):
            method = owner.method
        if callable(method):
            refuse_options(settings_of(self.options))
            # This method takes any pairs, and serves only to get them.
            return apply_rule(
                method, Pairs(change(("exponential", {}, seed, False, False)).pairs), seed
            )
        options = self.options
        if method in (None, model.method):  # A model does not keep its tables.
            own = owner._method_options()
            options = {n: own[n] for n in own if METHOD_OPTION_TYPES[n] == "table"} | options
        name = None if method is None else str(method)
        return change((name, settings_of(options), seed, bool(self.from_scratch), False))

    def record(self, owner: Estimator, model: _core.Model) -> None:
        """Makes the parameters those of the new model, so that a clone is trained alike."""
        if self.random_state is not None:
            owner.random_state = model.seed
        if callable(self.method):
            owner.set_params(method=self.method, **dict.fromkeys(METHOD_OPTION_TYPES))
        owner._take_parameters(model, self.options)


def split_options(given: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those of the methods, and the rest."""
    of_methods = {name: value for name, value in given.items() if name in METHOD_OPTION_TYPES}
    return of_methods, {name: value for name, value in given.items() if name not in of_methods}
