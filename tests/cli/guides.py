"""Runs the commands that a page of the docs shows."""

import os
import re
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = ["../README.md", *sorted(path.name for path in (ROOT / "docs").glob("*.md"))]


def blocks_of(page, language):
    text = (ROOT / "docs" / page).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def copy_examples():
    for name in "pictures", "codebooks", "names":
        shutil.copytree(ROOT / "examples" / name, ".", dirs_exist_ok=True)


def run_guide(robam, page):
    """Runs the console blocks, and returns how many commands there were.

    Any output that is shown must be what is printed, where "..." stands for anything. A command
    must succeed, unless it shows an error or has a comment such as "# exits with 3".
    """
    blocks = "".join(blocks_of(page, "console"))
    steps = re.findall(r"^\$ (.*)\n((?:[^$\n].*\n|\n)*)", blocks, re.MULTILINE)
    for command, shown in steps:
        process = subprocess.run(
            ["bash", "-c", f'robam() {{ "$ROBAM" "$@"; }}; {command}'],
            capture_output=True,
            encoding="utf-8",
            timeout=600,
            env=os.environ | {"ROBAM": str(robam.path)},
        )
        refused = shown.startswith("error:")
        stated = re.search(r"# exits with (\d)", command)
        status = 2 if refused else int(stated[1]) if stated else 0
        assert process.returncode == status, f"{command}\n{process.stderr}"
        printed = process.stderr if refused else process.stdout
        pattern = ".*".join(map(re.escape, re.split(r"\.\.\.\n?", shown)))
        assert not shown or re.fullmatch(pattern, printed, re.DOTALL), f"{command}\n{printed}"
    return len(steps)
