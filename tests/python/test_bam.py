"""Training, recall and certificates, against NumPy and the command."""

import doctest
import itertools
import json
import pickle
import runpy
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load_file

import robam

WEIGHTED = [name for name, method in robam.methods().items() if method.kind != "exponential"]
may_lose_pairs = pytest.mark.filterwarnings("ignore::robam.NotStoredWarning")


@may_lose_pairs
@pytest.mark.parametrize(
    ("method", "options", "flags"),
    [(name, {}, "") for name in robam.methods()]
    + [
        ("exponential", {"beta": 2.0}, "--beta 2.0"),
        ("hebbian", {"pair_weights": np.arange(1, 6)}, "--pair-weights 1,2,3,4,5"),
        (
            "max-margin",
            {"weight_bits": 3, "fit_thresholds": True},
            "--weight-bits 3 --fit-thresholds",
        ),
        ("sra", {"lean": 0, "guard": True}, "--lean 0 --guard"),
        ("orth", {"hidden": (24, 16), "lambda_orth": 2e-5}, "--hidden 24,16 --lambda-orth 2e-5"),
    ],
)
def test_same_bytes_as_the_command(ab, command, model_bytes, method, options, flags):
    np.save("a.npy", ab[0]), np.save("b.npy", ab[1])
    command("train", "a.npy", "b.npy", "--method", method, "--seed", 7, *flags.split(), "-o", "m")
    bam = robam.BAM(method, random_state=7, **options).fit(*ab)
    assert model_bytes(bam) == Path("m").read_bytes()
    assert model_bytes(pickle.loads(pickle.dumps(bam))) == Path("m").read_bytes()
    # A loaded model knows how it was trained.
    assert model_bytes(robam.load("m").fit(*ab)) == Path("m").read_bytes()


@may_lose_pairs
@pytest.mark.parametrize(
    ("method", "options"),
    # A detector gives these cues no answer.
    [(name, {}) for name in WEIGHTED if name != "detector"]
    + [("max-margin", {"fit_thresholds": True})],
)
def test_numpy_forward_pass_gives_the_bits_of_recall(ab, root, method, options):
    field_on_b = runpy.run_path(root / "examples/forward_pass.py")["field_on_b"]
    bam = robam.BAM(method, **options).fit(*ab)
    bam.save("m")
    cues = np.float32(ab[0].repeat(40, 0) + np.random.default_rng(0).normal(0, 1.5, (200, 60)))
    field = field_on_b(load_file("m"), cues)
    clear = np.abs(field) > 1e-4 * np.abs(field).max()  # Deep memories run in single precision.
    assert clear.mean() > 0.99
    first_pass = np.array([steps[0].state for steps in bam.recall(a=cues, trace=True).trace])
    assert np.array_equal(first_pass[clear], np.sign(field)[clear])
    recalled = bam.recall(a=cues, rounds=1)
    answered = recalled.b.any(axis=1)
    assert set(recalled.outcome[~answered]) <= {"no-match", "inverted"}
    assert answered.mean() > 0.9
    assert np.array_equal(recalled.b[clear], (answered[:, None] * np.sign(field))[clear])
    assert np.allclose(bam.field(a=cues), field, atol=1e-4 * np.abs(field).max())

    back = ab[1].astype(float)
    for k, layer in enumerate(reversed(bam.backward_weights_)):
        back = (np.tanh(back) if k else back) @ layer.T
    assert np.allclose(bam.field(b=ab[1]), back - bam.thresholds_[0], atol=1e-4 * abs(back).max())


def test_imported_weights_take_a_guard(ab):
    layers = robam.BAM("sra").fit(*ab).weights_
    guarded = robam.from_weights(layers, *ab, guard=True)
    assert np.array_equal(guarded.weights_[0][:, : layers[0].shape[1]], layers[0])
    lookup = robam.BAM().fit(*ab).certify()
    assert np.all(guarded.certify().from_a.flips >= lookup.from_a.flips)


def test_weights_outlive_their_memory_and_cannot_be_changed(ab):
    (weights,) = robam.BAM("hebbian").fit(*ab).weights_
    assert np.array_equal(weights, ab[0].T.astype(int) @ ab[1])
    with pytest.raises(ValueError, match="read-only"):
        weights[0, 0] = 1


