import csv
import gzip
import itertools
import struct
from pathlib import Path

import numpy as np
import pytest
from conftest import COMMAND
from safetensors.numpy import load_file


@pytest.fixture(scope="module")
def sets(tmp_path_factory):
    """The real sets' layout, with patterns so small that every study takes a moment."""
    folder = tmp_path_factory.mktemp("sets")
    random = np.random.default_rng(1)
    for name in ["script_regular", "script_seal", "letters_upper", "letters_lower"]:
        np.save(folder / f"{name}.npy", random.choice([-1, 1], (40, 7, 7)).astype(np.int8))
    digits = random.choice([0, 255], (40, 7, 7)).astype(np.uint8)
    idx = struct.pack(">4I", 0x803, *digits.shape) + digits.tobytes()
    (folder / "t10k-images-idx3-ubyte.gz").write_bytes(gzip.compress(idx))
    return folder


@pytest.fixture(scope="module")
def everything(sets):
    result = COMMAND.json("reproduce", "all", "--quick", "--data", sets, "--csv", sets / "all.csv")
    return {study["name"]: study for study in result["studies"]}


def test_every_listed_study_measures_all_that_it_judges(robam, everything):
    assert list(everything) == [study["name"] for study in robam.json("reproduce")["studies"]]
    for study in everything.values():
        assert study["complete"]
        assert study["claims"]
        assert all(cell["ours"] for table in study["tables"] for cell in table["cells"])
        for claim in study["claims"]:
            assert all(check["value"] is not None for check in claim["checks"]), claim


def test_a_verdict_follows_from_the_checks_shown(everything):
    verdicts = set()
    for claim in (claim for study in everything.values() for claim in study["claims"]):
        cases = itertools.groupby(claim["checks"], lambda check: check["condition"])
        passed = [condition for condition, checks in cases if all(c["passed"] for c in checks)]
        expected = "does not hold" if not passed else "holds only" if passed[0] else "holds"
        assert (claim["verdict"], claim["condition"]) == (expected, (passed or [None])[0])
        verdicts.add(expected)
    assert {"holds", "does not hold"} <= verdicts


def test_our_side_of_a_table_is_what_compare_measures(robam, sets, everything):
    sides = [sets / "script_regular.npy", sets / "script_seal.npy"]
    plan = [
        "--pairs",
        10,
        "--seeds",
        1,
        "--method",
        "bp:start=normal,hidden=256,rate=1e-3,epochs=300",
    ]
    rows = robam.json("compare", *sides, *plan, "--attack", "noise:sigma=3.5")["rows"]
    cells = {
        cell["column"]: cell
        for cell in everything["ablation"]["tables"][3]["cells"]
        if (cell["name"], cell["attack"]) == ("bp, large start", "noise:sigma=3.5")
    }
    assert (cells["output B"]["paper"], cells["output A"]["paper"]) == (1.964, 1.958)
    assert [cells[f"output {far}"]["ours"]["mean"] for far in "BA"] == [
        row["output_mse"] for row in rows
    ]


def test_a_study_alone_gives_what_it_gives_among_all(robam, sets, everything):
    (alone,) = robam.json("reproduce", "script", "--quick", "--data", sets)["studies"]
    assert alone["claims"] == everything["script"]["claims"]
    assert alone["runs"] == everything["script"]["runs"]
    assert "no test of the paper" in alone["notes"][0]
    with open(sets / "all.csv", newline="", encoding="utf-8") as file:
        written = [row for row in csv.DictReader(file) if row["study"] == "script"]
    assert [float(row["output_mse"]) for row in written] == [
        row["output_mse"] for row in alone["rows"]
    ]


