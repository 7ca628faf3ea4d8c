"""Adding and removing pairs, in Python and through the command."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

import robam

SEARCHES = [name for name, method in robam.methods().items() if "start_from" in method.options]


def gives_partner(bam, a, b):
    there, back = np.sign(bam.field(a=a)) == b, np.sign(bam.field(b=b)) == a
    return there.all(1) & back.all(1)


def test_every_method_is_a_formula_or_can_start_warm():
    assert set(robam.methods()) - set(SEARCHES) == {
        "exponential",
        "hebbian",
        "hopfield",
        "pseudo-inverse",
        "detector",
    }


@pytest.mark.parametrize("method", ["exponential", "hebbian", "pseudo-inverse"])
def test_a_formula_gives_what_fit_would(ab, model_bytes, method):
    a, b = ab
    bam = robam.BAM(method).fit(a[:3], b[:3], labels="pqr").add(a[3:], b[3:], labels="st")
    assert model_bytes(bam) == model_bytes(clone(bam).fit(a, b, labels="pqrst"))
    bam.remove({"q"}, index=-1)
    kept = [0, 2, 3]
    assert model_bytes(bam) == model_bytes(clone(bam).fit(a[kept], b[kept], labels="prs"))


@pytest.mark.parametrize("method", SEARCHES)
def test_a_search_starts_warm_and_forgets(ab, method):
    a, b = ab
    bam = robam.BAM(method).fit(a[:4], b[:4]).add(a[4], b[4])
    assert bam.summary_["start"] == "warm"
    assert gives_partner(bam, a, b).all()
    bam.remove(index=1, warm_start=True)
    assert bam.summary_["start"] == "warm"
    assert gives_partner(bam, a, b).tolist() == [True, False, True, True, True]
    assert bam.get_params() == robam.BAM(method).get_params()


@pytest.mark.parametrize("method", SEARCHES)
def test_removing_gives_the_weights_of_fit(ab, method):
    bam = robam.BAM(method).fit(*ab).remove(index=0)
    wanted = robam.BAM(method).fit(ab[0][1:], ab[1][1:])
    assert all(map(np.array_equal, bam.weights_, wanted.weights_))


def test_a_network_keeps_the_width_that_it_was_given(ab):
    a, b = ab
    bam = robam.BAM("sra", hidden=1).fit(a[:1], b[:1])
    with pytest.warns(robam.NotStoredWarning):
        bam.add(a[1:], b[1:])
    assert bam.weights_[0].shape == (60, 1)
    assert bam.remove(0, hidden=40).summary_["start"] == "scratch"
    assert bam.hidden == (40,)


def test_new_pairs_are_read_in_the_models_coding():
    greys = np.uint8([[0, 60, 200, 255], [255, 0, 60, 0]])
    bam = robam.BAM(threshold=40).fit(greys)
    bam.add(np.uint8([[50, 0, 0, 130]])).add([[1, -1, -1, -1]]).add("0011")
    assert bam.pairs_.a[2:].tolist() == [[1, -1, -1, 1], [1, -1, -1, -1], [-1, -1, 1, 1]]
    assert robam.BAM().fit([[1, -1, 1]]).add([[0, 1, 1]]).pairs_.a[1].tolist() == [-1, 1, 1]


def test_labels_are_added_and_removed(ab):
    a = ab[0]
    bam = robam.BAM().fit(a[:3], [7, 8, 7]).add(a[3], 9).add(a[4], [8])
    assert bam.predict(a).tolist() == [7, 8, 7, 9, 8]
    assert bam.remove(7).add(a[0], "cat").predict(a[[0, 1, 3]]).tolist() == ["cat", "8", "9"]


def test_a_rule_is_applied_again(ab):
    a, b = ab
    bam = robam.BAM(lambda a, b: 2 * a.T @ b).fit(a[:3], b[:3]).add(a[3:], b[3:]).remove(0)
    assert np.array_equal(bam.weights_[0], 2 * a[1:].T.astype(int) @ b[1:])


def test_a_refused_edit_changes_nothing(ab, model_bytes):
    a, b = ab
    bam = robam.from_weights(a.T.astype(int) @ b, a, b)
    before = model_bytes(bam)
    with pytest.raises(ValueError, match="Name a method"):
        bam.remove(0)
    with pytest.raises(ValueError, match="different partners"):
        bam.add(a[0], -b[0], method="hebbian")
    assert model_bytes(bam) == before
    assert bam.remove(0, method="hebbian").method == "hebbian"


def test_the_command_gives_the_same_bytes(ab, command, model_bytes):
    a, b = ab
    np.save("a.npy", a[3:]), np.save("b.npy", b[3:])
    bam = robam.BAM("bp", random_state=5).fit(a[:3], b[:3])
    bam.save("m")
    command("add", "m", "a.npy", "b.npy", "--epochs", 60, "-o", "m")
    assert Path("m").read_bytes() == model_bytes(bam.add(a[3:], b[3:], epochs=60))
    command("remove", "m", "--pair", 1, "--index", "0,4", "--from-scratch", "-o", "m")
    assert Path("m").read_bytes() == model_bytes(bam.remove(1, index=[0, 4], from_scratch=True))


def test_a_memory_of_labels_is_also_what_fit_would_give(ab, model_bytes):
    a, labels = ab[0], np.array([7, 8, 7, 9, 8])
    bam = robam.BAM().fit(a[:3], labels[:3]).add(a[3:], labels[3:])
    assert model_bytes(bam) == model_bytes(robam.BAM().fit(a, labels))
    assert model_bytes(bam.remove(7)) == model_bytes(robam.BAM().fit(a[[1, 3, 4]], [8, 9, 8]))


@pytest.mark.parametrize("labels", [[True, False, False, True, False], [2.0, 5.0, 5.0, 2.0, 1.0]])
def test_a_label_is_removed_as_predict_gives_it(ab, labels):
    bam = robam.BAM().fit(ab[0], labels)
    assert np.array_equal(bam.remove(bam.predict(ab[0][0])).pairs_.a, ab[0][[1, 2, 4]])


def test_positions_in_every_form(ab):
    for index in ((1, 3), {3, 1}, range(1, 4, 2), slice(1, 4, 2), np.arange(5) % 2 == 1):
        assert np.array_equal(robam.BAM().fit(*ab).remove(index=index).pairs_.a, ab[0][::2])
    with pytest.raises(ValueError, match="not positions"):
        robam.BAM().fit(*ab).remove(index=True)


def test_a_pair_without_a_label_gets_one_that_is_free(ab):
    a, b = ab
    bam = robam.BAM().fit(a[:2], b[:2], labels="pq").add(a[2], b[2]).remove("p").add(a[3], b[3])
    assert bam.pairs_.labels == ["q", "2", "3"]


def test_one_picture_is_one_pair():
    letters = robam.read_pairs("letters")
    bam = robam.BAM().fit(letters[:3]).add(letters.a[3], letters.b[3], labels="Dee")
    assert np.array_equal(bam.pairs_.b, letters.b[:4])
    assert bam.pairs_.labels == ["A", "B", "C", "Dee"]


def test_add_takes_a_seed_and_options_for_reading(ab, model_bytes):
    a, b = ab
    bam = robam.BAM("sra").fit(a[:3], b[:3])
    bam.add(-a[3:], -b[3:], coding="1..-1", random_state=6, from_scratch=True)
    wanted = robam.BAM("sra", random_state=6).fit(a, b)
    assert all(map(np.array_equal, bam.weights_, wanted.weights_))
    assert bam.get_params() == wanted.get_params()


def test_a_rule_keeps_its_seed_and_takes_no_options(ab):
    a, b = ab
    seen = []

    def rule(a, b, seed):
        seen.append(seed)
        return a.T @ b

    bam = robam.BAM(rule, random_state=None).fit(a[:3], b[:3]).add(a[3:], b[3:])
    assert seen == 2 * [bam.seed_]
    with pytest.raises(ValueError, match="no options"):
        bam.remove(0, beta=3)
    assert robam.BAM(beta=2).fit(a, b).remove(0, method=rule).get_params() == (
        robam.BAM(rule).get_params()
    )


def test_a_warning_that_is_an_error_changes_nothing(model_bytes):
    letters = robam.read_pairs("letters")
    bam = robam.BAM("hebbian").fit(letters[:1])
    before = model_bytes(bam)
    for call in (bam.fit, bam.add):
        with pytest.raises(robam.NotStoredWarning):  # conftest.py makes it an error.
            call(letters[1:])
        assert model_bytes(bam) == before


@pytest.mark.parametrize("first", [0, 1, 5])
def test_a_memory_of_labels_can_grow_from_one_pair(first):
    hashes = np.random.default_rng(0).integers(256, size=(1030, 8), dtype=np.uint8)
    bam = robam.BAM(coding="packed").fit(hashes[:1], [first])
    for row in range(1, len(hashes)):
        bam.add(hashes[row : row + 1], [first + row])
    labels = first + np.arange(len(hashes))
    assert bam.predict(hashes).tolist() == labels.tolist()
    assert (bam.pairs_.b == robam.BAM(coding="packed").fit(hashes, labels).pairs_.b).all()