def test_export_is_that_of_the_command(ab, command):
    bam = robam.BAM("max-margin").fit(*ab)
    bam.save("m")
    command("export", "m", "-o", "theirs")
    assert bam.export("ours") == json.loads(Path("theirs/manifest.json").read_text())
    assert all(
        p.read_bytes() == Path("ours", p.name).read_bytes() for p in Path("theirs").iterdir()
    )


def test_results_are_those_of_the_command(ab, command):
    bam = robam.BAM("hebbian").fit(*ab, labels="vwxyz")
    bam.save("m")
    cues = np.vstack([ab[0] * np.where(np.arange(60) < 9, -1, 1), -ab[0][:1], np.zeros((1, 60))])
    np.save("cues.npy", cues)
    recalled = bam.recall(a=cues)
    assert list(recalled.outcome) == 5 * ["stored"] + ["inverted", "no-match"]
    assert recalled.label == [*"vwxyz", None, None]
    theirs = json.loads(command("recall", "m", "--a", "cues.npy", "-o", "theirs.npy", "--json"))
    assert recalled.rows == [
        {key: row[key] for key in recalled.rows[0]} for row in theirs["results"]
    ]
    recalled.save("ours.npy")
    assert Path("ours.npy").read_bytes() == Path("theirs.npy").read_bytes()
    assert np.array_equal(recalled.b, np.load("theirs.npy"))

    theirs, ours = json.loads(command("certify", "m", "--json")), bam.certify()
    assert (ours.well_radius, ours.exact) == (theirs["well_radius"], theirs["exact"])
    for side, key in itertools.product(("from_a", "from_b"), ("flips", "lookup_flips", "ceiling")):
        assert np.array_equal(getattr(getattr(ours, side), key), theirs[side][key])

    theirs = json.loads(command("evaluate", "m", "--seed", 4, "--json"))["rows"]
    keys = ["attack", "from", "recalled", "input_mse", "output_mse", "output_mse_spread"]
    assert pd.DataFrame(bam.evaluate(random_state=4))[keys].equals(pd.DataFrame(theirs)[keys])


def test_certificate_and_witness_agree_with_enumeration():
    a = np.array([[1, 1, 1, 1, 1, 1, -1, -1, -1, -1], [1, -1, 1, -1, 1, -1, 1, -1, 1, -1]])
    b = np.array([[1, 1, -1, -1], [1, -1, 1, -1]])
    bam = robam.from_weights((a.T @ b).tolist(), a, b)
    states = np.array(list(itertools.product([-1, 1], repeat=10)))
    for pair in range(2):
        fails = (np.sign(states @ a.T @ b) != b[pair]).any(1)
        fewest = (states[fails] != a[pair]).sum(1).min()
        assert bam.certify().from_a.flips[pair] == fewest - 1
        witness = bam.witness(pair)
        assert (witness.cue != a[pair]).sum() == fewest
        assert (np.sign(witness.cue @ a.T @ b) != b[pair]).any()
    assert bam.certify(attack=True).from_a.broken_at_flips.min() > bam.certify().guaranteed_flips
    assert bam.objective().violations[0] == 0


def test_attack_gives_the_cues_that_evaluate_scores(ab):
    bam = robam.BAM("hebbian").fit(*ab)
    damaged = bam.attack("flip:count=17", "b", random_state=2)
    assert ((damaged.cues_b != ab[1]).sum(1) == 17).all()
    row = bam.evaluate("flip:count=17", trials=1, random_state=2)[1]
    assert row["input_mse"] == pytest.approx(((damaged.cues_b - ab[1]) ** 2).mean())
    row = bam.evaluate("flip:count=17", trials=1, random_state=2, plain=True)[1]
    answers = bam.recall(b=damaged.cues_b, plain=True).bits_a
    assert row["output_mse"] == pytest.approx(((answers - ab[0]) ** 2).mean())
    assert row["output_mse"] > 0


