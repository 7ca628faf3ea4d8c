"""The command and Python are each run, and must say the same."""

import csv
import json
import os
import pickle
import re
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import robam


@pytest.fixture
def answer(command):
    return lambda *args: json.loads(command(*args, "--json"))


@pytest.fixture(params=["exponential", "pseudo-inverse", "sra"])
def bam(request):
    robam.BAM(request.param).fit(robam.read_pairs("letters", pairs=4)).save("m")
    return robam.load("m")


def test_recall(bam, answer):
    cues = bam.pairs_.a + np.random.default_rng(0).normal(0, 1, (4, 28, 28)).astype(np.float32)
    cues[3] = -1
    np.save("cues.npy", cues)
    result = bam.recall("cues.npy", top=2, trace=True, coding="bipolar")
    rows = answer("recall", "m", "--a", "cues.npy", "--top", 2, "--trace", "--coding", "bipolar")
    assert result.rows == rows["results"] == pickle.loads(pickle.dumps(result)).rows
    assert {row["outcome"] for row in result.rows} > {"stored"}
    # The arrays are made apart from the rows.
    for key, column in vars(result).items():
        if isinstance(column, np.ndarray) and not key.startswith(("bits", "cues", "top")):
            assert column.tolist() == [-1 if r[key] is None else r[key] for r in result.rows], key
    assert result.top_index.tolist() == [[n["index"] for n in r["neighbours"]] for r in result.rows]


def test_evaluate_samples_the_same_pairs(answer):
    bam = robam.BAM().fit(robam.read_pairs("random:pairs=1500,bits=1024"))
    bam.save("m")
    rows = bam.evaluate("worst:flips=0", trials=1)
    assert rows == answer("evaluate", "m", "--attack", "worst:flips=0", "--trials", 1)["rows"]
    assert rows[0]["sampled"] and rows[0]["pairs"] < 1500
    assert bam.evaluate("worst:flips=0", trials=1, all_pairs=True)[0]["pairs"] == 1500


def test_evaluate_with_a_sweep(bam, answer):
    attacks = ["noise:sigma=1,3", "worst:flips=9"]
    rows = bam.evaluate(attacks, trials=2, random_state=5, pairs=3, rounds=4)
    flags = "--trials", 2, "--seed", 5, "--pairs", 3, "--rounds", 4
    assert rows == answer("evaluate", "m", *(f"--attack={a}" for a in attacks), *flags)["rows"]
    assert [(row["attack"], row["sweep"], row["strength"]) for row in rows[::2]] == [
        ("noise:sigma=1", "noise:sigma", 1),
        ("noise:sigma=3", "noise:sigma", 3),
        ("worst:flips=9", None, None),
    ]
    assert (
        rows[2]["input_mse"]
        == bam.evaluate("noise:sigma=3", trials=2, seed=5, pairs=3)[0]["input_mse"]
    )


def test_certify(bam, answer):
    ours, printed = bam.certify(attack=True), answer("certify", "m", "--attack")
    for key in "guaranteed_flips", "exact", "well_radius", "labels", "shifts", "turns":
        assert getattr(ours, key) == printed.get(key)
    for side in "from_a", "from_b":
        for key, value in printed[side].items():
            assert np.array_equal(getattr(getattr(ours, side), key), value), key
        for entry in printed["weakest"]:
            for key, value in entry[side].items():
                assert getattr(getattr(ours, side), key)[entry["index"]] == value, key


def test_neither_trusts_a_forged_certificate(answer):
    honest = robam.BAM().fit("shen-cruz")
    honest.save("m")
    with safe_open("m", "np") as model:
        metadata = {key: value for key, value in model.metadata().items() if key != "checksum"}
    tensors = load_file("m")
    tensors["certificate.flips_a"][:] = 9
    summed = "".join(f"{key}\0{value}\0" for key, value in sorted(metadata.items())).encode()
    for name, array in sorted(tensors.items()):
        kind, shape = array.dtype.kind.upper(), "x".join(map(str, array.shape))
        summed += f"{name}\0{kind}{8 * array.itemsize}\0{shape}\0".encode() + array.tobytes()
    save_file(tensors, "forged", metadata | {"checksum": f"crc32:{zlib.crc32(summed):08x}"})
    flips = honest.certify().from_a.flips.tolist()
    assert max(flips) < 9
    assert robam.load("forged").certify().from_a.flips.tolist() == flips
    assert answer("certify", "forged")["from_a"]["flips"] == flips
    # An edit updates the file's proofs, which still rest on it.
    edited, fresh = robam.load("forged").remove(index=1), honest.remove(index=1)
    assert edited.certify().rows == fresh.certify().rows


def test_the_record_of_training(bam, answer):
    printed = answer("info", "m")
    for key, value in bam.summary_.items():
        np.testing.assert_equal(value, printed[key])


def test_compare(answer):
    methods = ["hebbian", "exponential"]
    rows = robam.compare("shen-cruz", methods=methods, attacks="flip:count=2,5", seeds=2, trials=2)
    flags = "--attack=flip:count=2,5", "--seeds=2", "--trials=2", "--csv=rows.csv"
    printed = answer("compare", "shen-cruz", *(f"--method={m}" for m in methods), *flags)
    with Path("rows.csv").open() as file:
        lines = list(csv.DictReader(file))
    assert len(rows) == 16
    for row, other, line in zip(rows, printed["rows"], lines, strict=True):
        assert list(row) == list(other) == list(line)
        assert row | {"seconds": 0} == other | {"seconds": 0}
        assert float(line["recalled"]) == row["recalled"]
    for row, other in zip(rows.summary(), printed["summary"], strict=True):
        assert row["recalled"] == other["recalled"]["mean"]
        assert row["flips_least"] == other["flips"]["least"]


@pytest.mark.usefixtures("command")
@pytest.mark.parametrize(
    ("method", "options", "advice"),
    [
        ("hebbian", {}, 'method="max-margin" if you need one matrix'),
        ("exponential", {"beta": 1e-4}, "Raise `beta`"),
        ("sra", {"hidden": 2}, 'method="same", start_from="MODEL"'),
        ("bp", {"start": "normal", "time-limit": 0}, "Raise `time_limit`"),
    ],
)
def test_advice(root, method, options, advice):
    with pytest.warns(robam.NotStoredWarning, match=advice) as caught:
        robam.BAM(method, **{k.replace("-", "_"): v for k, v in options.items()}).fit("letters")
    program = os.environ.get("ROBAM", root / "build/release/robam")
    flags = [f"--{name}={value}" for name, value in options.items()]
    train = [program, "train", "letters", "--method", method, *flags, "-o", "MODEL"]
    printed = subprocess.run(train, capture_output=True, text=True).stderr.splitlines()[-1]
    ours, theirs = str(caught[0].message), printed.removeprefix("warning: ")
    assert "--" in theirs and "--" not in ours
    words = [re.findall("[A-Za-z0-9]+", text) for text in (ours, theirs)]
    assert words[0][: len(words[1])] == words[1]
