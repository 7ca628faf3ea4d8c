"""Runs the commands that a page of the docs shows."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def run_guide(robam, page):
    """Checks what each prints, where "..." stands for anything. Returns how many there were."""
    blocks = re.findall(r"```console\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    steps = re.findall(r"^\$ robam (.*)\n((?:[^$].*\n|\n)*)", "".join(blocks), re.MULTILINE)
    for command, shown in steps:
        words = shlex.split(command)
        printed = robam.error(*words) if shown.startswith("error:") else robam(*words).stdout
        pattern = ".*".join(map(re.escape, re.split(r"\.\.\.\n?", shown)))
        assert re.fullmatch(pattern, printed, re.DOTALL), printed
    return len(steps)
