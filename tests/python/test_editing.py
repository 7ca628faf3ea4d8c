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
    assert set(robam.methods()) - set(SEARCHES) == {"exponential", "hebbian", "pseudo-inverse"}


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
    bam.remove(index=1)
    assert bam.summary_["start"] == "warm"
    assert gives_partner(bam, a, b).tolist() == [True, False, True, True, True]
    assert bam.get_params() == robam.BAM(method).get_params()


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
