"""--levels, against NumPy's arithmetic on the grey values themselves."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import load_file


def greys(count=6, shape=(9, 9), seed=0):
    return np.random.default_rng(seed).integers(0, 256, (count, *shape), np.uint8)


def train(robam, values, levels, *options):
    np.save("a.npy", values)
    return robam("train", "a.npy", "--levels", levels, *options, "-o", "m")


def recall(robam, cues, *options):
    np.save("cues.npy", cues)
    return robam.json("recall", "m", "--a", "cues.npy", *options)["results"]


def mnist(data, count):
    raw = gzip.decompress((data / "mnist-2000-images-idx3-ubyte.gz").read_bytes())
    return np.frombuffer(raw, np.uint8, offset=16).reshape(-1, 28, 28)[:count]


@pytest.mark.parametrize("levels", [3, 5, 16, 256])
def test_distances_are_manhattan_distances_of_unrounded_cues(robam, levels):
    x, step = greys(), 255 / (levels - 1)
    assert "steps of one grey level" in train(robam, x, levels).stdout
    stored = np.floor(x / step + 0.5)
    assert np.array_equal(load_file("m")["a_cells"], stored)
    cues = np.clip(x + np.random.default_rng(1).normal(0, 20, x.shape), 0, 255)
    apart = abs(cues[:, None] / step - stored).sum((2, 3))
    results = recall(robam, cues, "-o", "out.npy")
    assert [r["index"] for r in results] == list(range(6))
    assert [r["distance"] for r in results] == pytest.approx(apart.min(1), abs=1e-3)
    assert [r["gap"] for r in results] == pytest.approx(np.diff(np.sort(apart))[:, 0], abs=1e-3)
    assert np.load("out.npy").dtype == np.uint8
    assert np.array_equal(np.load("out.npy"), np.floor(stored * step + 0.5))
    between = abs(stored[:, None] - stored).sum((2, 3)) + 1e9 * np.eye(6)
    found = robam.json("certify", "m")["from_a"]
    assert (found["flips"], found["unit"]) == (((between.min(1) - 1) // 2).tolist(), "step")


@pytest.mark.parametrize(
    ("low", "high", "dtype"),
    [(0, 1, "float32"), (-1, 1, "float64"), (0, 16, "int64"), (3, 7, "f4")],
)
def test_results_keep_the_type_and_scale(robam, low, high, dtype):
    x = (low + greys() % 17 / 16 * (high - low)).astype(dtype)
    train(robam, x, 17)
    assert [r["distance"] for r in recall(robam, x, "-o", "out.npy")] == [0] * 6
    assert np.load("out.npy").dtype == x.dtype
    assert np.array_equal(np.load("out.npy"), x)


@pytest.mark.parametrize("levels", [3, 6, 256])
@pytest.mark.parametrize("output", ["out", "out.csv", "out.txt"])
def test_results_read_back(robam, levels, output):
    train(robam, greys() / 255, levels)
    cues = greys() / 255
    cues[5] = np.nan
    recall(robam, cues, "-o", output)
    again = robam.json("recall", "m", "--a", output)["results"]
    assert [r["distance"] for r in again] == pytest.approx([0] * 5 + [81 * (levels - 1) / 2])


def test_faint_pictures_keep_their_own_greys(robam):
    Path("in").mkdir()
    x = 100 + greys() % 2 * 28 + np.arange(6, dtype=np.uint8)[:, None, None]
    for k, picture in enumerate(x):
        Image.fromarray(picture).save(f"in/{k}.png")
    robam("train", "in", "--levels", 256, "-o", "m")
    results = robam.json("recall", "m", "--a", "in", "-o", "out")["results"]
    assert [r["distance"] for r in results] == [0] * 6
    assert np.array_equal([Image.open(f"out/{k}.png") for k in range(6)], x)


def test_a_picture_of_an_array_has_its_greys(robam):
    train(robam, greys(), 256)
    Image.fromarray(greys()[2]).save("cue.png")
    drawn = robam("recall", "m", "--a", "cue.png", "-o", "out.png").stdout
    assert np.array_equal(Image.open("out.png"), greys()[2])
    assert set("░▒▓█") <= set(drawn)


def test_chance_is_judged_by_pixels(robam):
    train(robam, greys(20, (16, 16)), 256)
    assert {r["outcome"] for r in recall(robam, greys(200, (16, 16), 1))} == {"no-match"}


def test_moved_and_faded_cues_are_repaired(robam):
    x = greys(20, (12, 12)) * (greys(20, (12, 12), 1) > 150)
    train(robam, x, 8)
    moved, faded = np.zeros_like(x), x // 3
    moved[:, 2:, :-1] = x[:, :-2, 1:]
    faded[:, 8:] = 0
    assert [(r["index"], r["shift"]) for r in recall(robam, moved)] == [
        (k, [2, -1]) for k in range(20)
    ]
    assert [r["index"] for r in recall(robam, faded)] == list(range(20))


def test_poses_move_whole_pixels(robam):
    x = greys(4, (5, 5)) % 4
    train(robam, x, 4, "--turns", "--shifts", 1)
    poses = np.array(
        [
            [np.pad(np.rot90(p, k), 1)[i : i + 5, j : j + 5] for k, i, j in np.ndindex(4, 3, 3)]
            for p in x.astype(int)
        ]
    )
    apart = abs(poses[:, None, :, None] - poses[:, None]).sum((4, 5)).min((2, 3)) + 999 * np.eye(4)
    assert robam.json("certify", "m")["from_a"]["flips"] == ((apart.min(1) - 1) // 2).tolist()
    assert [(r["turns"], r["distance"]) for r in recall(robam, np.rot90(x, 3, (1, 2)))] == [
        (3, 0)
    ] * 4


def test_a_witness_is_a_picture_one_step_past_the_certificate(robam):
    train(robam, greys() % 8, 8)
    found = robam.json("certify", "m", "-o", "w.npy")
    own = greys()[found["witness"]["index"]].astype(int) % 8
    assert abs(np.load("w.npy")[0] - own).sum() == found["guaranteed_flips"] + 1


def test_one_number_leaves_a_side_of_two_values_alone(robam):
    np.save("b.npy", greys(seed=1) // 128)
    np.save("a.npy", greys())
    robam("train", "a.npy", "b.npy", "--levels", 4, "-o", "m")
    assert {"a_cells", "b"} <= set(load_file("m"))
    robam("train", "a.npy", "a.npy", "--levels", "4,9", "-o", "m")
    assert [load_file("m")[side].max() for side in ("a_cells", "b_cells")] == [3, 8]


def test_cutting_greys_is_reported(robam):
    np.save("a.npy", greys())
    assert "--levels" in robam("train", "a.npy", "-o", "m").stdout
    assert "--levels" not in robam("train", "a.npy", "--levels", 2, "-o", "m").stdout
    assert "--levels" not in robam("train", "letters", "-o", "m").stdout


def test_bad_input_is_refused(robam):
    train(robam, greys(), 4)
    for levels in ("1", "257", "2.5"):
        assert "2 to 256" in robam.error("train", "a.npy", "--levels", levels, "-o", "x")
    assert "no effect" in robam.error("train", "letters", "--levels", 4, "-o", "x")
    assert "no effect" in robam.error("train", "a.npy", "--levels", 4, "--threshold", 9, "-o", "x")
    assert "no effect" in robam.error("add", "m", "a.npy", "--levels", 5, "-o", "m")
    assert "grey" in robam.error("recall", "m", "--a", "a.npy", "-o", "x.pbm")
    np.save("unit.npy", greys() / 255)
    assert "--coding" in robam.error("recall", "m", "--a", "unit.npy")
    np.save("large.npy", greys(1, (300, 300)))
    assert "limit" in robam.error("train", "large.npy", "--levels", 256, "-o", "x")


def test_pairs_are_added_in_the_models_levels(robam):
    train(robam, greys(), 16)
    np.save("dark.npy", greys(1, seed=2) // 4)
    robam("add", "m", "dark.npy", "-o", "m")
    assert np.array_equal(load_file("m")["a_cells"][6:], np.floor(np.load("dark.npy") / 17 + 0.5))


def test_a_report_draws_greys(robam):
    np.save("a.npy", greys())
    options = "--method", "exponential", "--attack", "mask", "--seeds", 1, "--report", "r.html"
    robam("compare", "a.npy", "--levels", 16, *options)
    assert "exact" in Path("r.html").read_text()


@pytest.mark.parametrize("method", ["max-margin", "sra"])
def test_weights_store_grey_digits(robam, data, method):
    x = mnist(data, 40)
    np.save("a.npy", x[:20])
    np.save("b.npy", x[20:])
    robam("train", "a.npy", "b.npy", "--levels", 4, "--method", method, "-o", "m")
    robam("recall", "m", "--a", "a.npy", "-o", "out.npy")
    assert np.array_equal(np.load("out.npy"), 85 * np.floor(x[20:] / 85 + 0.5))


def test_the_hopfield_study_agrees_with_numpy(robam, data):
    x = mnist(data, 200).reshape(200, -1) / 255
    study = robam.json("reproduce", "hopfield", "--quick", "--data", data / ".")["studies"][0]
    found = {
        row["name"]: row["recalled"]
        for row in study["rows"]
        if (row["pairs"], row["attack"]) == (200, "mask")
    }
    cues = x * (np.arange(784) < 392)
    for name, scores in {
        "manhattan": -abs(cues[:, None] - x).sum(2),
        "euclidean": -((cues[:, None] - x) ** 2).sum(2),
        "dot-product": cues @ x.T / x.sum(1),
    }.items():
        assert found[name] == np.mean(((x[scores.argmax(1)] - x) ** 2).sum(1) <= 60)
    assert found["robam"] >= 0.98
