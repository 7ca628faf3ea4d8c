"""Grey levels and text."""

import gzip
import json
import os
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, output_of
from sklearn.base import clone

import robam
from robam import BAM

X = np.random.default_rng(0).integers(0, 256, (8, 10, 10), np.uint8)


def test_greys_come_back_in_their_own_terms():
    bam = clone(BAM(levels=16)).fit(X)
    rounded = 17 * np.floor(X / 17 + 0.5)
    assert bam.predict(X).dtype == np.uint8
    assert np.array_equal(bam.predict(X), rounded)
    assert np.array_equal(pickle.loads(pickle.dumps(bam.recall(X))).b, rounded)
    assert np.array_equal(pickle.loads(pickle.dumps(bam)).predict(X[3]), rounded[3:4])
    assert bam.score(X) == bam.score(bam.pairs_) == 1
    assert bam.score(X, X[::-1]) == 0
    assert bam.n_features_in_ == 100
    assert bam.field(X).shape == bam.pairs_.b.shape == (8, 10, 10, 15)
    assert bam.evaluate(a=X, b=rounded)[0]["recalled"] == 1
    assert abs(bam.witness(0).cue - rounded[0]).sum() == 17 * (bam.certify().from_a.flips[0] + 1)
    assert "<img" in bam._repr_html_()
    assert "<img" in bam.recall(X)._repr_html_()
    assert "steps" in bam.certify()._repr_html_()


def test_batches_give_what_the_command_does(command):
    bam = BAM(levels=256).fit(X, list("abcdefgh"))
    cues = np.tile(X, (50, 1, 1)) + np.random.default_rng(1).normal(0, 30, (400, 10, 10))
    cues[:, 0] = np.nan
    bam.save("m")
    np.save("cues.npy", cues)
    recalled = bam.recall(cues)
    assert (
        recalled.rows == json.loads(command("recall", "m", "--a", "cues.npy", "--json"))["results"]
    )
    assert recalled.b.tolist() == list("abcdefgh") * 50


def test_damage_acts_on_pixels():
    bam = BAM(levels=256).fit(X // 2 + 64)
    clean = X // 2 + 64.0
    assert np.std(bam.attack("noise:sigma=0.1").cues_a - clean) == pytest.approx(12.75, rel=0.1)
    masked = bam.attack("mask:fraction=0.3,where=left").cues_a
    assert np.isnan(masked[:, :, :3]).all()
    assert np.array_equal(masked[:, :, 3:], clean[:, :, 3:])
    assert (abs(bam.attack("flip:count=70").cues_a - clean).sum((1, 2)) == 70).all()
    flipped = bam.attack("flip:fraction=0.2").cues_a
    assert ((flipped == 255 - clean).sum((1, 2)) == 20).all()
    for cue, pattern in zip(
        bam.attack("shift:pixels=1").cues_a, np.pad(clean, [(0,), (1,), (1,)]), strict=True
    ):
        assert any(
            np.array_equal(cue, pattern[i : i + 10, j : j + 10]) for i, j in np.ndindex(3, 3)
        )


def test_lists_of_strings_are_text():
    bam = BAM(coding="text").fit(["cat", "dog", "horse"], ["meow", "woof", "neigh"])
    assert bam.predict(["cot", "h?rse", "dig"]).tolist() == [
        "meow",
        "neigh",
        "woof",
    ]
    assert bam.recall(b="wolf").a.tolist() == ["dog"]
    assert bam.score(["cat", "dog"], ["meow", "meow"]) == 0.5
    assert bam.score(bam.pairs_) == 1
    assert bam.certify().from_a.unit == "edit"
    assert bam.add(["<b>"], ["bold"]).predict("<b>").tolist() == ["bold"]
    assert "<b>" not in bam._repr_html_() + bam.recall("<b>")._repr_html_()
    bam.recall(["dig"]).save("out.txt")
    assert Path("out.txt").read_text() == "woof\n"
    with pytest.raises(ValueError, match="is text"):
        bam.predict(X)
    changed = bam.attack("flip:count=2").cues_a != bam.attack("clean").cues_a
    assert changed.sum(1).tolist() == [2] * 4


def test_names_go_with_grey_pictures():
    names = ["Ada", "Grace", "Emmy", "Sophie"]
    bam = BAM(coding="text", levels=256).fit(names, X[:4])
    assert np.array_equal(bam.predict(["Grice", "Sofhie"]), X[[1, 3]])
    assert bam.recall(b=X[:4]).a.tolist() == names
    assert len(robam.compare(bam.pairs_, methods=["exponential"], attacks="mask", seeds=1)) == 2


def test_memory_does_not_grow_with_the_bits_of_the_cues():
    script = """if True:
        import resource, numpy as np, robam
        x = np.random.default_rng(0).integers(0, 256, (4, 28, 28), np.uint8)
        bam = robam.BAM(levels=256).fit(x)
        for copies in (25, 200):
            bam.predict(np.tile(x, (copies, 1, 1)))
            print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"""
    few, many = map(int, output_of(sys.executable, "-c", script).split())
    assert many - few < 700 * 100  # In KiB. One cue's bits alone take 780.


def test_millidges_retrieval():
    path = Path(os.environ.get("ROBAM_DATA", ROOT.parent / "shared/data"))
    if not (path := path / "mnist-2000-images-idx3-ubyte.gz").exists():
        pytest.skip("the real data has no MNIST")
    x = np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=16)
    x = x.reshape(-1, 784)[:1000] / 255
    noisy = np.clip(abs(x + np.random.default_rng(0).normal(0, 0.5, x.shape)), 0, 1)
    for shape in (784,), (28, 28):
        bam = BAM(levels=16).fit(x.reshape(-1, *shape))
        for cues in noisy, x * (np.arange(784) < 392):
            errors = ((bam.predict(cues).reshape(x.shape) - x) ** 2).sum(1)
            assert np.mean(errors <= 60) >= 0.98
