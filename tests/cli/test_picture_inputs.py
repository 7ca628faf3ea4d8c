"""Pictures whose meaning a reader could get wrong."""

import numpy as np
import pytest
from inputs import INK, file, pictures, recalled, refusal, stored
from PIL import Image


@pytest.mark.parametrize(("ink", "paper"), [(150, 240), (20, 110), (0, 128), (128, 255), (60, 200)])
def test_a_picture_has_its_own_paper_and_ink(robam, ink, paper):
    faint = pictures("faint", np.where(INK, ink, paper))
    grainy = np.where(INK, ink, paper) + np.random.default_rng(1).normal(0, 6, INK.shape)
    grainy = pictures("grainy", grainy.clip(0, 255))
    for folder in [faint, grainy, pictures("clean", np.where(INK, 0, 255))]:
        np.testing.assert_array_equal(stored(robam, folder, "names"), INK)
    assert recalled(robam, "--a", faint, key="distance") == [0] * 6
    assert recalled(robam, "--a", grainy) == [f"p{k}" for k in range(6)]


def test_coding_and_threshold_act_on_pictures(robam):
    third = np.arange(16) % 3 == 0
    greys = pictures("greys", np.where(INK, np.where(third, 100, 0), 255))
    np.testing.assert_array_equal(stored(robam, greys, "--threshold", 50), INK & ~third)
    np.testing.assert_array_equal(stored(robam, greys, "--coding", "0..255"), ~INK)
    np.testing.assert_array_equal(stored(robam, greys, "--coding", "100..0"), INK & ~third)
    dim = pictures("dim", np.where(INK & ~third, 0, 100))
    assert recalled(robam, "--a", dim, key="distance") == [0] * 6

    stored(robam, file("a.npy", np.uint8(255) * INK))
    faint = file("faint.npy", np.uint8(100) * INK)
    assert set(recalled(robam, "--a", faint, "--threshold", 50, key="outcome")) == {"stored"}
    assert recalled(robam, "--a", faint, "--coding", "0..100", key="distance") == [0] * 6


def drawings():
    """Four strokes of 32x32, none near the edge."""
    ink = np.zeros((4, 32, 32), bool)
    for k, picture in enumerate(ink):
        picture[6:26, 6 + 5 * k : 9 + 5 * k] = picture[22 - 5 * k : 25 - 5 * k, 6:26] = True
    return ink


@pytest.mark.parametrize("sigma", [0, 3])
@pytest.mark.parametrize("fault", ["edge", "fading light", "hard shadow"])
def test_shadows_and_dark_edges_are_not_ink(robam, fault, sigma):
    ink, across = drawings(), np.arange(32)
    light = {
        "edge": across > 1,
        "fading light": 1 - across / 52,
        "hard shadow": 1 - (across > 15) / 2,
    }
    # The hard shadow's edge crosses strokes. One that ran along it could not be told from it.
    lights = np.array([np.rot90(np.tile(light[fault], (32, 1)), k) for k in [0, 1, 3, 2]])
    greys = np.where(ink, 150, 240) * lights + np.random.default_rng(4).normal(0, sigma, ink.shape)
    np.testing.assert_array_equal(stored(robam, pictures("scans", greys.clip(0, 255))), ink)


def test_wide_ink_and_ink_at_the_edge_stay(robam):
    ink = drawings()
    ink[0, 8:28, 8:28] = ink[1, :2] = True
    ink[2] = False
    ink[2, :, :2] = True
    np.testing.assert_array_equal(stored(robam, pictures("a", np.where(ink, 150, 240))), ink)


@pytest.mark.parametrize(("black", "white"), [(0, 255), (40, 215), (60, 200)])
def test_a_grey_mask_on_any_paper(robam, black, white):
    stored(robam, pictures("clean", np.where(INK, 0, 255)))
    masked = np.where(INK, black, white)
    masked[:, 8:] = 128
    assert recalled(robam, "--a", pictures("masked", masked), key="distance") == [64] * 6


def test_a_tiff_that_uses_only_its_low_bytes_is_not_stored_as_black(robam):
    paper = np.eye(8) == 0
    Image.fromarray(np.uint16(255 * paper)).save("low.tif")
    assert "16-bit samples that all lie below 256" in refusal(robam, "low.tif")
    Image.fromarray(np.uint16(4095 * paper)).save("twelve.tif")
    assert stored(robam, "twelve.tif").ravel().tolist() == (~paper).ravel().tolist()
