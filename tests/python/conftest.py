"""Tests the installed package. ROBAM names a command built apart from it, to compare with."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
COMMAND = Path(os.environ.get("ROBAM", ROOT / "build/release/robam")).resolve()


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "error::robam.NotStoredWarning")
    config.addinivalue_line("filterwarnings", "error::robam.ReadingWarning")


def output_of(*args, statuses=(0,), **options):
    process = subprocess.run(
        list(map(str, args)), capture_output=True, text=True, timeout=300, **options
    )
    assert process.returncode in statuses, process.stderr
    return process.stdout


@pytest.fixture
def command():
    """Runs the command, which may leave pairs unstored, and returns what it printed."""
    if not COMMAND.exists():
        pytest.skip("the command is not built")
    return lambda *args: output_of(COMMAND, *args, statuses=(0, 3))


@pytest.fixture
def python():
    return lambda *args, **options: output_of(sys.executable, *args, **options)


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def ab():
    """Five pairs of -1 and +1. The widths differ, so that a transposed matrix cannot pass."""
    random = np.random.default_rng(1)
    return tuple(random.choice(np.int8([-1, 1]), (5, width)) for width in (60, 48))


@pytest.fixture
def model_bytes(tmp_path):
    def saved(bam):
        bam.save(tmp_path / "bytes.safetensors")
        return (tmp_path / "bytes.safetensors").read_bytes()

    return saved