def test_warns_of_unstored_pairs():
    with pytest.warns(robam.NotStoredWarning, match="26 of 26 pairs: A, B") as caught:
        bam = robam.BAM("hebbian").fit("letters")
    assert caught[0].filename == __file__
    assert not bam.stored_.any()
    assert bam.score(bam.pairs_) == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda a, b: robam.BAM("hebb").fit(a, b), "no method 'hebb'"),
        (lambda a, b: robam.BAM(hidden=8).fit(a, b), "lookup has no option 'hidden'"),
        (lambda a, b: robam.BAM("sra", epochs=2.5).fit(a, b), "must be a whole number"),
        (lambda a, b: robam.BAM(random_state=-1).fit(a, b), "random_state is -1"),
        (lambda a, b: robam.BAM("bp", start_from=robam.BAM()).fit(a, b), "fitted BAM"),
        (lambda a, b: robam.BAM().fit(a, b[:3]), "5 .* 3"),
        (lambda a, b: robam.BAM().fit(a, b, labels=["one"]), "1 labels for 5 pairs"),
        (lambda a, b: robam.BAM().fit(a, b, labels=5 * ["x" * 2000]), "limit of 1024 bytes"),
        (lambda a, b: robam.BAM().fit(a, b, labels=5 * ["\udcff"]), "surrogates"),
        (lambda a, b: robam.BAM().fit(a, b).predict(robam.read_pairs(a, b)), "Take .a or .b"),
        (lambda a, b: robam.BAM().fit(a, b).remove(index=5), "the 5 pairs"),
        (lambda a, b: robam.BAM().fit([[1, 0], [1]]), "A is not an array"),
        (lambda a, b: robam.BAM().fit(a * 1j), "complex128"),
        (lambda a, b: robam.BAM().fit([]), "empty"),
        (lambda a, b: robam.BAM().fit(None), "A.*unknown"),
        (lambda a, b: robam.BAM().predict(a), "Call fit first"),
        (lambda a, b: robam.BAM().fit(a, b).predict(b), "48 bits, but side A"),
        (lambda a, b: robam.BAM().fit(a, b).predict(a * np.inf), "infinite"),
        (lambda a, b: robam.BAM().fit(a, b).predict(a.clip(0)), "two ways"),
        (lambda a, b: robam.BAM().fit(a, b).recall(), "no cues"),
        (lambda a, b: robam.BAM().fit(a, b).recall(a, b[:2]), "5.*2"),
        (lambda a, b: robam.BAM().fit(a, b).recall(a, tie="up"), "one of keep"),
        (lambda a, b: robam.BAM().fit(a, b).score(a, b[:2]), "5 cues but B holds 2"),
        (lambda a, b: robam.BAM().fit(a, b).witness(5), "pair"),
        (lambda a, b: robam.BAM().fit(a, b).evaluate("fog"), "fog"),
        (lambda a, b: robam.BAM().fit(a, b).attack("clean", "c"), "side is 'c'"),
        (lambda a, b: robam.BAM().fit(a, b).save("absent/m"), "absent"),
        (lambda a, b: robam.from_weights(np.ones((3, 3)), a, b), "do not lead from"),
        (lambda a, b: robam.load("absent\udcff"), "absent"),
    ],
)
def test_bad_input_raises_value_error(ab, call, message):
    with pytest.raises(ValueError, match=message):
        call(*ab)


def test_weights_in_every_form(ab, model_bytes):
    a, b = ab
    matrix = a.T.astype(float) @ b
    np.save("w.npy", matrix)
    for given in (matrix, matrix.T, [matrix], {"w": matrix}, "w.npy", [Path("w.npy")]):
        assert np.array_equal(robam.from_weights(given, a, b).weights_[0], matrix)
    biased = robam.from_weights({"w": matrix, "bias_b": np.ones(48)}, a, b)
    assert np.array_equal(biased.field(a=a), a @ matrix + 1)
    layers = [a.T / 60, b / 48]
    with pytest.warns(robam.NotStoredWarning):
        assert not robam.from_weights([layers[0], -layers[1]], a, b).stored_.any()
    deep = robam.from_weights(layers, a, b)
    assert deep.kind_ == "deep"
    assert np.allclose(deep.field(a=a), np.tanh(a @ layers[0]) @ layers[1], atol=1e-5)
    ruled = robam.BAM(lambda a, b: a.T @ b).fit(a > 0, b > 0)
    assert np.array_equal(ruled.weights_[0], matrix)


def test_tables_and_models_as_options(ab):
    faults = np.full((60, 48), np.nan)
    faults[3, 4] = -1
    bam = robam.BAM("max-margin", faults=faults).fit(ab[0][:4], ab[1][:4])
    assert bam.add(ab[0][4], ab[1][4]).weights_[0][3, 4] == -127
    bam.save("m")
    with pytest.raises(ValueError, match="trained with faults"):
        robam.load("m").fit(*ab)
    start = robam.BAM("sra", hidden=40).fit(*ab)
    assert robam.BAM("bp", start_from=start).fit(*ab).weights_[0].shape == (60, 40)


