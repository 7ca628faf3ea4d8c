"""Sets what was recalled beside the answers that `BAM.score` is given."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robam._arrays import Source, as_array, as_source, label_texts
from robam._pairs import Pairs

_MISSING_LABEL = "a label of B is missing, so its cue cannot be scored. Fill it in"


def right_answers(pairs: Pairs, got: NDArray[Any], wanted: Source | Pairs) -> NDArray[np.bool_]:
    """For each state of side B in `got`, whether it is the one wanted. `pairs` are the memory's."""
    got = got.reshape(len(got), -1)
    if (labels := _wanted_labels(pairs, wanted)) is not None:
        _require_one_each(len(got), len(labels))
        # "?" is no answer, unless it is a label and every bit of its code is known.
        same = np.array(pairs._pairs.decode("b", got, True)) == np.array(labels)
        return np.asarray(same & got.all(axis=1))
    bits = _wanted_bits(pairs, wanted)
    _require_one_each(len(got), len(bits))
    return np.asarray((got == bits).all(axis=1))


def _wanted_labels(pairs: Pairs, wanted: Source | Pairs) -> list[str] | None:
    """A label that the memory has never seen is a wrong answer, not bad input."""
    if isinstance(wanted, Pairs):
        if wanted._pairs.holds_labels("b") != pairs._pairs.holds_labels("b"):
            raise ValueError("side B holds labels in only one of the memory and the pairs given")
        return wanted.labels if wanted._pairs.holds_labels("b") else None
    if not pairs._pairs.holds_labels("b") or isinstance(wanted, str | os.PathLike):
        return None
    array = np.atleast_1d(as_array(wanted, "B"))
    if array.size != len(array):  # The labels' codes.
        return None
    if array.dtype.kind == "f" and np.isnan(array).any():
        raise ValueError(_MISSING_LABEL)
    return label_texts(array.ravel(), of_side_b=True)


def _wanted_bits(pairs: Pairs, wanted: Source | Pairs) -> NDArray[Any]:
    source, reading = wanted._as_cues("b") if isinstance(wanted, Pairs) else (wanted, {})
    units = pairs._cues(None, source, reading)[0]["b"]
    if pairs._has_cells("b"):  # A grey is right at the level that training would give it.
        return np.floor(units + 0.5)
    if units.all():
        return np.sign(units).astype(np.int8)
    if pairs._pairs.holds_labels("b"):
        raise ValueError(_MISSING_LABEL)
    # In a cue, 0 is both an unknown bit and a value right on the threshold. Training refuses the
    # first and gives the second a side.
    return pairs._pairs.read_partners(as_source(source, "B")).reshape(units.shape)


def _require_one_each(cues: int, answers: int) -> None:
    if cues != answers:
        raise ValueError(f"A holds {cues} cues but B holds {answers}. Give one each")
