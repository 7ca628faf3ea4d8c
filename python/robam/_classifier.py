"""A classifier for scikit-learn. Importing this module imports that package."""

import warnings
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robam import _core
from robam._arrays import as_array, as_source, pictures_in
from robam._bam import BAM, NotStoredWarning
from robam._options import settings_of
from robam._targets import labels_of, predicted, with_outliers

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        "robam.Classifier needs scikit-learn. Run: pip install 'scikit-learn>=1.8'"
    ) from error

_ACCEPTED = {"accept_sparse": "csr", "allow_nd": True}


def _has_other_size(samples: Any, shape: tuple[int, ...]) -> bool:
    if not isinstance(samples, list | tuple | np.ndarray) or np.ndim(samples[:1]) != 3:
        return False
    return np.shape(samples[0]) != shape


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Gives the class of the nearest training sample, by lookup in a memory.

    Flat samples of real numbers are kept as vectors. Otherwise all features share one scale, which
    is cut into levels, and distance is the sum of the steps between levels. Samples that are then
    equal are stored once, with their commonest class. As in `BAM.predict`, a sample that is a
    damaged or moved copy of a stored one gets that one's class.
    Samples may also be pictures of any sizes: a list of arrays, or of Pillow's images.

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
    distance : str, optional
        ``"cosine"`` or ``"euclidean"``, as in `BAM`. It makes any samples vectors.
    beta, shifts, turns : optional
        The options of the method ``lookup``. The last two need samples with rows and columns.
    max_distance : float, optional
        A sample that is farther than this from its answer gets `outlier_label`.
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
        distance: str | None = None,
        beta: float | None = None,
        shifts: int | None = None,
        turns: bool | None = None,
        max_distance: float | None = None,
        outlier_label: Any = None,
    ) -> None:
        self.levels = levels
        self.coding = coding
        self.threshold = threshold
        self.distance = distance
        self.beta = beta
        self.shifts = shifts
        self.turns = turns
        self.max_distance = max_distance
        self.outlier_label = outlier_label

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Store the samples, one a row, with their classes."""
        if pictures := pictures_in(X):
            return self._fit_pictures(pictures, y)
        checked, y = validate_data(self, X, y, **_ACCEPTED)
        check_classification_targets(y)
        samples = as_array(checked, "X")
        classes, positions = np.unique(y, return_inverse=True)
        scale = {"coding": self.coding or None, "levels": self.levels, "threshold": self.threshold}
        scale["distance"] = self.distance
        coding, levels, kept, overruled = _core.plan_classifier(
            as_source(samples, "X"), positions.tolist(), settings_of(scale)
        )
        if overruled:
            warnings.warn(
                f"{overruled} of {len(samples)} samples round to the pattern of another class, so "
                "they are not stored, and no certificate covers them. Scale the features, or give "
                "more levels",
                NotStoredWarning,
                stacklevel=2,
            )
        self.memory_ = self._memory(coding, levels).fit(samples[kept], positions[kept])
        self.classes_ = classes
        return self

    def _fit_pictures(self, pictures: list[Any], y: ArrayLike) -> Self:
        """They have no features to count, and are read as `BAM.fit` reads them."""
        y = validate_data(self, y=y)
        check_classification_targets(y)
        classes, positions = np.unique(y, return_inverse=True)
        self.memory_ = self._memory(self.coding, self.levels).fit(pictures, positions)
        self.classes_ = classes
        self.__dict__.pop("n_features_in_", None)
        return self

    def _memory(self, coding: str | None, levels: int | None) -> BAM:
        return BAM(
            coding=(coding, "labels"),
            levels=None if levels is None else (levels, None),
            threshold=None if self.threshold is None else (self.threshold, None),
            distance=None if self.distance is None else (self.distance, None),
            beta=self.beta,
            shifts=self.shifts,
            turns=self.turns,
        )

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """A class for each sample. NaN is an unknown feature; a tie goes to the first stored."""
        check_is_fitted(self)
        model, options = self.memory_._fitted, {"max_distance": self.max_distance}
        shape = tuple(model.pairs.shape("a"))
        if len(shape) == 2 and (pictures_in(X) or _has_other_size(X, shape)):
            pairs = predicted(model, X, options).pairs()
        else:
            valid = validate_data(self, X, reset=False, ensure_all_finite="allow-nan", **_ACCEPTED)
            pairs = _core.classify_samples(model, as_source(valid, "X"), settings_of(options))
        answers: NDArray[Any] = self.classes_[np.asarray(labels_of(model))[pairs]]
        if self.max_distance is None:
            return answers
        return with_outliers(answers, pairs < 0, self.outlier_label, self.classes_)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "memory_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.three_d_array = True
        return tags
