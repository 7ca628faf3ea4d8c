"""Finding a picture's ink and paper changes no picture that is evenly lit, and ignores --ink."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter
from safetensors.numpy import load_file


def stored(robam, greys, *options):
    Path("pictures").mkdir(exist_ok=True)
    for k, grey in enumerate(greys):
        Image.fromarray(np.uint8(np.round(grey).clip(0, 255))).save(f"pictures/{k}.png")
    robam("train", "pictures", "names", *options, "-o", "m.safetensors")
    return load_file("m.safetensors")["a"] > 0


def shapes(count, side, blur=0, thin=False):
    """Each pixel's share of ink, for strokes, rings and wide blocks. Some reach the edge."""
    random, covers = np.random.default_rng(side), []
    for _ in range(count):
        pen = ImageDraw.Draw(large := Image.new("L", (4 * side, 4 * side)))
        for kind in random.integers(0, 2 if thin else 4, 2 if thin else random.integers(1, 4)):
            corner = random.integers(0, 2 * side, 2)
            box = [*corner, *(corner + random.integers(side, 3 * side, 2))]
            if kind == 0:
                pen.line(box, 255, side // 3)
            elif kind == 1:
                pen.ellipse(box, None, 255, side // 3)
            else:
                (pen.ellipse if kind == 2 else pen.rectangle)(box, 255)
        covers.append(np.array(large.filter(ImageFilter.GaussianBlur(4 * blur)).reduce(4)) / 255)
    return np.array(covers)


@pytest.mark.parametrize(("ink", "paper"), [(255, 0), (0, 255), (76, 146), (146, 76), (240, 150)])
@pytest.mark.parametrize("side", [16, 28, 100])
def test_a_picture_of_two_greys_is_never_changed(robam, ink, paper, side):
    cover = shapes(40, side)
    sharp = cover > 0.5
    np.testing.assert_array_equal(
        stored(robam, np.where(sharp, ink, paper)), sharp == (ink < paper)
    )
    for smooth in [cover, shapes(40, side, blur=side / 50)]:
        greys = np.round(paper + (ink - paper) * smooth)
        # One threshold then parts each picture's dark pixels from its light ones.
        for grey, dark in zip(greys, stored(robam, greys), strict=True):
            assert grey[dark].max() < grey[~dark].min()


def test_twelve_bits_in_a_picture_of_sixteen(robam):
    ink = shapes(1, 28)[0] > 0.5
    Image.fromarray(np.uint16(np.where(ink, 0, 4095))).save("a.png")
    robam("train", "a.png", "-o", "m.safetensors")
    np.testing.assert_array_equal(load_file("m.safetensors")["a"][0] > 0, ink)


def unevenly_lit(side):
    ink = shapes(24, side, thin=True) > 0.5
    across = np.linspace(0, 1, side)
    lights = [1 - 0.6 * across, 1 - 0.5 / (1 + np.exp(15 - 30 * across))]
    light = [np.rot90(np.tile(lights[k % 2], (side, 1)), k // 2) for k in range(len(ink))]
    noise = np.random.default_rng(0).normal(0, 2, ink.shape)
    return ink, np.round(np.where(ink, 80, 240) * light + noise)


@pytest.mark.parametrize("side", [40, 300])
def test_uneven_light_is_not_ink(robam, side):
    ink, greys = unevenly_lit(side)
    assert ((greys < 128) != ink).mean() > 0.1
    inner = np.s_[:, side // 10 : -side // 10, side // 10 : -side // 10]
    # Ink that runs along the edge cannot be told from a dark edge.
    np.testing.assert_array_equal(stored(robam, greys)[inner], ink[inner])


def test_a_page_full_of_ink_in_fading_light(robam):
    ink = np.random.default_rng(0).random((2, 90, 120)) < 0.1
    ink[:, [0, -1]] = ink[..., [0, -1]] = False
    greys = np.where(ink, 80, 240) * np.linspace(1, 0.4, 120)
    np.testing.assert_array_equal(stored(robam, greys), ink)


def test_ink_and_a_negative_only_swap_the_signs(robam):
    greys = np.concatenate([unevenly_lit(40)[1], np.round(40 + 160 * shapes(40, 40, blur=1))])
    dark = stored(robam, greys)
    np.testing.assert_array_equal(stored(robam, greys, "--ink", "light"), ~dark)
    np.testing.assert_array_equal(stored(robam, 255 - greys), ~dark)


def test_mnist_is_the_opposite_of_its_negative(robam, data):
    pixels = gzip.decompress((data / "mnist-2000-images-idx3-ubyte.gz").read_bytes())
    digits = np.frombuffer(pixels, np.uint8, 1000 * 784, offset=16).reshape(-1, 28, 28)
    ink = stored(robam, 255 - digits)
    np.testing.assert_array_equal(stored(robam, digits), ~ink)
    np.testing.assert_array_equal(stored(robam, digits, "--ink", "light"), ink)
    assert ink[digits > 160].all()
    assert not ink[digits < 64].any()


def test_the_digits_of_a_dim_photograph(robam, data):
    cells = np.load(data / "real/sudoku_cells.npz")
    greys = cells["pixels"].reshape(-1, 40, 40)[cells["label"] != "?"]
    assert (greys < 128).mean() > 0.5  # The middle grey would take most of the paper for ink.
    middle = np.s_[6:, 6:-6]  # Without the lines of the grid.
    for grey, ink in zip(greys, stored(robam, greys), strict=True):
        paper, darkest = np.median(grey[middle]), grey[middle].min()
        depth = (paper - grey[middle]) / (paper - darkest)
        assert ink[middle][depth > 0.8].all()
        assert not ink[middle][depth < 0.2].any()
