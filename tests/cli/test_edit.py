"""robam add and robam remove."""

from pathlib import Path

import numpy as np
from PIL import Image
from safetensors.numpy import load_file


def test_adding_and_removing_give_the_bytes_of_training(robam):
    robam("train", "101010,111000", "1100,1010", "--method", "hebbian", "-o", "two")
    robam("train", "101010", "1100", "--method", "hebbian", "-o", "one")
    assert robam.json("add", "one", "111000", "1010", "-o", "more")["stored"] == 2
    assert Path("more").read_bytes() == Path("two").read_bytes()
    robam("remove", "more", "--index", 1, "-o", "more")
    assert Path("more").read_bytes() == Path("one").read_bytes()


def test_pictures_join_by_name_in_the_models_coding(robam):
    greys = np.random.default_rng(0).integers(0, 256, (2, 3, 6, 5), dtype=np.uint8)
    for side, pictures in zip("ab", greys, strict=True):
        for folder, name, picture in zip(["old", "new", "new"], "xyz", pictures, strict=True):
            Path(folder + side).mkdir(exist_ok=True)
            Image.fromarray(picture).save(f"{folder}{side}/{name}.png")
    robam("train", "olda", "oldb", "--ink", "light", "--threshold", 70.5, "-o", "m")
    robam("add", "m", "newa", "newb", "-o", "m")
    assert np.array_equal(load_file("m")["b"] > 0, greys[1] > 70.5)
    robam("remove", "m", "--pair", "y", "-o", "m")
    assert robam.json("certify", "m")["labels"] == ["x", "z"]


def test_lost_pairs_give_status_3(robam):
    robam("train", "000111001,111001110", "010000111,100000001", "--method", "hebbian", "-o", "m")
    result = robam.json("add", "m", "110110101", "101001010", "-o", "m", status=3)
    assert result["unstored"] == ["1"]


def test_a_refusal_leaves_the_model_whole(robam):
    robam("train", "letters", "-o", "m")
    before = Path("m").read_bytes()
    assert "28x28" in robam.error("add", "m", "1010", "0110", "-o", "m")
    assert "'Ä'" in robam.error("remove", "m", "--pair", "A", "--pair", "Ä", "-o", "m")
    assert "--pair" in robam.error("remove", "m", "-o", "m")
    assert "epochs" in robam.error("remove", "m", "--pair", "A", "--epochs", 3, "-o", "m")
    assert "-o" in robam.error("remove", "m", "--pair", "A")
    assert Path("m").read_bytes() == before
