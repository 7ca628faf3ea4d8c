"""A classifier for scikit-learn. Importing this module imports that package."""

import warnings
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robam import _core
from robam._arrays import as_array, as_source
from robam._bam import BAM, NotStoredWarning
from robam._options import settings_of
from robam._targets import with_outliers

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        "robam.Classifier needs scikit-learn. Run: pip install 'scikit-learn>=1.8'"
    ) from error

_DEFAULT_STEPS = 16
_ACCEPTED = {"accept_sparse": "csr", "allow_nd": True}


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Gives the class of the nearest training sample, by lookup in a memory.

    All features share one scale, which is cut into levels, and distance is the sum of the steps
    between levels. Samples that become equal are stored once, with their commonest class.

    Parameters
    ----------
    levels : int, optional
        From 2 to 256. By default 2 for two-valued data or with a `threshold`, one for each value of
        whole numbers that span at most 16, and otherwise 17.
    coding : str, optional
        The ends of the scale, as in ``"0..255"``, or ``"packed"``. By default they are the least
        and the largest training value.
    threshold : float, optional
        Cut each feature to one bit at this value.
    beta, shifts, turns : optional
        The options of the method ``exponential``. The last two need samples with rows and columns.
    max_distance : float, optional
        A sample that is more steps than this from its answer gets `outlier_label`.
    outlier_label : optional
        By default -1, or "?" if the classes are text.

    Attributes
    ----------
    classes_, n_features_in_, feature_names_in_
        As in scikit-learn.
    memory_ : BAM
        To certify and attack. Its labels are positions in `classes_`.

    Examples
    --------
    >>> Classifier().fit([[0, 1], [9, 8], [1, 1]], ["low", "high", "low"]).predict([[7, 7]])
    array(['high'], dtype='<U4')
    """

    EXPECTED_FAILED_CHECKS: ClassVar[dict[str, str]] = {
        "check_estimators_nan_inf": "fit refuses NaN, but predict takes it for an unknown feature",
    }
    """For ``check_estimator(..., expected_failed_checks=...)``."""

    def __init__(
        self,
        *,
        levels: int | None = None,
        coding: str | None = None,
        threshold: float | None = None,
        beta: float | None = None,
        shifts: int | None = None,
        turns: bool | None = None,
        max_distance: float | None = None,
        outlier_label: Any = None,
    ) -> None:
        self.levels = levels
        self.coding = coding
        self.threshold = threshold
        self.beta = beta
        self.shifts = shifts
        self.turns = turns
        self.max_distance = max_distance
        self.outlier_label = outlier_label

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Store the samples, one a row, with their classes."""
        checked, y = validate_data(self, X, y, **_ACCEPTED)
        check_classification_targets(y)
        samples = as_array(checked, "X")
        classes, positions = np.unique(y, return_inverse=True)
        coding, levels = self._scale_of(samples)

        reading = settings_of({"coding": coding, "levels": levels, "threshold": self.threshold})
        bits = _core.read_pairs(
            as_source(samples, "X"), None, reading, None, None, warn=False
        ).bits("a")
        kept, overruled = _one_of_each_pattern(bits, positions)
        if overruled:
            warnings.warn(
                f"{overruled} of {len(bits)} samples round to the pattern of another class, so "
                "they are not stored, and no certificate covers them. Scale the features, or give "
                "more levels",
                NotStoredWarning,
                stacklevel=2,
            )
        memory = BAM(
            coding=(coding, "labels"),
            levels=None if levels is None else (levels, None),
            threshold=None if self.threshold is None else (self.threshold, None),
            beta=self.beta,
            shifts=self.shifts,
            turns=self.turns,
        )
        self.memory_ = memory.fit(samples[kept], positions[kept])
        self.classes_, self._coding, self._levels = classes, coding, levels or 2
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """A class for each sample. NaN is an unknown feature; a tie goes to the first stored."""
        check_is_fitted(self)
        checked = validate_data(self, X, reset=False, ensure_all_finite="allow-nan", **_ACCEPTED)
        samples = as_array(checked, "X")
        options: dict[str, Any] = {"coding": self._coding, "plain": True}
        positions = self.memory_.predict(samples, max_distance=self.max_distance, **options)
        answers: NDArray[Any] = self.classes_[positions]
        if self.max_distance is None:
            return answers
        refused, beyond = positions < 0, self._steps_beyond_scale(samples)
        if (rows := ~refused & (beyond > 0)).any():
            distances = self.memory_.recall(samples[rows], **options).distance + beyond[rows]
            refused[rows] = distances > self.max_distance
        return with_outliers(answers, refused, self.outlier_label, self.classes_)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "memory_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.three_d_array = True
        return tags

    def _steps_beyond_scale(self, samples: NDArray[Any]) -> NDArray[np.float64]:
        """Among grey levels the memory counts a value past an end as that end."""
        if self._levels == 2:
            return np.zeros(len(samples))
        ends = (-1, 1) if self._coding == "bipolar" else map(float, self._coding.split(".."))
        least, most = sorted(ends)
        values = samples.reshape(len(samples), -1).astype(np.float64)
        beyond = np.nansum(np.abs(values - values.clip(least, most)), axis=1)
        return np.asarray(beyond * (self._levels - 1) / (most - least))

    def _scale_of(self, samples: NDArray[Any]) -> tuple[str, int | None]:
        """The coding and levels. Both are spelled out, so that nothing is guessed from a batch."""
        least, most = float(samples.min()), float(samples.max())
        coding = self.coding or f"{least!r}..{most if most > least else least + 1 + abs(least)!r}"
        if self.levels is not None or self.threshold is not None or ".." not in coding:
            return coding, self.levels
        if ((samples == least) | (samples == most)).all():
            return coding, None
        few = most - least <= _DEFAULT_STEPS and self.coding is None and (samples % 1 == 0).all()
        return coding, 1 + (int(most - least) if few else _DEFAULT_STEPS)


def _one_of_each_pattern(
    bits: NDArray[np.int8], classes: NDArray[np.intp]
) -> tuple[NDArray[np.intp], int]:
    """For each pattern, its first row that has its commonest class. A memory gives it only one.

    Also counts the rows whose class that overrules.
    """
    packed = np.packbits(bits > 0, axis=1)
    patterns = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)[1]
    _, rows, counts = np.unique(
        patterns * (classes.max() + 1) + classes, return_index=True, return_counts=True
    )
    rows = rows[np.lexsort((rows, -counts))]
    kept = rows[np.unique(patterns[rows], return_index=True)[1]]
    return np.sort(kept), int((classes[kept][patterns] != classes).sum())
