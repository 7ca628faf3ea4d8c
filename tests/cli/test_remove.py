"""What is left of a pair that is removed."""

import numpy as np
import pytest
from running import save_bits
from safetensors.numpy import load_file


@pytest.mark.parametrize("method", ["sra", "bp", "max-margin", "max-tolerance"])
@pytest.mark.parametrize("labelled", [False, True])
def test_removing_gives_the_weights_of_training_from_scratch(robam, method, labelled):
    a, b = save_bits("a.npy", 4, 120), save_bits("b.npy", 4, 100)
    b = np.array(list("pqrs")) if labelled else b
    for name, rows in ("all", [0, 1, 2, 3]), ("rest", [0, 2, 3]):
        np.save("a.npy", a[rows]), np.save("b.npy", b[rows])
        robam("train", "a.npy", "b.npy", "--method", method, "-o", name)
    robam("remove", "all", "--index", 1, "-o", "fewer")
    got, wanted = load_file("fewer"), load_file("rest")
    assert got.keys() == wanted.keys()
    assert all(np.array_equal(got[key], wanted[key]) for key in wanted)


def test_a_warm_start_is_had_by_asking_and_is_never_ignored(robam):
    robam("train", "letters", "--pairs", 5, "--method", "sra", "-o", "m")
    remove = ["remove", "m", "--index", 1, "--warm-start", "-o", "fewer"]
    assert robam.json(*remove)["start"] == "warm"
    for clash in ["--from-scratch"], ["--hidden", 64], ["--method", "hebbian"]:
        assert "warm-start" in robam.error(*remove, *clash)
