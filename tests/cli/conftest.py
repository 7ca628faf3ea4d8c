"""Runs the built command in a scratch folder.

ROBAM names the command (default build/release/robam). ROBAM_DATA names the folder of real data
(default ../shared/data); tests that need it are skipped when it is absent.
"""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


class Command:
    def __init__(self, path):
        self.path = path

    def __call__(self, *args, status=0, **options):
        """Returns the finished process, whose exit status must be `status` (None allows any)."""
        process = subprocess.run(
            [self.path, *map(str, args)],
            capture_output=True,
            encoding="utf-8",
            timeout=600,
            check=False,
            **options,
        )
        assert status is None or process.returncode == status, process.stderr
        return process

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)

    def error(self, *args, **options):
        """Returns the one line with which bad input is refused."""
        process = self(*args, status=2, **options)
        assert process.stdout == ""
        assert process.stderr.startswith("error: ")
        assert process.stderr.count("\n") == 1, process.stderr
        return process.stderr


COMMAND = Command(Path(os.environ.get("ROBAM", ROOT / "build/release/robam")).resolve())
DATA = Path(os.environ.get("ROBAM_DATA", ROOT.parent / "shared/data")).resolve()


@pytest.fixture
def robam(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return COMMAND


class RealData:
    def __truediv__(self, name):
        """The path of a file or folder. The test is skipped if it is absent."""
        if not (DATA / name).exists():
            pytest.skip(f"the real data has no {name}")
        return DATA / name


@pytest.fixture
def data():
    return RealData()


def pytest_configure(config):
    config.addinivalue_line("markers", "unsanitized: too slow or too large under ASan")
