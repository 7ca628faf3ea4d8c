"""scripts/check_layout.py, which .ci/lint runs, must find each fault that is planted."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize(
    ("file", "line", "fault"),
    [
        ("src/core/options.cc", '#include "search/pattern_index.h"', "of a later folder"),
        ("src/model/model.cc", '#include "robam/recall.h"', "of a later folder"),
        ("include/robam/pairs.h", "#include <robam/train.h>", "of a later folder"),
        ("include/robam/train.h", '#include "core/reject.h"', "the private"),
        ("cli/run.cc", '#include "core/reject.h"', "not public"),
        ("cli/run.cc", '#include "../src/core/reject.h"', "not public"),
        ("python/bindings/module.cc", '#include "command.h"', "not public"),
        ("src/edit/edit.cc", "dynamic_cast<const DeepMemory*>(m);", "casts to DeepMemory"),
        ("src/memory/deep/x.cc", "static_cast<MatrixMemory&>(m);", "casts to MatrixMemory"),
        ("src/memory/deep/x.cc", "static_cast<DeepMemory&>(m);", None),
        ("src/recall/x.cc", "kernels::BitTable table;", "the table of bits"),
        ("src/search/x.cc", "kernels::BitTable table;", None),
        ("src/report/x.cc", "cells.grey();", "bits, grey or text"),
        ("src/space/x.cc", "cells.grey();", None),
        ("src/edit/x.cc", "memory.is_lookup();", "is lookup"),
        ("src/misc/x.cc", "", "belongs to no folder"),
    ],
)
def test_a_planted_fault_is_found(tmp_path, file, line, fault):
    for part in "include", "src", "cli", "python/bindings":
        shutil.copytree(ROOT / part, tmp_path / part)
    (tmp_path / file).parent.mkdir(exist_ok=True)
    with (tmp_path / file).open("a") as source:
        print(line, file=source)
    script = [sys.executable, ROOT / "scripts/check_layout.py", tmp_path]
    result = subprocess.run(script, capture_output=True, text=True, check=False)
    found = [line for line in result.stdout.splitlines() if line.startswith(file)]
    assert len(found) == bool(fault), result.stdout + result.stderr
    assert not fault or (fault in found[0] and result.returncode == 1)
