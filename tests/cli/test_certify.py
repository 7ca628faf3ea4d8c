"""`robam certify` and the methods that weight the pairs, against NumPy."""

import zlib
from math import comb

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

MODEL = "m.safetensors"
WANG = ("000111001,111001110,110110101", "010000111,100000001,101001010")
WEIGHTED = ["multiple-training", "genetic", "max-tolerance"]


def save_random_pairs(count, a_bits, b_bits, seed=0):
    rng = np.random.default_rng(seed)
    a, b = (rng.choice(np.int8([-1, 1]), (count, bits)) for bits in (a_bits, b_bits))
    np.save("a.npy", a)
    np.save("b.npy", b)
    return a, b


def flips_by_sorting(patterns, weights, partners, thresholds=0):
    flips = []
    for pattern, partner in zip(patterns, partners, strict=True):
        votes = pattern[:, None] * weights.astype(float) * partner
        margins = votes.sum(0) - thresholds * partner
        worst_first = -np.sort(-np.maximum(votes, 0), axis=0)
        holds = (margins - 2 * worst_first.cumsum(0) > 0).all(1)
        flips.append(int(holds.sum()) if (margins > 0).all() else -1)
    return np.array(flips)


def lookup_flips(patterns):
    distances = (patterns[:, None] != patterns).sum(2)
    np.fill_diagonal(distances, patterns.size)
    return ((distances.min(1) - 1) // 2).tolist()


@pytest.mark.parametrize(
    "method",
    [
        "hebbian",
        "hebbian --threshold-a 7.5 --threshold-b -20",
        "pseudo-inverse",
        "max-tolerance",
        "max-margin --iterations 50",
    ],
)
def test_flips_are_those_of_the_saved_matrix(robam, method):
    a, b = save_random_pairs(9, 120, 90)
    robam("train", "a.npy", "b.npy", "-o", MODEL, "--method", *method.split(), status=None)
    saved, report = load_file(MODEL), robam.json("certify", MODEL)
    forward = saved["weights.0"]
    from_a = flips_by_sorting(a, forward, b, saved.get("threshold_b", 0))
    from_b = flips_by_sorting(b, saved.get("backward.0", forward).T, a, saved.get("threshold_a", 0))
    weaker = np.minimum(from_a, from_b)
    assert weaker.max() > 0
    for key, flips, patterns in [("from_a", from_a, a), ("from_b", from_b, b)]:
        assert report[key]["flips"] == np.where(weaker < 0, -1, flips).tolist()
        assert report[key]["lookup_flips"] == lookup_flips(patterns)
        assert report[key]["ceiling"] == min(lookup_flips(patterns))
    assert report["exact"]
    assert report.get("well_radius") == (None if "backward.0" in saved else weaker.min() + 1)
    assert [weaker[entry["index"]] for entry in report["weakest"]] == sorted(weaker)


@pytest.mark.parametrize(
    ("weights", "radius", "objective"),
    [
        ("14,14,15", 2, -70292166763551),
        ("13,13,14", 2, -70292166765663),
        ("1,1,1", 2, -1756694133684535),
        ("4,3,4", 1, None),
    ],
)
def test_the_papers_objective_lies_within_its_equation_14(robam, weights, radius, objective):
    robam(
        "train",
        "shen-cruz",
        "-o",
        MODEL,
        "--method",
        "hebbian",
        "--pair-weights",
        weights,
    )
    report = robam.json("certify", MODEL, "--objective")
    f = int(report["objective"])
    assert report["well_radius"] == radius
    assert objective in (f, None)
    states = [3 * comb(50, distance) for distance in range(1, 6)]
    penalties = [int(text) for text in report["penalties"]]
    worst = sum(h * count for h, count in zip(penalties[radius:], states[radius:], strict=True))
    assert sum(states[:radius]) - worst <= f <= sum(states) - 1 - penalties[radius]
    assert f"objective f = {f}" in robam("certify", MODEL, "--objective").stdout


def test_the_papers_example_by_each_search(robam):
    genetic = robam.json("train", "shen-cruz", "-o", MODEL, "--method", "genetic")
    assert genetic["pair_weights"] == [14, 14, 15]
    assert genetic["history"]["fitness"][-1] == int(genetic["objective"]) == -70292166763551
    best = robam.json("train", "shen-cruz", "-o", MODEL, "--method", "max-tolerance")
    assert (best["well_radius"], best["proved"]) == (2, True)
    robam("train", "shen-cruz", "-o", MODEL, "--method", "max-margin")
    assert robam.json("certify", MODEL)["well_radius"] == 4


def test_wangs_pairs_need_weights(robam):
    lost = robam.json("train", *WANG, "-o", MODEL, "--method", "hebbian", status=3)
    assert lost["unstored"] == ["1"]
    report = robam.json("certify", MODEL, "--witness")
    assert report["well_radius"] == 0
    assert (report["witness"]["index"], report["witness"]["flipped"]) == (1, [])
    assert "not stored" in robam("certify", MODEL).stdout
    for method in WEIGHTED:
        assert robam.json("train", *WANG, "-o", MODEL, "--method", method)["stored"] == 3


@pytest.mark.parametrize("method", ["max-tolerance", "exponential"])
@pytest.mark.parametrize(("side", "name"), [("a", "cue.npy"), ("b", "cue.csv")])
def test_recall_gets_the_witness_wrong_in_its_first_pass(robam, method, side, name):
    a, b = save_random_pairs(4, 60, 50)
    robam("train", "a.npy", "b.npy", "-o", MODEL, "--method", method)
    report = robam.json("certify", MODEL, "--pair", 2, "--from", side, "-o", name)
    witness = report["witness"]
    pattern, partner = (a[2], b[2]) if side == "a" else (b[2], a[2])
    cue = np.array([1 if bit == "1" else -1 for bit in witness["cue"]])
    assert np.flatnonzero(cue != pattern).tolist() == witness["flipped"]
    assert len(witness["flipped"]) == report[f"from_{side}"]["flips"][2] + 1
    for source in (name, witness["cue"]):
        (result,) = robam.json("recall", MODEL, f"--{side}", source, "--trace")["results"]
        field = np.array(result["trace"][0]["field"])
        assert np.flatnonzero(field * partner <= 0).tolist() == witness["wrong_bits"] != []
        assert not (result["guaranteed"] and result["index"] == 2)


@pytest.mark.parametrize("method", ["exponential --beta 0.1", "sra"])
def test_a_lower_bound_is_shown_beside_attacks(robam, method):
    save_random_pairs(4, 64, 48)
    robam("train", "a.npy", "b.npy", "-o", MODEL, "--method", *method.split())
    report = robam.json("certify", MODEL)
    assert not report["exact"]
    assert "well_radius" not in report
    assert len(report["weakest"]) == 4
    for entry in report["weakest"]:
        for key in ("from_a", "from_b"):
            assert entry[key]["flips"] < entry[key]["broken_at_flips"]
            assert 0 < report[key]["eps"][entry["index"]] <= entry[key]["broken_at_eps"]
    assert "broken at" in robam("certify", MODEL).stdout


def test_requests_that_cannot_be_met_say_why(robam, tmp_path):
    robam("train", "shen-cruz", "-o", MODEL, "--method", "hebbian")
    before = (tmp_path / MODEL).read_bytes()
    assert "--count-budget" in robam.error("certify", MODEL, "--objective", "--count-budget", 10)
    assert "'nine'" in robam.error("certify", MODEL, "--pair", "nine")
    robam.error("certify", MODEL, "-o", MODEL)
    assert (tmp_path / MODEL).read_bytes() == before

    robam("train", "1100", "101", "-o", MODEL)
    assert "one matrix" in robam.error("certify", MODEL, "--objective")
    assert robam.json("certify", MODEL, "--witness")["witness"] is None
    assert "no witness" in robam.error("certify", MODEL, "-o", "cue.npy")
    assert not (tmp_path / "cue.npy").exists()


@pytest.mark.parametrize(("method", "count"), list(zip(WEIGHTED, [3, 50, 200], strict=True)))
def test_no_weights_store_the_script_pairs(robam, data, method, count):
    sides = data / "script_regular.npy", data / "script_seal.npy"
    report = robam.json(
        "train", *sides, "--pairs", count, "-o", MODEL, "--method", method, status=3
    )
    assert report["proved"]
    assert 2 <= len(report["conflicting_pairs"]) <= 5
    assert robam.json("certify", MODEL)["well_radius"] == 0


def test_certify_does_not_trust_the_saved_certificate(robam):
    robam("train", "shen-cruz", "--method", "hebbian", "-o", "m")
    with safe_open("m", "np") as model:
        metadata = model.metadata()
    tensors = load_file("m")
    tensors["certificate.flips_a"][:] = 9
    # The checksum as docs/model-file.md gives it.
    types = {"int8": "I8", "int32": "I32", "float64": "F64"}
    summed = "".join(f"{k}\0{v}\0" for k, v in sorted(metadata.items()) if k != "checksum").encode()
    for name, array in sorted(tensors.items()):
        shape = "x".join(map(str, array.shape))
        summed += f"{name}\0{types[array.dtype.name]}\0{shape}\0".encode() + array.tobytes()
    save_file(tensors, "forged", {**metadata, "checksum": f"crc32:{zlib.crc32(summed):08x}"})
    assert robam.json("certify", "forged")["from_a"]["flips"] == [2, 4, 1]
