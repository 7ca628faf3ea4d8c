import inspect

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Binarizer
from sklearn.utils import estimator_checks
from sklearn.utils.validation import check_is_fitted

import robam


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_estimator_tags_renamed",
        "check_valid_tag_types",
        "check_no_attributes_set_in_init",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
    ],
)
def test_scikit_learns_own_checks_of_parameters(check):
    getattr(estimator_checks, check)("BAM", robam.BAM())


def test_every_option_is_a_parameter():
    options = {name for method in robam.methods().values() for name in method.options}
    assert (
        options < robam.BAM().get_params().keys() == inspect.signature(robam.BAM).parameters.keys()
    )
    assert all(name in robam.BAM.__doc__ for name in options)
    with pytest.raises(TypeError, match="no parameter 'hiden'"):
        robam.BAM(hiden=3)
    with pytest.raises(ValueError, match="no parameter 'hiden'"):
        robam.BAM().set_params(hiden=3)


def test_a_clone_is_unfitted_and_trains_alike(ab, model_bytes):
    start = robam.BAM("sra", random_state=3).fit(*ab)
    bam = robam.BAM("bp", start_from=start, epochs=5).fit(*ab)
    check_is_fitted(bam)
    with pytest.raises(NotFittedError):
        check_is_fitted(clone(bam))
    assert model_bytes(clone(bam).fit(*ab)) == model_bytes(bam)
    assert repr(clone(start)) == "BAM(method='sra', random_state=3)"


def test_a_drawn_seed_is_recorded(ab, model_bytes):
    first, second = (robam.BAM("sra", random_state=None).fit(*ab) for _ in range(2))
    assert first.seed_ != second.seed_
    assert model_bytes(robam.BAM("sra", random_state=first.seed_).fit(*ab)) == model_bytes(first)


@pytest.mark.filterwarnings("ignore::robam.NotStoredWarning")
def test_grid_search_over_methods_and_options(ab):
    every = np.arange(5)
    search = GridSearchCV(
        robam.BAM(),
        [{"method": ["sra"], "hidden": [1, 40]}, {"method": ["exponential"], "beta": [1e-6]}],
        cv=[(every, every)],
        error_score="raise",
    ).fit(*ab)
    assert search.best_params_ == {"method": "sra", "hidden": 40}
    assert np.array_equal(search.predict(ab[0]), ab[1])


def test_cross_validation_of_labels_in_a_pipeline():
    digits, labels = (values[:300] for values in load_digits(return_X_y=True))
    pipeline = make_pipeline(Binarizer(threshold=7), robam.BAM())
    train, test = np.arange(200), np.arange(200, 300)
    (score,) = cross_val_score(pipeline, digits, labels, cv=[(train, test)], error_score="raise")
    distances = ((digits[test, None] > 7) != (digits[train] > 7)).sum(2)
    nearest = distances == distances.min(1, keepdims=True)
    agrees = labels[train] == labels[test, None]
    # A tie between labels may go either way, or neither.
    assert (agrees | ~nearest).all(1).mean() <= score <= (agrees & nearest).any(1).mean()
    assert score > 0.7
