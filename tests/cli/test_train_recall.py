import os
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file

KOSKO = ("101010,111000", "1100,1010")
WANG = ("000111001,111001110,110110101", "010000111,100000001,101001010")


def bipolar(strings):
    return np.array([[1 if c == "1" else -1 for c in row] for row in strings.split(",")])


def save_random_pairs(count, a_width, b_width):
    random = np.random.default_rng(0)
    a = random.choice(np.int8([-1, 1]), (count, a_width))
    b = random.choice(np.int8([-1, 1]), (count, b_width))
    np.save("a.npy", a)
    np.save("b.npy", b)
    return a, b


@pytest.mark.parametrize("name", ["letters", "hanzi", "shen-cruz"])
def test_the_demo_recalls_what_it_guarantees(robam, name):
    report = robam.json("demo", name)
    assert report["stored"] == report["pairs"]
    attacked = report["results"][2]
    assert (attacked["index"], attacked["guaranteed"]) == (2, True)
    assert "recalled B" in robam("demo", name).stdout


def test_every_command_has_examples(robam):
    listing = robam("--help").stdout.split("Subcommands:\n")[1].split("\n\n")[0]
    names = [line.split()[0] for line in listing.splitlines()]
    assert {"demo", "train", "recall", "evaluate", "info"} <= set(names)
    for name in names:
        assert f"robam {name}" in robam(name, "--help").stdout.split("Examples:")[1]


def test_the_matrix_and_the_trace_are_the_textbook_ones(robam):
    robam("train", *KOSKO, "--method", "hebbian", "-o", "m")
    matrix = bipolar(KOSKO[0]).T @ bipolar(KOSKO[1])
    assert np.array_equal(load_file("m")["weights.0"], matrix)
    assert robam.json("info", "m")["arrays"]["weights.0"]["values"] == matrix.tolist()
    assert "   2   0   0  -2\n" in robam("info", "m").stdout

    result = robam.json("recall", "m", "--a", "01?000", "--trace")["results"][0]
    cue = np.array([-1, 1, 0, -1, -1, -1])
    b = np.sign(cue @ matrix)
    assert result["trace"][0]["field"] == (cue @ matrix).tolist()
    assert result["trace"][0]["energy"] == -cue @ matrix @ b
    assert result["trace"][1]["field"] == (matrix @ b).tolist()
    assert result["start"] == {"a": cue.tolist(), "b": [0, 0, 0, 0], "energy": 0}
    assert (result["index"], result["distance"], result["b"]) == (1, 1.5, "1010")


def test_lost_pairs_are_named_with_a_remedy(robam):
    process = robam("train", *WANG, "--method", "hebbian", "-o", "m", status=3)
    assert "does not store 1 of 3 pairs: 1." in process.stderr
    assert "--method exponential" in process.stderr
    assert robam.json("info", "m")["unstored"] == ["1"]
    report = robam.json("train", *WANG, "--method", "hebbian", "--pair-weights", "2,2,1", "-o", "m")
    assert (report["stored"], report["pair_weights"]) == (3, [2, 2, 1])


def test_the_output_is_the_far_side(robam):
    a, b = save_random_pairs(5, 40, 30)
    robam("train", "a.npy", "b.npy", "-o", "m")
    for cues, expected in [(["--a", "a.npy"], b), (["--b", "b.npy"], a)]:
        robam("recall", "m", *cues, "-o", "out.npy")
        assert np.array_equal(np.load("out.npy"), expected)
    robam("recall", "m", "--a", "a.npy", "--b", "b.npy", "-o", "out.npy")
    assert np.array_equal(np.load("out.npy"), b)


