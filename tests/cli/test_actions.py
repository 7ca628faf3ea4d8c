"""No lost work and no wrong answer from what a user does, or from the host that it is done on."""

import json
import os
import resource
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file


def save_bits(name, rows, width, seed=0):
    bits = np.random.default_rng([seed, width]).choice(np.int8([-1, 1]), (rows, width))
    np.save(name, bits)
    return bits


@contextmanager
def running(robam, *args):
    pipe = subprocess.PIPE
    with subprocess.Popen([robam.path, *map(str, args)], stdout=pipe, stderr=pipe, text=True) as p:
        try:
            yield p
        finally:
            p.kill()


def interrupted(robam, *args):
    """What the command prints after Ctrl-C at its first line of progress."""
    with running(robam, *args) as process:
        assert "%" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        output, messages = process.communicate(timeout=60)
    assert process.returncode == 1, messages
    return output, messages


def test_edits_of_one_model_at_once_all_land(robam):
    a = save_bits("a.npy", 12, 200)
    np.save("first.npy", a[:6])
    robam("train", "first.npy", "--method", "bp", "--hidden", 32, "-o", "m")
    edits = [["remove", "m", "--index", 0]]
    for pair in range(6, 10):
        np.save(f"{pair}.npy", a[pair : pair + 1])
        edits.append(["add", "m", f"{pair}.npy"])
    processes = [
        subprocess.Popen([robam.path, *map(str, edit), "-o", "m"], stdout=subprocess.DEVNULL)
        for edit in edits
    ]
    assert [process.wait(timeout=120) for process in processes] == [0] * 5
    assert sorted(load_file("m")["a"].tolist()) == sorted(a[1:10].tolist())


def test_a_writer_waits_for_an_edit_and_ctrl_c_ends_the_wait(robam):
    robam("train", "letters", "--pairs", 4, "--method", "bp", "-o", "m")
    before = Path("m").read_bytes()
    with running(robam, "remove", "m", "--index", 0, "--epochs", 10**7, "-o", "m") as edit:
        assert "training" in edit.stderr.readline()
        assert robam.json("info", "m")["pairs"] == 4
        with running(robam, "train", "10,01", "-o", "m") as writer:
            assert writer.stderr.readline() == "waiting for another edit of m\n"
            writer.send_signal(signal.SIGINT)
            assert writer.wait(timeout=60) == 1
    assert (os.listdir(), Path("m").read_bytes()) == (["m"], before)
    robam("train", "10,01", "-o", "m")  # The killed edit has left no lock.


@pytest.mark.parametrize("method", ["sra", "bp", "max-margin", "max-tolerance"])
@pytest.mark.parametrize("labelled", [False, True])
def test_removing_gives_the_weights_of_training_from_scratch(robam, method, labelled):
    a, b = save_bits("a.npy", 4, 120), save_bits("b.npy", 4, 100)
    b = np.array(list("pqrs")) if labelled else b
    for name, rows in ("all", [0, 1, 2, 3]), ("rest", [0, 2, 3]):
        np.save("a.npy", a[rows]), np.save("b.npy", b[rows])
        robam("train", "a.npy", "b.npy", "--method", method, "-o", name)
    robam("remove", "all", "--index", 1, "-o", "fewer")
    got, wanted = load_file("fewer"), load_file("rest")
    assert got.keys() == wanted.keys()
    assert all(np.array_equal(got[key], wanted[key]) for key in wanted)


def test_a_warm_start_is_had_by_asking_and_is_never_ignored(robam):
    robam("train", "letters", "--pairs", 5, "--method", "sra", "-o", "m")
    remove = ["remove", "m", "--index", 1, "--warm-start", "-o", "fewer"]
    assert robam.json(*remove)["start"] == "warm"
    for clash in ["--from-scratch"], ["--hidden", 64], ["--method", "hebbian"]:
        assert "warm-start" in robam.error(*remove, *clash)


