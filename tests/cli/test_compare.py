import csv
import json
import os
import re
import shlex
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

QUICK = ["--method", "hebbian", "--method", "exponential", "--attack", "noise:sigma=1,3"]


@pytest.fixture
def sides(robam):
    random = np.random.default_rng(0)
    a, b = (random.choice([-1, 1], (12, bits)).astype(np.int8) for bits in (40, 30))
    np.save("a.npy", a)
    np.save("b.npy", b)
    return a, b


def read_rows(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_capacity_sweep_agrees_with_numpy(robam, sides):
    rows = robam.json("compare", "a.npy", "b.npy", "--pairs", "3,7,12", *QUICK)["rows"]
    assert len(rows) == 3 * 2 * 2 * 2 * 3
    for row in rows:
        count = row["pairs"]
        a, b = (side[:count].astype(int) for side in sides)
        apart = ~np.eye(count, dtype=bool)
        nearest = min(((x.shape[1] - x @ x.T) // 2)[apart].min() for x in (a, b))
        assert row["ceiling"] == (nearest - 1) // 2
        if row["name"] == "exponential":
            assert (row["stored"], row["flips"]) == (count, row["ceiling"])
        else:
            matrix = a.T @ b
            held = ((a @ matrix) * b > 0).all(1) & ((b @ matrix.T) * a > 0).all(1)
            assert row["stored"] == held.sum()
            assert (row["flips"] >= 0) == held.all()


def test_the_summary_and_the_csv_follow_from_the_rows(robam, sides):
    result = robam.json("compare", "a.npy", "b.npy", *QUICK, "--seed", 5, "--csv", "rows.csv")
    assert result["seeds"] == [5, 6, 7]
    assert any(line["recalled"]["spread"] > 0 for line in result["summary"])
    for line in result["summary"]:
        same = [
            r for r in result["rows"] if all(r[k] == line[k] for k in ("name", "attack", "from"))
        ]
        values = [row["recalled"] for row in same]
        assert line["recalled"] == pytest.approx(
            {
                "mean": np.mean(values),
                "spread": np.std(values, ddof=1),
                "least": min(values),
                "most": max(values),
            }
        )
    for written, row in zip(read_rows("rows.csv"), result["rows"], strict=True):
        assert list(written) == list(row)
        for key, value in row.items():
            parsed = written[key] if isinstance(value, str) else json.loads(written[key] or "null")
            assert parsed == (pytest.approx(value, abs=1e-6) if key == "seconds" else value)


def test_the_recorded_command_repeats_the_result_on_other_threads(robam, sides):
    os.rename("a.npy", "it's a.npy")
    first = robam.json("compare", "it's a.npy", "b.npy", *QUICK, "--method", "sra:hidden=24")
    again = robam(*shlex.split(first["command"])[1:], "--threads", 1).stdout
    for one, other in zip(first["rows"], json.loads(again)["rows"], strict=True):
        assert one | {"seconds": 0} == other | {"seconds": 0}


def test_a_ready_model_stands_beside_the_standard_methods(robam, sides):
    robam("train", "a.npy", "b.npy", "--pairs", 4, "--method", "hebbian", "-o", "=old.safetensors")
    arguments = ["--pairs", 4, "--seeds", 1, "--attack", "noise", "--csv", "rows.csv"]
    rows = robam.json("compare", "a.npy", "b.npy", "--model", "=old.safetensors", *arguments)[
        "rows"
    ]
    by_name = {row["name"]: row for row in rows}
    assert {"max-margin", "same", "noise-trained", "exponential"} < set(by_name)
    assert by_name["=old.safetensors"] == by_name["hebbian"] | {
        "name": "=old.safetensors",
        "seconds": None,
    }
    assert read_rows("rows.csv")[-1]["name"] == "'=old.safetensors"


def test_patterns_that_share_labels_are_compared_from_a(robam, sides):
    Path("labels.txt").write_text("cat\ndog\nowl\n" * 4)
    rows = robam.json("compare", "a.npy", "labels.txt", "--report", "page.html")["rows"]
    assert {(row["name"], row["from"]) for row in rows} == {("exponential", "a")}


def test_many_pairs_leave_the_slow_methods_out_and_say_so(robam):
    np.save("many.npy", np.random.default_rng(3).choice([-1, 1], (201, 30)))
    process = robam("compare", "many.npy", "--attack", "clean", "--json")
    names = {row["name"] for row in json.loads(process.stdout)["rows"]}
    assert names == {"hebbian", "pseudo-inverse", "exponential"}
    assert "left out" in process.stderr


@pytest.mark.parametrize(
    "pairs", [("1", "0"), ("101,011", "1,0"), ("100,010,001,111", "00,01,10,11")]
)
def test_the_smallest_sets_go_through_every_standard_method(robam, pairs):
    result = robam.json("compare", *pairs, "--seeds", 1, "--report", "page.html")
    assert len(result["runs"]) == 7
    markup = re.sub(r"base64,[^\"]*", "", Path("page.html").read_text(encoding="utf-8"))
    assert not re.search(r"\b(nan|inf)\b", markup)


def test_the_table_has_a_column_for_each_method(robam, sides):
    lines = robam("compare", "a.npy", "b.npy", *QUICK, "--seeds", 1).stdout.splitlines()
    assert lines[1].split() == ["pairs", "from", "hebbian", "exponential"]
    assert lines[2].split()[:2] == ["12", "stored"]
    assert lines[2].split()[-1] == "12"


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_study_keeps_its_finished_rows(robam, sides, how):
    endless = ["--method", "bp:epochs=10000000,hidden=8", "--csv", "rows.csv", "--json"]
    command = [robam.path, "compare", "a.npy", "b.npy", *QUICK, *endless, "--report", "page.html"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline and not (
            Path("rows.csv").exists() and len(read_rows("rows.csv")) == 8
        ):
            time.sleep(0.01)
        process.send_signal(how)
        output, _ = process.communicate()
    assert [row["name"] for row in read_rows("rows.csv")] == ["hebbian"] * 4 + ["exponential"] * 4
    if how == signal.SIGINT:
        result = json.loads(output)
        assert (process.returncode, result["complete"], len(result["rows"])) == (1, False, 8)
        assert "stopped early" in Path("page.html").read_text(encoding="utf-8")


def test_an_earlier_csv_is_begun_afresh_as_the_help_says(robam, sides):
    for seed in 3, 4:
        robam("compare", "a.npy", "b.npy", *QUICK, "--seeds", 1, "--seed", seed, "--csv", "r.csv")
    assert {row["seed"] for row in read_rows("r.csv")} == {"4"}
    assert "begun afresh" in " ".join(robam("compare", "--help").stdout.split())


def test_a_method_that_fails_is_named_and_the_earlier_rows_stay(robam, sides):
    failing = "hebbian:pair-weights=1,2"
    process = robam("compare", "a.npy", "b.npy", *QUICK, "--method", failing, status=2)
    assert failing in process.stderr
    assert "exponential" in process.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--csv", "a.npy"], "would overwrite a.npy"),
        (["--report", "./b.npy"], "would overwrite b.npy"),
        (["--report", "old.csv"], "would overwrite old.csv"),
        (["--report", "absent/page.html"], "absent"),
        (["--figures", "a.npy"], "not a writable folder"),
        (["--method", "sra:epoch=3"], "no option 'epoch'"),
        (["--attack", "nose"], "no attack 'nose'"),
        (["--pairs", "5,13"], "13"),
    ],
)
def test_mistakes_are_refused_and_no_file_changes(robam, sides, arguments, message):
    Path("old.csv").write_text("kept")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    keep = [] if "--csv" in arguments else ["--csv", "old.csv"]
    assert message in robam.error("compare", "a.npy", "b.npy", *keep, *arguments)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_weights_of_one_bit_take_one_bit(robam):
    args = ["--method", "max-margin:weight-bits=1,2", "--attack", "clean", "--seeds", 1]
    rows = robam.json("compare", "random:pairs=4,bits=32", *args)["rows"]
    assert sorted({row["weight_bytes"] for row in rows}) == [128, 256]
