import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import clone, is_classifier
from sklearn.datasets import load_digits, load_iris
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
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
    # A tie between labels may go either way.
    assert (agrees | ~nearest).all(1).mean() <= score <= (agrees & nearest).any(1).mean()
    assert score > 0.7


@pytest.mark.filterwarnings("ignore::robam.NotStoredWarning")
@estimator_checks.parametrize_with_checks(
    [robam.Classifier()],
    expected_failed_checks=lambda classifier: classifier.EXPECTED_FAILED_CHECKS,
    xfail_strict=True,
)
def test_scikit_learns_checks_of_a_classifier(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore::robam.NotStoredWarning")
def test_columns_go_by_their_names():
    estimator_checks.check_dataframe_column_names_consistency("Classifier", robam.Classifier())
    X, y = load_iris(return_X_y=True, as_frame=True)
    classifier = robam.Classifier().fit(X, y.map(dict(enumerate("zyx"))))
    assert classifier.feature_names_in_.tolist() == list(X) and is_classifier(classifier)
    assert classifier.classes_.tolist() == ["x", "y", "z"]
    assert classifier.predict(X.iloc[[0, 60, 140]]).tolist() == ["z", "y", "x"]


def test_digits_are_classified_as_by_a_memory_and_no_worse_than_by_their_nearest_neighbour():
    X, y = load_digits(return_X_y=True)
    right, nearest_right = 0, 0
    for train, test in StratifiedKFold().split(X, y):
        classifier = robam.Classifier().fit(X[train], y[train])
        bam = robam.BAM(coding="0..16", levels=17).fit(X[train], y[train])
        answers = classifier.predict(X[test])
        assert np.array_equal(answers, bam.predict(X[test]))
        distances = np.abs(X[test, None].astype(np.int8) - X[train].astype(np.int8)).sum(2)
        nearest = y[train][distances.argmin(1)]
        assert np.array_equal(classifier.memory_.predict(X[test], plain=True), nearest)
        right += (answers == y[test]).sum()
        nearest_right += (nearest == y[test]).sum()
    assert right >= nearest_right > 0.935 * len(y)


@pytest.mark.parametrize("scale", [1, -1e-7, 1e12])
def test_real_features_of_any_size(scale):
    X, y = load_iris(return_X_y=True)
    theirs = cross_val_score(KNeighborsClassifier(1, p=1), X, y).mean()
    ours = cross_val_score(robam.Classifier(levels=79), scale * (X - 3), y, error_score="raise")
    assert ours.mean() == pytest.approx(theirs, abs=0.015)  # Two flowers, for ties.


def test_equal_samples_take_their_commonest_class():
    X, y = [[0, 0], [0, 0], [0.01, 0], [9, 9], [9, 9]], ["rare", "common", "common", "p", "q"]
    with pytest.warns(robam.NotStoredWarning, match="2 of 5 samples"):
        classifier = robam.Classifier(levels=17).fit(X, y)
    assert classifier.predict([[1, 0], [8, 99], [np.nan, 9]]).tolist() == ["common", "p", "p"]
    assert len(classifier.classes_) == 4 and len(classifier.memory_.pairs_) == 2


@pytest.mark.parametrize(
    "options", [{"threshold": 7.5}, {"coding": "0..16", "levels": 2}, {"beta": 5, "threshold": 7.5}]
)
def test_a_classifier_of_bits(options):
    X, y = load_digits(return_X_y=True)
    classifier = robam.Classifier(**options).fit(X[:900], y[:900])
    assert np.array_equal(classifier.memory_.pairs_.a[:9] > 0, X[:9] > 7.5)
    assert classifier.score(X[900:], y[900:]) > 0.85


def test_a_classifier_of_pictures_that_move():
    letters = robam.read_pairs("letters", pairs=8)
    moved = np.roll(letters.a, (4, -4), (1, 2))  # Farther than recall repairs by itself.
    scores = [
        robam.Classifier(shifts=shifts, max_distance=0)
        .fit(letters.a, letters.labels)
        .score(moved, letters.labels)
        for shifts in (None, 4)
    ]
    assert scores[0] < scores[1] == 1


@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_a_classifier_repairs_as_a_memory_does():
    letters = robam.read_pairs("letters")
    moved = np.roll(letters.a, (2, -2), (1, 2))
    for estimator in robam.Classifier(), robam.BAM():
        assert estimator.fit(letters.a, letters.labels).predict(moved).tolist() == letters.labels


@pytest.mark.parametrize(
    ("values", "options", "coding", "levels"),
    [
        ([3, 3, 9], {}, "3..9", None),
        ([9, 3, 4], {}, "3..9", (7, None)),
        ([4, 3, 9.5], {}, "vector", None),
        ([4, 3, 9.5], {"levels": 17}, "3..9.5", (17, None)),
        ([0, 17, 5], {}, "0..17", (17, None)),
        ([-2, -2, -2], {}, "-2..1", None),
        ([9, 3, 4], {"coding": "0..10"}, "0..10", (17, None)),
        ([9, 3, 4], {"threshold": 5}, "3..9", None),
    ],
)
def test_the_scale_follows_the_values(values, options, coding, levels):
    memory = robam.Classifier(**options).fit([values, values[::-1]], [1, 1]).memory_
    assert (memory.coding, memory.levels) == ((coding, "labels"), levels)


def hard_cues(a):
    """A tie of the first two patterns, a cue with nothing known, a negative, and strangers."""
    strangers = np.random.default_rng(2).choice([-1, 1], (20, a.shape[1]))
    return np.vstack([(a[0] + a[1]) / 2, np.full(a.shape[1], np.nan), -a[2], strangers])


@pytest.mark.parametrize("method", ["exponential", "hebbian", "max-margin", "same"])
@pytest.mark.parametrize("labels", [np.uint8([7, 3, 9, 1, 5]), np.array(list("vwxyz"))])
def test_every_cue_gets_a_training_label(ab, method, labels):
    bam, cues = robam.BAM(method).fit(ab[0], labels), hard_cues(ab[0])
    answers = bam.predict(cues)
    assert answers.dtype == labels.dtype and np.isin(answers, labels).all()
    assert answers[0] in labels[:2] and bam.score(cues, answers) == 1
    ends = [steps[::2][-1].state for steps in bam.recall(a=cues, trace=True).trace]
    overlaps = np.array(ends) @ bam.pairs_.b.T
    assert np.array_equal(overlaps[answers[:, None] == labels], overlaps.max(1))


def test_a_tie_goes_to_the_first_nearest_pattern_in_any_batch():
    random = np.random.default_rng(3)
    a = np.unique(random.choice([-1, 1], (30, 10)), axis=0)
    labels, cues = random.integers(0, 7, len(a)), random.choice([-1, 1], (900, 10))
    bam = robam.BAM().fit(a, labels)
    assert "ambiguous" in bam.recall(a=cues).outcome
    assert np.array_equal(bam.predict(cues), labels[(cues @ a.T).argmax(1)])


@pytest.mark.parametrize(
    ("labels", "given", "outlier"),
    [
        (np.uint8([7, 3, 7, 1, 5]), None, -1),
        ([7, 3, 7, 1, 5], "other", "other"),
        (list("vwvyz"), None, "?"),
        (list("vwvyz"), "a long word", "a long word"),
        (list("vwvyz"), 0, 0),
    ],
)
def test_only_max_distance_makes_outliers(ab, labels, given, outlier):
    cues = np.tile(ab[0][1], (3, 1))
    for cue, flips in zip(cues, (0, 4, 5), strict=True):
        cue[:flips] *= -1
    wanted, options = [labels[1], labels[1], outlier], {"max_distance": 4, "outlier_label": given}
    bam, classifier = robam.BAM().fit(ab[0], labels), robam.Classifier(**options)
    assert bam.predict(cues, **options).tolist() == wanted
    assert classifier.fit(ab[0], labels).predict(cues).tolist() == wanted
    assert bam.score(cues, 3 * [labels[1]], max_distance=4) == 2 / 3
    hard = hard_cues(ab[0])
    assert np.array_equal(bam.predict(hard, max_distance=60), bam.predict(hard))


def test_distance_goes_on_past_the_training_values():
    classifier = robam.Classifier(max_distance=2).fit([[0, 0], [3, 4], [9, 9]], [5, 6, 7])
    cues = [[9, 11], [8, 11], [9, 900], [-2, 0], [-2.5, 0]]
    assert classifier.predict(cues).tolist() == [7, -1, -1, 5, -1]


def test_an_outlier_is_never_taken_for_a_label(ab):
    bam = robam.BAM().fit(ab[0], [-1, 1, 1, -1, 1])
    with pytest.raises(ValueError, match="Give outlier_label"):
        bam.predict(ab[0], max_distance=3)
    with pytest.raises(ValueError, match="needs a side of labels and max_distance"):
        bam.predict(ab[0], outlier_label=0)


def test_not_fitted_error_is_scikit_learns_where_that_is_installed(ab, python):
    assert robam.NotFittedError is NotFittedError
    for estimator in robam.BAM(), robam.Classifier():
        with pytest.raises(NotFittedError):
            estimator.predict(ab[0])
    script = """
import sys
sys.modules["sklearn"] = None
from robam import *
try:
    BAM().predict("101")
except NotFittedError as error:
    print(isinstance(error, ValueError), isinstance(error, AttributeError))
try:
    from robam import Classifier
except ImportError as error:
    print(error)
"""
    assert python("-c", script).startswith("True True\nrobam.Classifier needs scikit-learn")


@pytest.mark.parametrize("make", [robam.BAM, robam.Classifier])
def test_a_pipeline_scores_with_metadata_routing(ab, make):
    labels, wanted, weights = [0, 1, 2, 1, 0], [0, 1, 2, 2, 2], [1, 1, 1, 3, 4]
    with sklearn.config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(Binarizer(), make()).fit(ab[0], labels)
        assert pipeline.score(ab[0], wanted) == 0.6
        with pytest.raises(ValueError, match="set_score_request"):
            pipeline.score(ab[0], wanted, sample_weight=weights)
        pipeline[-1].set_score_request(sample_weight=True)
        again = pickle.loads(pickle.dumps(clone(pipeline))).fit(ab[0], labels)
        assert again.score(ab[0], wanted, sample_weight=pd.Series(weights)) == 0.3


@pytest.mark.parametrize("make", [robam.BAM, robam.Classifier])
def test_searches_route_weights_to_score(ab, make):
    X, y = ab[0][[0, 1, 2, 0, 1, 2]], [0, 1, 2, 0, 1, 0]
    options = {"cv": [([0, 1, 2], [3, 4, 5])], "error_score": "raise"}
    weights = {"sample_weight": np.array([1, 1, 1, 1, 2, 5])}
    with sklearn.config_context(enable_metadata_routing=True):
        estimator = make().set_score_request(sample_weight=True)
        assert cross_val_score(estimator, X, y, params=weights, **options) == [3 / 8]
        search = GridSearchCV(estimator, {"beta": [None]}, refit=False, **options)
        assert search.fit(X, y, **weights).best_score_ == 3 / 8


@pytest.mark.parametrize("weights", [[1, 2], [0] * 5, [1, 1, 1, 1, -1], [1, 1, 1, 1, np.nan]])
def test_bad_weights_are_refused(ab, weights):
    with pytest.raises(ValueError, match="sample_weight"):
        robam.BAM().fit(*ab).score(*ab, sample_weight=weights)


def test_samples_that_round_into_another_class_are_reported():
    with pytest.warns(robam.NotStoredWarning, match="1 of 4 samples"):
        robam.Classifier().fit([[0, 0, 0], [1, 1, 1], [2, 2, 2], [100, 100, 100.0]], [0, 1, 0, 2])