def lost_states(a, b, weights, flips):
    """Settles every state so many flips from a pair, with either side first."""
    matrix = a.T @ (np.array(weights)[:, None] * b)
    chosen = np.array(list(itertools.combinations(range(50), flips)))
    masks = np.ones((len(chosen), 50), int)
    np.put_along_axis(masks, chosen, -1, 1)
    lost = 0
    for stored, first in itertools.product(np.hstack([a, b]), (0, 1)):
        states = np.hsplit(stored * masks, 2)
        for step in range(first, 20):
            near, far = step % 2, 1 - step % 2
            field = states[near] @ (matrix.T if near else matrix)
            states[far] = np.where(field == 0, states[far], np.sign(field))
        lost += (np.hstack(states) != stored).any(1).sum()
    return lost


def test_shen_and_cruz_are_reproduced(robam, everything):
    study = everything["shen-cruz"]
    assert [claim["verdict"] for claim in study["claims"]] == ["holds"] * 5
    robam("train", "shen-cruz", "-o", "pairs.safetensors")
    a, b = (load_file("pairs.safetensors")[side].reshape(3, 25).astype(int) for side in "ab")
    measures = {run["name"]: run["measures"] for run in study["runs"]}
    for name, weights in [("genetic", (14, 14, 15)), ("hebbian", (1, 1, 1))]:
        for flips in (1, 2):
            assert measures[name][f"lost_at_{flips}"] == lost_states(a, b, weights, flips)


def test_the_text_and_the_page_show_the_paper_beside_us(robam):
    text = robam("reproduce", "shen-cruz", "--quick", "--report", "page.html").stdout
    assert "built-in pairs" in text
    assert ["paper", "ours"] * 5 == next(x for x in text.splitlines() if "ours" in x).split()[2:]
    assert text.count("Verdict: holds\n") == 5
    assert "Training on 3 pairs: fitness" in Path("page.html").read_text(encoding="utf-8")


def test_mistakes_are_refused(robam, sets):
    assert "shen-cruz, letters" in robam.error("reproduce", "table-9")
    assert "not a folder" in robam.error("reproduce", "script", "--data", "absent")
    assert "script_regular.npy" in robam.error("reproduce", "script", "--data", ".")
    assert "50" in robam.error("reproduce", "script", "--data", sets)
    onto_input = ["--quick", "--data", sets, "--csv", sets / "script_seal.npy"]
    assert "would overwrite" in robam.error("reproduce", "script", *onto_input)


def test_dummy_bits_agree_with_enumeration_in_numpy(robam):
    (study,) = robam.json("reproduce", "shen-cruz", "--quick")["studies"]
    cells = {(c["name"], c["column"]): c["ours"]["mean"] for c in study["tables"][1]["cells"]}
    robam("train", "shen-cruz", "-o", "m")
    plain = [load_file("m")[side].reshape(3, 25).astype(int) for side in "ab"]
    for dummies in (0, 16):
        extra = np.tile([[1, 1, 1, 1], [1, -1, 1, -1], [1, 1, -1, -1]], dummies // 4)
        a, b = (np.hstack([side, extra]) for side in plain)
        lost, radius = 0, np.inf
        for near, far in ((a, b), (b, a)):
            matrix = near.T @ far
            for x, y in zip(near, far, strict=True):
                votes = -np.sort(-x[:, None] * matrix * y, axis=0)
                left = (votes.sum(0) - 2 * votes.cumsum(0)).min(1)
                radius = min(radius, 1 + np.argmax(left <= 0))
                flips = np.array(list(itertools.combinations(range(25), 4)))
                cues = np.tile(np.r_[x[:25], np.zeros(dummies)], (len(flips), 1))
                cues[np.arange(len(flips))[:, None], flips] *= -1
                answers = np.zeros_like(cues)
                for _ in range(8):
                    answers = np.sign(2 * cues @ matrix + answers)
                    cues = np.sign(2 * answers @ matrix.T + cues)
                lost += (answers[:, :25] != y[:25]).any(1).sum()
        name = f"hebbian with {dummies} dummy bits"
        assert (cells[name, "F"], cells[name, "at 4"]) == (radius, lost)
