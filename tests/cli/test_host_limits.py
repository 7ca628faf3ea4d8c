"""The command's threads and address space."""

import os
import resource
import shutil
import subprocess

import pytest
from running import running


def test_no_idle_threads_and_every_core_is_still_usable(robam):
    os.mkfifo("pipe")
    with running(robam, "train", "pipe", "-o", "m") as process, open("pipe", "w"):
        assert len(os.listdir(f"/proc/{process.pid}/task")) == 1
        assert os.sched_getaffinity(process.pid) == os.sched_getaffinity(0)


@pytest.mark.unsanitized
def test_a_small_address_space_gives_an_answer_or_an_error_and_never_a_hang(robam):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (150_000 * 1024,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))  # The hang is a busy one.

    assert robam("--version", preexec_fn=cap).stdout.startswith("robam ")
    robam("train", "letters", "-o", "m", preexec_fn=cap)
    train = ["train", "letters", "--pairs", 4, "--method", "sra", "-o", "m"]
    assert "more memory" in robam.error(*train, preexec_fn=cap)


@pytest.mark.unsanitized
@pytest.mark.skipif(not shutil.which("valgrind"), reason="Valgrind is not installed")
def test_the_command_runs_under_valgrind(robam):
    robam("train", "101010,111000", "1100,1010", "--method", "hebbian", "-o", "m")
    for words in ["--version"], ["certify", "m", "--variation", "0.2", "--chips", "20"]:
        watched = subprocess.check_output(["valgrind", "-q", "--tool=none", robam.path, *words])
        assert watched.decode() == robam(*words).stdout