@pytest.mark.parametrize("command", ["train", "add", "remove"])
def test_ctrl_c_keeps_the_old_model_and_writes_the_partial_one_beside_it(robam, command):
    save_bits("a.npy", 4, 64), save_bits("more.npy", 1, 64, seed=1)
    robam("train", "a.npy", "--method", "bp", "-o", "m.st")
    before = Path("m.st").read_bytes()
    Path("m.partial.st").write_text("an earlier one")
    given = {
        "train": ["a.npy", "--method", "bp"],
        "add": ["m.st", "more.npy"],
        "remove": ["m.st", "--index", 0],
    }[command]
    _, messages = interrupted(robam, command, *given, "--epochs", 10**7, "-o", "m.st")
    assert "m.partial-2.st" in messages
    assert Path("m.st").read_bytes() == before
    assert Path("m.partial.st").read_text() == "an earlier one"
    partial = robam.json("info", "m.partial-2.st")
    assert partial["interrupted"]
    assert partial["pairs"] == {"train": 4, "add": 5, "remove": 3}[command]


@pytest.mark.parametrize("method", ["pseudo-inverse", "sra", "bp", "max-margin"])
def test_ctrl_c_does_not_wait_for_a_factorisation(robam, method):
    # Each begins with one call of LAPACK that takes far longer than the CPU time allowed here.
    save_bits("a.npy", 3000, 4000)
    with running(robam, "train", "a.npy", "--method", method, "--threads", 1, "-o", "m") as process:

        def cpu_seconds():
            fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
            return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

        while len(os.listdir(f"/proc/{process.pid}/task")) < 2:  # Until LAPACK has its thread.
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.01)
        before = cpu_seconds()
        process.send_signal(signal.SIGINT)
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        assert cpu_seconds() - before < 2
        assert process.wait() == 1
    assert os.listdir() == ["a.npy"]


def test_a_model_replaces_only_a_model_or_an_empty_file(robam):
    a, b = save_bits("a.npy", 3, 40), save_bits("b.npy", 3, 30)
    np.save("w.npy", a.T.astype(int) @ b)
    np.save("mine.npy", b)
    save_file({"w": np.ones(3)}, "torch.safetensors")
    robam("train", "a.npy", "b.npy", "-o", "m")
    for command in (
        ["train", "a.npy"],
        ["add", "m", "1" * 40, "1" * 30],
        ["remove", "m", "--index", 0],
        ["import", "a.npy", "b.npy", "w.npy"],
    ):
        for name in "mine.npy", "torch.safetensors":
            before = Path(name).read_bytes()
            assert f"{name} exists and is not a robam model" in robam.error(*command, "-o", name)
            assert Path(name).read_bytes() == before
        Path("out").write_bytes(b"")
        robam(*command, "-o", "out"), robam(*command, "-o", "out")
        assert robam.json("info", "out")["pairs"] >= 2


@pytest.mark.parametrize("output", ["closed pipe", "full disk", "none"])
def test_files_are_written_whatever_becomes_of_standard_output(robam, output):
    a, b = save_bits("a.npy", 3, 40), save_bits("b.npy", 3, 30)
    np.save("cues.npy", np.tile(a, (7000, 1)))  # Several batches.

    def spoil_output():
        if output == "none":
            return os.close(1)
        reader, writer = os.pipe()
        os.close(reader)
        os.dup2(writer if output == "closed pipe" else os.open("/dev/full", os.O_WRONLY), 1)

    for *command, made in (
        ["train", "a.npy", "b.npy", "--method", "hebbian", "-o", "m"],
        ["recall", "m", "--a", "cues.npy", "-o", "x.npy"],
        ["recall", "m", "--a", "cues.npy", "--json", "-o", "y.npy"],
        ["remove", "m", "--index", 0, "-o", "fewer"],
        ["certify", "m", "-o", "witness.npy"],
        ["export", "m", "-o", "chip"],
        ["evaluate", "m", "--attack", "clean", "--save-cues", "damaged"],
        ["compare", "a.npy", "b.npy", "--method", "hebbian", "--report", "report.html"],
    ):
        robam(*command, made, status=1, preexec_fn=spoil_output)
        assert Path(made).exists(), command
    for name in "x.npy", "y.npy":
        assert np.array_equal(np.load(name), np.tile(b, (7000, 1)))


