"""max-margin and pseudo-inverse through the command, with NumPy as the oracle."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

MAX_MARGIN = ("--method", "max-margin", "-o", "m.safetensors")


def save_random_pairs(count, a_width, b_width):
    random = np.random.default_rng(0)
    a, b = (random.choice([-1, 1], (count, width)) for width in (a_width, b_width))
    np.save("a.npy", a)
    np.save("b.npy", b)
    return a, b


def least_margin(path):
    model = load_file(path)
    a, b = (model[side].reshape(len(model[side]), -1).astype(float) for side in "ab")
    weights = model["weights.0"].astype(float)
    return min((a @ weights * b).min(), (b @ weights.T * a).min())


def test_the_default_is_8_bit_weights_near_their_bound(robam):
    save_random_pairs(12, 70, 50)
    report = robam.json("train", "a.npy", "b.npy", *MAX_MARGIN)
    assert load_file("m.safetensors")["weights.0"].dtype == np.int8
    assert report["margin"] == pytest.approx(least_margin("m.safetensors") / 127)
    assert 0.98 * report["margin_bound"] < report["margin"] <= report["margin_bound"]


def test_a_fault_map_means_the_same_however_it_is_saved(robam):
    save_random_pairs(4, 30, 20)
    # The first and last rows and columns are all healthy, so as text they are all empty.
    faults = np.full((30, 20), np.nan)
    faults[3, 4], faults[7, 1], faults[28, 18] = 1, -1, 0
    np.save("faults.npy", faults)
    np.save("turned.npy", faults.T.astype(np.float32))
    np.savetxt("nan.csv", faults, delimiter=",")
    with open("empty.csv", "w", encoding="utf-8-sig", newline="\r\n") as file:
        for row in faults:
            print(",".join("" if np.isnan(cell) else f"{cell:g}" for cell in row), file=file)

    results = []
    for name in ("faults.npy", "turned.npy", "nan.csv", "empty.csv"):
        report = robam.json("train", "a.npy", "b.npy", *MAX_MARGIN, "--faults", name)
        assert report["stuck_cells"] == 3
        results.append(load_file("m.safetensors")["weights.0"])
    stuck = ~np.isnan(faults)
    assert (results[0][stuck] == 127 * faults[stuck]).all()
    assert all((weights == results[0]).all() for weights in results)

    np.save("mask.npy", stuck)
    assert "healthy" in robam.error("train", "a.npy", "b.npy", *MAX_MARGIN, "--faults", "mask.npy")


def test_too_many_pairs_are_reported_and_most_are_kept(robam):
    save_random_pairs(60, 40, 30)
    process = robam("train", "a.npy", "b.npy", *MAX_MARGIN, status=3)
    assert "No matrix of 8-bit weights can store" in process.stdout + process.stderr
    assert robam.json("info", "m.safetensors")["stored"] >= 30


def test_the_letters_are_stored(robam, data):
    robam("train", data / "letters_upper.npy", data / "letters_lower.npy", *MAX_MARGIN)
    assert least_margin("m.safetensors") > 0


def test_mnist_pairs_are_stored(robam, data):
    with gzip.open(data / "mnist-2000-images-idx3-ubyte.gz") as file:
        digits = np.frombuffer(file.read(), np.uint8, offset=16).reshape(-1, 28, 28)
    np.save("a.npy", digits[:20])
    np.save("b.npy", digits[20:40])
    robam("train", "a.npy", "b.npy", *MAX_MARGIN)
    assert least_margin("m.safetensors") > 0


@pytest.mark.parametrize("count", [8, 40])
def test_pseudo_inverse_matches_numpy(robam, count):
    a, b = save_random_pairs(count, 30, 20)
    # A pair given twice makes the patterns dependent.
    a, b = np.vstack([a, a[:1]]), np.vstack([b, b[:1]])
    np.save("a.npy", a)
    np.save("b.npy", b)
    command = ("train", "a.npy", "b.npy", "--method", "pseudo-inverse", "-o", "m.safetensors")
    report = robam.json(*command, status=0 if count == 8 else 3)
    assert (report["rank_a"], report["rank_b"]) == (min(count, 30), min(count, 20))
    model = load_file("m.safetensors")
    np.testing.assert_allclose(model["weights.0"], np.linalg.pinv(a) @ b, atol=1e-10)
    np.testing.assert_allclose(model["backward.0"].T, np.linalg.pinv(b) @ a, atol=1e-10)


@pytest.mark.parametrize("seed", range(8))
def test_pseudo_inverse_does_not_store_a_pair_by_rounding_luck(robam, seed):
    # Least squares on so few bits leaves many fields at exactly zero.
    random = np.random.default_rng(seed)
    a, b = ((random.permutation(16)[:6, None] >> np.arange(4) & 1) * 2 - 1 for _ in "ab")
    np.save("a.npy", a)
    np.save("b.npy", b)
    margins = np.hstack([x @ np.linalg.pinv(x) @ y * y for x, y in ((a, b), (b, a))])
    command = ("train", "a.npy", "b.npy", "--method", "pseudo-inverse", "-o", "m.safetensors")
    assert robam.json(*command, status=None)["stored"] == (margins.min(1) > 1e-9).sum()


def share_recalled(path, damage):
    """From each side, by settling in NumPy."""
    model = load_file(path)
    a, b = (model[side].reshape(len(model[side]), -1).astype(float) for side in "ab")
    weights, shares = model["weights.0"].astype(float), []
    for matrix, own, partners in ((weights, a, b), (weights.T, b, a)):
        far = np.sign(damage(own) @ matrix)
        for _ in range(10):
            far = np.sign(np.sign(far @ matrix.T) @ matrix)
        shares.append((far == partners).all(1).mean())
    return np.array(shares)


def half_masked(patterns):
    return patterns * (np.arange(patterns.shape[1]) < patterns.shape[1] // 2)


def noisy(sigma):
    return lambda patterns: patterns + np.random.default_rng(0).normal(0, sigma, patterns.shape)


def save_sparse_pairs(count, a_width, b_width):
    random = np.random.default_rng(0)
    for name, width in (("a.npy", a_width), ("b.npy", b_width)):
        # As in pictures, the ink comes in strokes, and more of it in some places than in others.
        strokes = random.random((count, width // 4)) < 0.4 * random.random(width // 4)
        np.save(name, np.where(strokes.repeat(4, axis=1), 1, -1))


@pytest.mark.parametrize(("bits", "keep"), [(8, 0.9), (8, 0.5), (2, 0.7), (1, 0.7)])
def test_keep_holds_its_share_of_the_guarantee_and_bears_more_damage(robam, bits, keep):
    save_sparse_pairs(24, 320, 280)
    command = ("train", "a.npy", "b.npy", *MAX_MARGIN, "--weight-bits", bits)
    widest = robam.json(*command)
    before = share_recalled("m.safetensors", half_masked) + share_recalled(
        "m.safetensors", noisy(1.5)
    )
    kept = robam.json(*command, "--keep", keep)
    after = share_recalled("m.safetensors", half_masked) + share_recalled(
        "m.safetensors", noisy(1.5)
    )
    assert after.sum() > before.sum() + 0.3, (before, after)
    assert kept["guaranteed_flips"] >= keep * widest["guaranteed_flips"] > 0
    assert kept["widest_margin"] == widest["margin"]
    assert kept["margin"] == least_margin("m.safetensors") / kept["full_scale"]
    assert robam.json("certify", "m.safetensors")["exact"]
    levels = set(np.unique(load_file("m.safetensors")["weights.0"]))
    assert levels <= set(range(-kept["full_scale"], kept["full_scale"] + 1)) - {
        0 if bits == 1 else None
    }


def test_keep_leaves_stuck_cells_alone_and_does_not_depend_on_the_threads(robam):
    save_sparse_pairs(8, 152, 120)
    faults = np.random.default_rng(1).choice([np.nan, 1, 0], (152, 120), p=[0.9, 0.05, 0.05])
    np.save("faults.npy", faults)
    results = []
    for threads in (1, 3):
        options = "--faults", "faults.npy", "--keep", 0.8, "--threads", threads
        assert "widest_margin" in robam.json("train", "a.npy", "b.npy", *MAX_MARGIN, *options)
        results.append(load_file("m.safetensors")["weights.0"])
    stuck = ~np.isnan(faults)
    assert (results[0][stuck] == 127 * faults[stuck]).all()
    assert (results[0] == results[1]).all()


def test_keep_spends_the_margin_of_labels_on_the_patterns(robam):
    save_sparse_pairs(24, 320, 4)
    Path("labels.txt").write_text("\n".join(f"n{k}" for k in range(24)))
    command = ("train", "a.npy", "labels.txt", "--coding", ",labels", *MAX_MARGIN)
    widest, kept = (robam.json(*command, *keep) for keep in ((), ("--keep", 0.9)))
    assert kept["guaranteed_flips"] > widest["guaranteed_flips"]


def test_keep_at_its_limits(robam):
    save_random_pairs(6, 40, 30)
    command = ("train", "a.npy", "b.npy", *MAX_MARGIN)
    robam(*command)
    default = load_file("m.safetensors")["weights.0"]
    robam(*command, "--keep", 1)
    assert (load_file("m.safetensors")["weights.0"] == default).all()
    assert robam.json(*command, "--keep", 0)["stored"] == 6
    assert "from 0 to 1" in robam.error(*command, "--keep", 90)
    assert "only one" in robam.error(*command, "--keep", 0.9, "--fit-thresholds")
    stopped = robam(*command, "--keep", 0.9, "--time-limit", 0, status=None)
    assert "these have the widest margin" in stopped.stdout + stopped.stderr


def test_keep_stores_no_fewer_of_too_many_pairs(robam):
    save_random_pairs(30, 20, 16)
    command = ("train", "a.npy", "b.npy", *MAX_MARGIN)
    widest, kept = (robam.json(*command, *keep, status=3) for keep in ((), ("--keep", 0.5)))
    assert kept["stored"] >= widest["stored"] > 0


@pytest.mark.unsanitized
def test_keep_on_the_script_pairs(robam, data):
    pairs = data / "script_regular.npy", data / "script_seal.npy", "--pairs", 100
    assert robam.json("train", *pairs, *MAX_MARGIN, "--keep", 0.9)["guaranteed_flips"] >= 27
    assert (share_recalled("m.safetensors", half_masked) >= 0.95).all()
    assert (share_recalled("m.safetensors", noisy(3.5)) >= [0.55, 0.4]).all()
