"""The scale on which cues and new pairs are read."""

import numpy as np
import pytest
from inputs import INK, MODEL, SIGNS, file, pictures, recalled, refusal, stored
from safetensors.numpy import load_file


def test_no_cue_changes_how_another_is_read(robam):
    stored(robam, file("a.npy", 1.0 * INK))
    cues = 1.0 * INK
    cues[5, 2, 3] = 255
    for some in [cues, cues[5:]]:
        message = robam.error("recall", MODEL, "--a", file("cues.npy", some))
        assert "index 35: the value is 255" in message
    assert "index 35: the value is 255" in refusal(robam, file("b.npy", cues))
    cues[5] = SIGNS[5]
    assert "the value is -1" in robam.error("recall", MODEL, "--a", file("cues.npy", cues))


@pytest.mark.parametrize("sigma", [0.05, 0.2, 0.5])
def test_noisy_zeros_and_ones_are_not_taken_for_signs(robam, sigma):
    stored(robam, file("a.npy", SIGNS))
    noise = np.random.default_rng(2).normal(0, sigma, INK.shape)
    assert "--coding 0..1" in robam.error("recall", MODEL, "--a", file("c.npy", INK + noise))
    assert recalled(robam, "--a", "c.npy", "--coding", "0..1", key="index") == list(range(6))
    for signs in [SIGNS + noise, 0.3 * (SIGNS + noise), SIGNS + 2 * noise]:
        assert recalled(robam, "--a", file("c.npy", signs), key="nearest") == list(range(6))


def test_scaled_pixels_are_not_taken_for_ink(robam):
    pixels = np.where(INK, 0, 255)
    stored(robam, pictures("dark", pixels[:5]))
    for scaled, coding in [(pixels / 255, "1..0"), (pixels > 0, "1..0"), (-SIGNS, "1..-1")]:
        cues = file("cues.npy", scaled[:5])
        assert f"--coding {coding}" in robam.error("recall", MODEL, "--a", cues)
        assert recalled(robam, "--a", cues, "--coding", coding, key="distance") == [0] * 5
        more = file("more.npy", scaled[5])
        assert f"--coding {coding}" in robam.error("add", MODEL, more, "-o", "more")
        robam("add", MODEL, more, "--coding", coding, "-o", "more")
        np.testing.assert_array_equal(load_file("more")["a"], SIGNS)
    assert recalled(robam, "--a", file("ink.npy", 1.0 * INK[:5]), key="distance") == [0] * 5


def test_a_negative_is_not_added_in_silence(robam):
    pixels = np.where(INK, 0, 255).astype(np.uint8)
    stored(robam, pictures("dark", pixels[:5]))
    for more, option in [
        (pictures("light", 255 - pixels[5:]), ["--ink", "light"]),
        (file("light.npy", 255 - pixels[5:]), ["--coding", "0..255"]),
    ]:
        assert " ".join(option) in robam.error("add", MODEL, more, "-o", "more")
        robam("add", MODEL, more, *option, "-o", "more")
        np.testing.assert_array_equal(load_file("more")["a"], SIGNS)


def test_grey_levels_on_another_scale_are_refused(robam):
    greys = np.uint8(INK * np.random.default_rng(6).integers(100, 256, INK.shape))
    for trained, other in [(greys, np.uint8(INK)), (np.uint16(greys) * 257, greys)]:
        robam("train", file("a.npy", trained[:5]), "--levels", 16, "-o", MODEL)
        more = file("more.npy", other[5:])
        assert "--coding" in robam.error("recall", MODEL, "--a", more)
        assert "--coding" in robam.error("add", MODEL, more, "-o", MODEL)
    robam("train", file("a.npy", greys[:5] // 3), "--levels", 16, "-o", MODEL)
    assert "--coding" in robam.error("add", MODEL, file("more.npy", greys[5:]), "-o", MODEL)
    robam("train", file("a.npy", greys[:5]), "--levels", 16, "-o", MODEL)
    assert "negative" in robam.error("add", MODEL, file("more.npy", 255 - greys[5:]), "-o", MODEL)


@pytest.mark.parametrize("blank", [0, 0.5])
def test_a_blank_cue_is_not_read_by_its_neighbours(robam, blank):
    stored(robam, file("a.csv", "0,0,0,0\n1,1,1,1\n"))
    row = f"{blank},{blank},{blank},{blank}\n"
    alone = recalled(robam, "--a", file("c.csv", row), key="distance")
    assert alone == [4 * blank]
    message = robam.error("recall", MODEL, "--a", file("c.csv", row + "1,1,-1,1\n"))
    assert "line 1 is in the coding 0..1" in message
    assert recalled(robam, "--a", "c.csv", "--coding", "0..1", key="distance")[:1] == alone
    # Ones mean the same in both codings.
    assert recalled(robam, "--a", file("c.csv", "1,1,1,1\n1,1,-1,1\n"), key="distance") == [0, 1]


def test_a_blank_pattern_is_added_in_the_coding_of_the_others(robam):
    stored(robam, "1100,0011")
    robam("add", MODEL, file("more.csv", "0,0,0,0\n1,0,1,0\n"), "-o", MODEL)
    assert load_file(MODEL)["a"][2:].tolist() == [[-1, -1, -1, -1], [1, -1, 1, -1]]
