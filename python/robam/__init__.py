"""Robust bidirectional associative memory.

It stores pairs of binary patterns, recalls either side from a damaged copy of the other, and says
with proof how much damage it can take.

>>> bam = BAM().fit("letters")
>>> bam.attack("noise:sigma=0.5").label[:3]
['A', 'B', 'C']
"""

import importlib as _importlib
import typing as _typing

from robam import _extension  # noqa: F401  It must come first.

# isort: split
from robam import _core
from robam._bam import BAM, NotStoredWarning
from robam._compare import Comparison, compare
from robam._estimator import not_fitted_error as _not_fitted_error
from robam._loading import edit, from_torch, from_weights, load
from robam._options import Attack, Method, Option, attacks, methods
from robam._pairs import Pairs, ReadingWarning, builtin_pairs, glyphs, read_pairs
from robam._results import (
    Certificate,
    ChipWitness,
    Guarantee,
    HalfStep,
    Objective,
    Recall,
    Table,
    Witness,
)
from robam._runtime import get_threads, set_threads
from robam._sweep import Sweep, sweep

# These would import scikit-learn or PyTorch, so they wait for their first use. Classifier and torch
# cannot do without, and so are not in __all__.
if _typing.TYPE_CHECKING:
    from robam import torch as torch
    from robam._classifier import Classifier as Classifier
    from robam._estimator import NotFittedError
else:

    def __getattr__(name: str) -> object:
        if name == "NotFittedError":
            return _not_fitted_error()
        if name == "Classifier":
            return _importlib.import_module("robam._classifier").Classifier
        if name == "torch":
            return _importlib.import_module("robam.torch")
        raise AttributeError(f"module 'robam' has no attribute {name!r}")


__version__ = _core.version()

__all__ = [
    "BAM",
    "Attack",
    "Certificate",
    "ChipWitness",
    "Comparison",
    "Guarantee",
    "HalfStep",
    "Method",
    "NotFittedError",
    "NotStoredWarning",
    "Objective",
    "Option",
    "Pairs",
    "ReadingWarning",
    "Recall",
    "Sweep",
    "Table",
    "Witness",
    "attacks",
    "builtin_pairs",
    "compare",
    "edit",
    "from_torch",
    "from_weights",
    "get_threads",
    "glyphs",
    "load",
    "methods",
    "read_pairs",
    "set_threads",
    "sweep",
]