def test_results_draw_themselves_and_labels_stay_text(ab):
    class Tags(HTMLParser):
        def handle_starttag(self, tag, attrs):
            tags.append(tag)

    bam = robam.BAM().fit(*ab, labels=[f"<script>{n}</script>" for n in range(5)])
    for result in (bam, bam.pairs_, bam.recall(b=ab[1]), bam.certify(), bam.certify().rows):
        tags = []
        Tags().feed(result._repr_html_())
        assert "table" in tags
        assert "script" not in tags
        assert "&lt;script&gt;" in result._repr_html_()
    assert bam.recall(b=ab[1])._repr_html_().count("data:image/png") == 5 * 3


@pytest.mark.parametrize("name", ["", "._bam", "._loading", "._pairs", "._compare"])
def test_examples_in_docstrings(name):
    results = doctest.testmod(__import__("robam" + name, fromlist=["_"]))
    assert results.attempted > 0
    assert results.failed == 0


@pytest.mark.parametrize("shape", [(200,), (10, 20)])
def test_predict_weighs_values_beyond_one_as_they_are(shape):
    random = np.random.default_rng(0)
    patterns = random.choice([-1.0, 1.0], (300, 200))
    cues = patterns + random.normal(0, 4, patterns.shape)
    wanted = (cues @ patterns.T).argmax(axis=1)
    assert (wanted != (cues.clip(-1, 1) @ patterns.T).argmax(axis=1)).sum() > 50
    bam = robam.BAM().fit(patterns.reshape(-1, *shape), np.arange(300))
    assert bam.predict(cues.reshape(-1, *shape)).tolist() == wanted.tolist()


@pytest.mark.parametrize("trace", [False, True])
@pytest.mark.parametrize("label_count", [200, 50])
def test_a_tie_in_lookup_is_never_stored(trace, label_count):
    random = np.random.default_rng(0)
    patterns, labels = random.choice([-1, 1], (200, 33)), np.arange(200) % label_count
    cues = random.choice([-3, -1, -1, -1, -1, 1, 1, 1, 1, 3], (2000, 33))
    overlaps = cues @ patterns.T
    best = overlaps == overlaps.max(axis=1, keepdims=True)
    tied = np.array([len(set(labels[row])) > 1 for row in best])
    assert tied.sum() > 300
    bam = robam.BAM().fit(patterns, labels)
    assert (bam.recall(cues, coding="bipolar", trace=trace).index[tied] == -1).all()
    result = bam.recall(cues, coding="bipolar", trace=trace, plain=True)
    assert (result.index[tied] == -1).all()
    stored = result.index >= 0
    assert stored.sum() > 1000
    assert best[stored, result.index[stored]].all()


@pytest.mark.parametrize("label_count", [300, 4])
def test_the_top_as_arrays_is_that_of_a_sort_and_changes_no_answer(label_count):
    random = np.random.default_rng(0)
    patterns, cues = random.choice([-1, 1], (300, 70)), random.choice([-1, 1], (50, 70))
    bam = robam.BAM().fit(patterns, np.arange(300) % label_count)
    distances = (cues[:, None] != patterns).sum(2)
    order = distances.argsort(axis=1, kind="stable")[:, :3]
    least = np.take_along_axis(distances, order, 1)
    top, alone = bam.recall(cues, top=3), bam.recall(cues)
    assert np.array_equal(top.top_index, order)
    assert np.array_equal(top.top_distance, least)
    assert np.array_equal([top.runner_up, top.doubt], [alone.runner_up, alone.doubt])
    near = bam.recall(cues, top=3, within=24)
    assert np.array_equal(near.top_index, np.where(least <= 24, order, -1))
    assert alone.top_index.shape == (50, 0)


def test_predict_keeps_each_cue_in_its_place_over_many_batches():
    random = np.random.default_rng(0)
    a, b = random.choice(np.int8([-1, 1]), (2, 6, 12))
    cues = random.choice(np.int8([-1, 1]), (20_000, 12))
    overlaps = cues.astype(int) @ a.T
    nearest = overlaps == overlaps.max(axis=1, keepdims=True)
    # A tie leaves the bits on which the nearest pairs' partners agree.
    votes = nearest.astype(int) @ b
    expected = np.sign(votes) * (np.abs(votes) == nearest.sum(axis=1, keepdims=True))
    steps = []
    got = robam.BAM().fit(a, b).predict(cues, progress=lambda *step: steps.append(step))
    np.testing.assert_array_equal(got, expected)
    assert (got == 0).any() and {total for _, _, total in steps} == {len(cues)}
