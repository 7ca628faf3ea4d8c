"""Picture files in Python, and pictures in notebooks."""

import base64
import io
import re

import numpy as np
import pytest
from PIL import Image

import robam

INK = np.random.default_rng(0).random((4, 6)).repeat(4, 0).repeat(4, 1) < 0.4


@pytest.mark.parametrize("extension", ["png", "bmp", "gif", "tif", "webp", "pgm"])
def test_ink_only_swaps_the_signs(tmp_path, extension):
    path = tmp_path / f"a.{extension}"
    Image.fromarray(np.uint8(np.where(INK, 76, 146))).save(path, lossless=True)
    for ink, expected in [("dark", INK), ("light", ~INK)]:
        np.testing.assert_array_equal(robam.read_pairs(path, ink=ink).a[0] > 0, expected)


@pytest.mark.parametrize("levels", [2, 256])
@pytest.mark.parametrize("axis", [1, 3])
def test_a_notebook_shows_colour(levels, axis):
    colours = np.random.default_rng(0).integers(0, levels, (2, 6, 5, 3)) * (255 // (levels - 1))
    pairs = robam.read_pairs(
        np.uint8(np.moveaxis(colours, 3, axis)), levels=levels, coding="0..255"
    )
    first = re.search('base64,([^"]+)', robam.BAM().fit(pairs)._repr_html_())[1]
    np.testing.assert_array_equal(Image.open(io.BytesIO(base64.b64decode(first))), colours[0])