@pytest.mark.parametrize("method", ["exponential", "hebbian", "sra"])
def test_a_seed_fixes_the_bytes_on_any_threads(robam, method):
    for threads in (1, 3):
        options = ("--method", method, "--pairs", 6, "--seed", 4, "--threads", threads)
        robam("train", "letters", *options, "-o", threads, status=None)
    assert Path("1").read_bytes() == Path("3").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "a.npy", "101,110", "-o", "m"], "a.npy holds 5 patterns"),
        (["train", "absent.npy", "b.npy", "-o", "m"], "absent.npy"),
        (["train", "cut.npy", "b.npy", "-o", "m"], "cut.npy"),
        (["train", "10,01,10", "00,01,11", "-o", "m"], "patterns 0 and 2"),
        (["train", "a.npy", "b.npy", "-o", "a.npy"], "would overwrite the input"),
        (["train", "10", "01", "--faults", "a.npy", "-o", "a.npy"], "would overwrite the input"),
        (["train", "a.npy", "b.npy", "-o", "absent/m"], "cannot write absent/m"),
        (["train", "a.npy", "b.npy"], "-o model.safetensors"),
        (["train", "a.npy", "b.npy", "-o", "m", "--hidden", "9"], "has no option 'hidden'"),
        (["train", "a.npy", "b.npy", "-o", "m", "--method", "heb"], "hebbian"),
        (["train", "a.npy", "b.npy", "-o", "m", "--seed", "x"], "whole number"),
        (["recall", "m", "--a", "b.npy", "-o", "out.npy"], "b.npy"),
        (["recall", "m", "--a", "a.npy", "-o", "a.npy"], "would overwrite the input"),
        (["recall", "m", "--a", "a.npy", "--b", "1" * 30], "same number"),
        (["recall", "m"], "--a"),
        (["recall", "cut.safetensors", "--a", "a.npy"], "cut.safetensors"),
        (["recall", "a.npy", "--a", "a.npy"], "not a safetensors file"),
        (["info", "."], "cannot read"),
        (["evaluate", "m", "--attack", "blur"], "noise"),
        (["info", "m", "--fast"], "--fast"),
        (["trian"], "no command 'trian'"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(robam, arguments, message):
    save_random_pairs(5, 40, 30)
    robam("train", "a.npy", "b.npy", "-o", "m")
    Path("cut.npy").write_bytes(Path("a.npy").read_bytes()[:-9])
    Path("cut.safetensors").write_bytes(Path("m").read_bytes()[:-9])
    Path("out.npy").write_text("old")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in robam.error(*arguments)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_failed_write_leaves_the_old_model_whole(robam):
    robam("train", *KOSKO, "-o", "m")
    old = Path("m").read_bytes()
    process = robam(
        *("train", "letters", "-o", "m"),
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
    )
    assert "cannot write" in process.stderr
    assert os.listdir() == ["m"]
    assert Path("m").read_bytes() == old
    assert "No space left" in robam("train", *KOSKO, "-o", "/dev/full", status=1).stderr


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_unfinished_recall_leaves_the_old_output_whole(robam, ending):
    a, _ = save_random_pairs(5, 40, 30)
    robam("train", "a.npy", "b.npy", "-o", "m")
    np.save("cues.npy", np.tile(a, (4000, 1)))
    Path("out.npy").write_text("old")
    files = sorted(os.listdir())
    command = [robam.path, "recall", "m", "--a", "cues.npy", "-o", "out.npy"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        # The results fill the pipe, so the command is now stuck part-way through its output.
        process.stdout.readline()
        process.send_signal(ending)
    assert process.returncode != 0
    assert Path("out.npy").read_text() == "old"
    assert sorted(os.listdir()) == files


def test_a_model_is_written_through_a_link_and_keeps_its_permissions(robam):
    Path("real").touch()
    Path("real").chmod(0o600)
    Path("link").symlink_to("real")
    robam("train", *KOSKO, "-o", "link")
    assert Path("link").is_symlink()
    assert Path("real").stat().st_mode & 0o777 == 0o600
    with safe_open("real", "np") as model:
        assert model.metadata()["method"] == "exponential"


def test_labels_stay_text_in_the_terminal(robam):
    save_random_pairs(2, 40, 30)
    Path("labels.txt").write_text("red\x1b[31m\nplain\n")
    robam("train", "a.npy", "labels.txt", "-o", "m")
    for arguments in (["info", "m"], ["recall", "m", "--a", "a.npy"]):
        assert "red\\x1b[31m" in robam(*arguments).stdout


def test_evaluate_agrees_with_recall_of_its_saved_cues(robam):
    _, b = save_random_pairs(12, 60, 50)
    robam("train", "a.npy", "b.npy", "--method", "hebbian", "-o", "m", status=None)
    options = ("--attack", "noise:sigma=1.5", "--trials", 1, "--save-cues", "cues", "--plain")
    row = robam.json("evaluate", "m", *options)["rows"][0]
    cues = "cues/noise_sigma_1.5_a.npy"
    robam("recall", "m", "--a", cues, "-o", "out.npy", "--plain")
    recalled = np.nan_to_num(np.load("out.npy"))
    assert row["from"] == "a"
    assert row["input_mse"] == pytest.approx(np.mean((np.load(cues) - np.load("a.npy")) ** 2))
    assert row["output_mse"] == pytest.approx(np.mean((recalled - b) ** 2))
    assert 0 < row["recalled"] == np.mean((recalled == b).all(axis=1)) < 1
    nearest = (np.load(cues) @ np.load("a.npy").T.astype(float)).argmax(axis=1)
    assert row["lookup"]["recalled"] == np.mean(nearest == np.arange(12))


def test_evaluate_says_when_it_samples_a_large_model(robam):
    a, b = np.random.default_rng(0).choice([-1, 1], (2, 2000, 512)).astype(np.int8)
    # The second half are twins one bit apart, which one flip confuses.
    a[1500:] = a[1000:1500]
    a[1500:, 0] *= -1
    np.save("a.npy", a)
    np.save("b.npy", b)
    robam("train", "a.npy", "b.npy", "-o", "m")
    command = "evaluate", "m", "--attack", "worst:flips=1", "--trials", 1
    report = robam.json(*command, "--attack", "clean")
    row, _, clean, _ = report["rows"]
    assert report["sampled"] and report["pairs"] == 2000
    assert (clean["pairs"], clean["sampled"]) == (2000, False)
    assert row["sampled"] and 200 <= row["pairs"] == sum(row["outcomes"].values()) < 2000
    assert row["recalled"] == pytest.approx(0.5, abs=0.1)  # Three standard errors.
    assert robam.json(*command, "--threads", 1)["rows"][0] == row
    assert robam.json(*command, "--seed", 1)["rows"][0]["recalled"] != row["recalled"]
    assert "random sample of the 2000" in robam(*command).stdout
    whole = robam.json(*command, "--all-pairs")
    assert (whole["sampled"], whole["rows"][0]["recalled"]) == (False, 0.5)
    assert robam.json(*command, "--pairs", 50)["rows"][0]["recalled"] == 1
    assert "disagree" in robam.error(*command, "--pairs", 50, "--all-pairs")


def test_evaluate_has_a_standard_battery(robam):
    robam("train", "shen-cruz", "--method", "hebbian", "-o", "m")
    rows = robam.json("evaluate", "m")["rows"]
    names = {row["attack"].split(":")[0] for row in rows}
    assert names == {"clean", "mask", "noise", "flip", "fgsm", "worst"}
    assert all(sum(row["outcomes"].values()) == 9 for row in rows)
    assert "  rival:flips=1" in robam("evaluate", "m").stdout


def test_recall_shows_the_answer_or_says_how_to_get_it(robam):
    robam("train", f"{'10' * 24},{'1100' * 12}", "10,01", "-o", "m")
    assert "1100" * 12 in robam("recall", "m", "--b", "01").stdout
    robam("train", f"{'10' * 40},{'1100' * 20}", "10,01", "-o", "m")
    assert "Side A has too many bits to show" in robam("recall", "m", "--b", "01").stdout
    assert "too many" not in robam("recall", "m", "--b", "01", "-o", "a.npy").stdout


def test_hex_and_packed_sides_are_shown_as_hex(robam):
    np.save("a.npy", np.uint8([[0xDE, 0xAD, 0xBE, 0xEF] * 3, [0x01, 0x23, 0xAB, 0xCD] * 3]))
    robam("train", "a.npy", "ff0a,1234", "--coding", "packed,hex", "-o", "m")
    row = robam("recall", "m", "--b", "ff?a").stdout.splitlines()[1]
    assert row.split()[-2:] == ["deadbeef" * 3, "ff0a"]


def test_the_trace_draws_pictures(robam):
    robam("train", "shen-cruz", "--method", "hebbian", "-o", "m")
    cue = "?1000" + "11000" + "00100" + "00011" + "00011"
    lines = robam("recall", "m", "--a", cue, "--trace").stdout.splitlines()
    assert lines[1:5] == ["start, energy 0", "A       B", "?#...   ?????", "##...   ?????"]
    assert lines[11:17] == ["B", ".###.", ".....", ".###.", ".....", "#####"]