@pytest.mark.parametrize("method", ["exponential", "hebbian"])
def test_a_cue_that_matches_nothing_gets_no_answer(robam, method):
    a, b = save_bits("a.npy", 3, 400), save_bits("b.npy", 3, 30)
    np.save("cues.npy", [a[1], save_bits("noise.npy", 1, 400, seed=9)[0]])
    np.save("labels.npy", ["p", "q", "r"])
    robam("train", "a.npy", "b.npy", "--method", method, "-o", "m")
    results = robam.json("recall", "m", "--a", "cues.npy", "-o", "x.npy")["results"]
    assert [result["outcome"] for result in results] == ["stored", "no-match"]
    assert results[1]["b"] == "?" * 30
    assert np.load("x.npy").tolist() == [b[1].tolist(), [0] * 30]
    assert "?" * 30 in robam("recall", "m", "--a", "cues.npy", "-o", "x.txt").stdout
    assert Path("x.txt").read_text().split()[1] == "?" * 30
    robam("train", "a.npy", "labels.npy", "--method", method, "-o", "m")
    robam("recall", "m", "--a", "cues.npy", "-o", "x.txt")
    assert Path("x.txt").read_text() == "q\n?\n"


@pytest.mark.parametrize("labels", ["pqrst", "pqrsp"])
def test_labels_take_no_part_in_a_guarantee(robam, labels):
    a = save_bits("a.npy", 5, 600)
    a[3] = np.where(np.arange(600) < 229, -a[2], a[2])
    np.save("a.npy", a), np.save("b.npy", list(labels))
    assert "114 flipped bits" in robam("train", "a.npy", "b.npy", "-o", "m").stdout
    assert robam.json("info", "m")["guaranteed_flips"] == 114
    found = robam.json("certify", "m", "--witness", "--weakest", 2)
    assert found["guaranteed_flips"] == 114
    assert [pair["index"] for pair in found["weakest"]] == [2, 3]
    assert (found["witness"]["from"], len(found["witness"]["flipped"])) == ("a", 115)
    assert "from_b" not in json.dumps(found)
    assert "from B" not in robam("certify", "m").stdout
    assert "labels" in robam.error("certify", "m", "--from", "b")
    rows = robam.json("compare", "a.npy", "b.npy", "--method", "exponential", "--attack", "clean")
    assert {(row["flips"], row["ceiling"], row["from"]) for row in rows["rows"]} == {
        (114, 114, "a")
    }


def test_max_margin_claims_its_bound_only_for_weights_that_reach_it(robam):
    save_bits("a.npy", 8, 60), save_bits("b.npy", 8, 50)
    for bits, reached in (2, False), (8, True):
        options = ["--method", "max-margin", "--weight-bits", bits]
        found = robam.json("train", "a.npy", "b.npy", *options, "-o", "m")
        assert (found["margin"] >= 0.99 * found["margin_bound"]) == reached
        assert ("rounding" not in found["stop_reason"]) == reached, found["stop_reason"]


def test_no_idle_threads_and_every_core_is_still_usable(robam):
    os.mkfifo("pipe")
    with running(robam, "train", "pipe", "-o", "m") as process, open("pipe", "w"):
        assert len(os.listdir(f"/proc/{process.pid}/task")) == 1
        assert os.sched_getaffinity(process.pid) == os.sched_getaffinity(0)


@pytest.mark.unsanitized
@pytest.mark.skipif(not shutil.which("valgrind"), reason="Valgrind is not installed")
def test_the_command_runs_under_valgrind(robam):
    robam("train", "101010,111000", "1100,1010", "--method", "hebbian", "-o", "m")
    for words in ["--version"], ["certify", "m", "--variation", "0.2", "--chips", "20"]:
        watched = subprocess.check_output(["valgrind", "-q", "--tool=none", robam.path, *words])
        assert watched.decode() == robam(*words).stdout


@pytest.mark.unsanitized
def test_a_small_address_space_gives_an_answer_or_an_error_and_never_a_hang(robam):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (150_000 * 1024,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))  # The hang is a busy one.

    assert robam("--version", preexec_fn=cap).stdout.startswith("robam ")
    robam("train", "letters", "-o", "m", preexec_fn=cap)
    train = ["train", "letters", "--pairs", 4, "--method", "sra", "-o", "m"]
    assert "more memory" in robam.error(*train, preexec_fn=cap)
