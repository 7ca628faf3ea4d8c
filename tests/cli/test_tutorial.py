"""Runs docs/tutorial.md. ROBAM_REDRAW=1 writes its pictures in place of checking them."""

import os
import shutil
from pathlib import Path

import numpy as np
from guides import ROOT, run_guide
from PIL import Image


def sheet(*folders):
    """A row for each folder's pictures, enlarged and framed."""
    rows = [sorted(Path(folder).glob("*.png")) for folder in folders]
    page = Image.new("L", (58 * len(rows[0]), 38 * len(rows)), 225)
    for down, row in enumerate(rows):
        for right, path in enumerate(row):
            picture = Image.open(path).convert("L")
            corner = 58 * right + 29 - picture.width // 2, 38 * down + 19 - picture.height // 2
            page.paste(picture, corner)
    return page.resize((3 * page.width, 3 * page.height), Image.NEAREST)


def test_the_tutorial_prints_and_draws_what_it_shows(robam):
    shutil.copytree(ROOT / "examples/pictures", ".", dirs_exist_ok=True)
    assert run_guide(robam, "tutorial.md") >= 4
    for name, drawn in ("pairs", sheet("signs", "words")), ("recall", sheet("cues", "answers")):
        path = ROOT / f"docs/tutorial/{name}.png"
        if os.environ.get("ROBAM_REDRAW"):
            drawn.save(path, optimize=True)
        assert np.array_equal(Image.open(path), drawn), name
