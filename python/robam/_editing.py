"""What `BAM.add` and `BAM.remove` ask of the library, and how edits take turns."""

import os
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

from robam import _core
from robam._arrays import Path
from robam._estimator import Estimator, Rule
from robam._options import METHOD_OPTION_TYPES, RandomState, seed_of, settings_of
from robam._pairs import Pairs
from robam._weights import apply_rule

# Kept apart from the memories, which must pickle. A forked child must not inherit a held lock.
_turns: "weakref.WeakKeyDictionary[Estimator, threading.RLock]" = weakref.WeakKeyDictionary()
os.register_at_fork(after_in_child=_turns.clear)


def turn_to_change(owner: Estimator) -> "threading.RLock":
    """Held from reading a memory's model until its successor is in place."""
    return _turns.setdefault(owner, threading.RLock())


@contextmanager
def locked_file(path: Path) -> Iterator[None]:
    """Makes other writers of the model at `path` wait."""
    lock = _core.lock_model(os.fspath(path))
    try:
        yield
    finally:
        lock.release()


class FileVersion(NamedTuple):
    """Tells whether a model's file has been replaced."""

    path: str
    stamp: tuple[int, int, int] | None

    @classmethod
    def of(cls, path: Path) -> "FileVersion":
        real = os.path.realpath(path)
        try:
            status = os.stat(real)
        except OSError:
            return cls(real, None)
        return cls(real, (status.st_ino, status.st_mtime_ns, status.st_size))

    def refuse_if_replaced(self, now: "FileVersion") -> None:
        if now.path == self.path and now.stamp not in (self.stamp, None):
            raise ValueError(
                f"{self.path} has changed since this memory was read from it, and saving would lose"
                " that change. Edit it within `with robam.edit(path) as bam:`, or save elsewhere"
            )


@dataclass(frozen=True)
class Edit:
    """How to train a model's successor. None stands for the model's own."""

    method: str | Rule | None
    random_state: RandomState
    from_scratch: bool
    options: dict[str, Any]
    warm_start: bool = False

    def apply(
        self, owner: Estimator, model: _core.Model, change: Callable[[Any], _core.Model]
    ) -> _core.Model:
        """`change` adds or removes the pairs, given the library's options for an edit."""
        seed = model.seed if self.random_state is None else seed_of(self.random_state)
        method = self.method
        if method is None and model.method == "imported" and callable(owner.method):
            method = owner.method
        if callable(method):
            if self.warm_start:
                raise ValueError("a rule of your own cannot start warm. Leave out warm_start")
            options = (owner._rule_options() if method is owner.method else {}) | self.options
            given = {name: value for name, value in options.items() if value is not None}
            # This method takes any pairs, and serves only to get them.
            lookup = change(("lookup", {}, seed, False, False))
            return apply_rule(method, Pairs(lookup.pairs), seed, given)
        options = self.options
        if method in (None, model.method):  # A model does not keep its tables.
            own = owner._method_options()
            options = {n: own[n] for n in own if METHOD_OPTION_TYPES[n] == "table"} | options
        name = None if method is None else str(method)
        start = bool(self.from_scratch), bool(self.warm_start)
        return change((name, settings_of(options), seed, *start))

    def record(self, owner: Estimator, model: _core.Model) -> None:
        """Makes the parameters those of the new model, so that a clone is trained alike."""
        if self.random_state is not None:
            owner.random_state = model.seed
        if callable(self.method) and self.method is not owner.method:
            names = [*METHOD_OPTION_TYPES, *owner._own_parameters(self.method)]
            owner.set_params(method=self.method, **dict.fromkeys(names))
        if model.method == "imported":
            owner.set_params(**self.options)
        owner._take_parameters(model, self.options)
