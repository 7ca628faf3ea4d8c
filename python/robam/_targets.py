"""The answers of `BAM.predict`, and how `BAM.score` sets them beside those it is given."""

import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robam import _core
from robam._arrays import Source, as_array, as_source, label_texts
from robam._options import RECALL_OPTIONS, settings_of, split_options
from robam._pairs import Pairs

_MISSING_LABEL = "a label of B is missing, so its cue cannot be scored. Fill it in"


def predicted(model: _core.Model, cues: Source, options: dict[str, Any]) -> _core.Answers:
    """Side B for each cue."""
    if not options:  # Even none take as long to sort out as one cue does to look up.
        return _core.predict(model, as_source(cues, "A"), options, options, None)
    settings, reading = split_options(options, RECALL_OPTIONS)
    progress = reading.pop("progress", None)
    source = as_source(cues, "A")
    return _core.predict(model, source, settings_of(settings), settings_of(reading), progress)


def labels_of(model: _core.Model) -> NDArray[Any] | None:
    """Each pair's label in the type of the training data; None unless side B is labels."""
    try:
        return model.labels
    except AttributeError:
        pairs = model.pairs
        model.labels = np.asarray(pairs.decode_labels()) if pairs.holds_labels("b") else None
        return model.labels


def with_outliers(
    answers: NDArray[Any], refused: NDArray[np.bool_], outlier: Any, labels: NDArray[Any]
) -> NDArray[Any]:
    """`answers`, with `outlier` where they were refused. `labels` are those of training."""
    are_text = isinstance(labels[0], str | bytes)
    if outlier is None:
        outlier = "?" if are_text else -1
        if (labels == outlier).any():
            raise ValueError(
                f"{outlier!r} is a label, so it cannot mark outliers. Give outlier_label"
            )
    # NumPy would turn numbers into text, or large whole numbers into floats, to suit the outlier.
    dtype = np.result_type(answers, np.asarray(outlier))
    kinds = answers.dtype.kind + dtype.kind
    if isinstance(outlier, str | bytes) != are_text or (kinds == "uf" and answers.itemsize == 8):
        dtype = np.dtype(object)
    marked = answers.astype(dtype)
    marked[refused] = outlier
    return marked


def weighted_share(right: NDArray[np.bool_], sample_weight: ArrayLike | None) -> float:
    if sample_weight is None:
        return float(right.mean())
    weights = as_array(sample_weight, "sample_weight").astype(np.float64)
    if weights.shape != right.shape or not ((weights >= 0).all() and 0 < weights.sum() < np.inf):
        raise ValueError(
            f"sample_weight must have a weight for each of the {len(right)} cues, none of them "
            "negative and not all zero"
        )
    return float(np.average(right, weights=weights))


def truths_of(pairs: Pairs, wanted: Source | Pairs) -> _core.CueSet | list[str]:
    """The answers that are wanted, as `Answers.right` takes them. `pairs` are the memory's."""
    if (labels := _wanted_labels(pairs, wanted)) is not None:
        return labels
    source, reading = wanted._as_cues("b") if isinstance(wanted, Pairs) else (wanted, {})
    cues = pairs._cue_sets(None, source, reading)[0]["b"]
    if pairs._has_cells("b") or pairs._pairs.cue_values("b", cues).all():
        return cues
    if pairs._pairs.holds_labels("b"):
        raise ValueError(_MISSING_LABEL)
    # In a cue, 0 is both an unknown bit and a value right on the threshold. Training refuses the
    # first and gives the second a side.
    return _core.CueSet(pairs._pairs.read_partners(as_source(source, "B")))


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
