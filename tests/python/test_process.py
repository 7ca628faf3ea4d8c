"""Threads, signals, forks, and other libraries in the same process."""

import multiprocessing
import os
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import robam

# It would run for hours.
ENDLESS = {"method": "bp", "epochs": 10**7, "hidden": 64}


def test_ctrl_c_stops_training_and_other_threads_run(ab):
    bam = robam.BAM().fit(*ab).set_params(**ENDLESS)
    # The timer's thread needs the GIL to send the signal.
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        bam.fit(*ab)
    assert bam.kind_ == "exponential"
    assert bam.score(*ab) == 1


def test_the_gil_is_released(ab):
    # With so long an interval, this thread keeps the GIL until it lets go of it.
    bam, during = robam.BAM().fit(*ab), []
    interval, go = sys.getswitchinterval(), threading.Lock()
    go.acquire()
    thread = threading.Thread(target=lambda: during.append(go.acquire()))
    thread.start()
    sys.setswitchinterval(1000)
    try:
        go.release()
        bam.evaluate("noise:sigma=1", trials=2000)
        assert during == [True]
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_progress_can_stop_the_work(ab):
    def progress(stage, done, total):
        if stage == "training" and done > 0:
            raise TimeoutError(total)

    with pytest.raises(TimeoutError, match="10000000"):
        robam.BAM(**ENDLESS).fit(*ab, progress=progress)


def train_letters():
    return robam.BAM("sra").fit(robam.read_pairs("letters", pairs=6))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_and_any_thread_count_give_the_same_model(model_bytes):
    before = robam.get_threads()
    try:
        robam.set_threads(3)
        wanted = model_bytes(train_letters())
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert model_bytes(pool.apply_async(train_letters).get(timeout=120)) == wanted
        robam.set_threads(1)
        assert model_bytes(train_letters()) == wanted
    finally:
        robam.set_threads(before)


# Each loads its own BLAS, with symbols open to every library that comes later.
PRELUDES = {
    "numpy": "import numpy; numpy.linalg.svd(numpy.eye(300))",
    "scipy": "import scipy.linalg",
    "torch": "import torch; torch.ones(300, 300) @ torch.ones(300, 300)",
}
TRAIN_WITH_ALGEBRA = """
import robam
for method, pairs in ("sra", 6), ("pseudo-inverse", 6):
    robam.BAM(method).fit(robam.read_pairs("letters", pairs=pairs)).save(method)
robam.BAM("max-tolerance").fit("a.npy", "b.npy").save("max-tolerance")
"""


@pytest.mark.parametrize("package", PRELUDES)
def test_results_do_not_depend_on_what_was_imported_first(python, command, package):
    # Enough pairs that Clp would turn to LAPACK.
    for name, side in zip("ab", np.random.default_rng(0).random((2, 80, 1500)) < 0.5, strict=True):
        np.save(name, side)
    flags = "import os, sys; sys.setdlopenflags(os.RTLD_NOW | os.RTLD_GLOBAL)"
    python("-c", "\n".join([flags, PRELUDES[package], TRAIN_WITH_ALGEBRA]))
    for method, *given in (
        ("sra", "letters", "--pairs", 6),
        ("pseudo-inverse", "letters", "--pairs", 6),
        ("max-tolerance", "a.npy", "b.npy"),
    ):
        command("train", *given, "--method", method, "-o", "wanted")
        assert Path(method).read_bytes() == Path("wanted").read_bytes(), method


def test_the_extension_has_a_blas_of_its_own():
    def listing(*flags):
        return subprocess.check_output(["readelf", "-W", *flags, robam._core.__file__], text=True)

    assert not re.search(r"NEEDED.*(blas|lapack)", listing("--dynamic"))
    symbols = listing("--dyn-syms")
    assert "PyInit__core" in symbols
    assert not re.search("cblas_|LAPACKE_|openblas_", symbols)


def test_the_package_holds_the_command(python, command):
    assert python("-m", "robam", "demo") == command("demo")
    assert python("-m", "robam", "--version") == f"robam {robam.__version__}\n"
    assert python("-m", "robam", "info", "absent", statuses=[2]) == ""
