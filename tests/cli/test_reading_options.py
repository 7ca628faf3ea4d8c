"""--size, and options that have no bearing on the input."""

import numpy as np
import pytest
from inputs import INK, MODEL, SIGNS, file, recalled, refusal, stored


def test_size_cuts_flat_values(robam):
    for shape in [(1, -1), (-1, 16), (-1, 256), (2, -1), (-1, 1)]:
        np.savetxt("a.csv", SIGNS.reshape(shape), "%d", ",")
        np.testing.assert_array_equal(stored(robam, "a.csv", "--size", "16x16"), INK)
        assert recalled(robam, "--a", "a.csv", "--size", "16x16", key="index") == list(range(6))
        assert len(stored(robam, "a.csv", "--size", "16x16", "--pairs", 2)) == 2
    assert "does not divide" in refusal(robam, "a.csv", "--size", "5x5")
    assert "transposed" in refusal(robam, file("a.npy", SIGNS.reshape(6, -1).T), "--size", "16x16")
    large = file("a.npy", SIGNS.repeat(2, 1).repeat(3, 2))
    np.testing.assert_array_equal(stored(robam, large, "--size", "16x16"), INK)


@pytest.mark.parametrize(
    "option",
    [
        ["--ink", "light"],
        ["--header", "yes"],
        ["--decimal", "comma"],
        ["--label-column", "first"],
        ["--columns", "1-2"],
        ["--coding", "hex"],
        ["--coding", "labels"],
        ["--coding", ",0..1"],
        ["--threshold", "7"],
    ],
)
def test_an_option_is_never_ignored(robam, option):
    stored(robam, file("a.npy", SIGNS))
    assert option[0] in refusal(robam, "a.npy", *option)
    assert option[0] in robam.error("recall", MODEL, "--a", "a.npy", *option)


def test_size_shapes_files_of_one_column(robam):
    for k, signs in enumerate(SIGNS):
        file(f"set/{k}.pat", "".join(f"{sign}\n" for sign in signs.flat))
    for source in ["set", file("a.npy", SIGNS.reshape(6, -1, 1))]:
        np.testing.assert_array_equal(stored(robam, source, "--size", "16x16"), INK)
        assert recalled(robam, "--a", source, key="index") == list(range(6))
    assert "does not divide" in refusal(robam, "set", "--size", "8x8")
