"""Folders, and which row of side B goes with each row of side A."""

import unicodedata
from pathlib import Path

import numpy as np
from inputs import INK, MODEL, SIGNS, file, pictures, recalled, refusal, stored


def test_no_file_of_a_folder_is_dropped_in_silence(robam):
    greys = np.where(INK, 0, 255)
    pictures("set/cat", greys[:2])
    pictures("set/cat/more", greys[2:3])
    pictures("set/dog/scans/2024", greys[3:])
    assert len(stored(robam, "set", "names")) == 6
    assert sorted(recalled(robam, "--a", "set")) == ["cat"] * 3 + ["dog"] * 3

    Path("split").mkdir()
    Path("set").rename("split/train")
    assert "such as split/train" in refusal(robam, "split", "names")

    pictures("flat", greys[:3])
    pictures("flat/later", greys[3:4])
    file("flat/other.npy", SIGNS[4])
    file("flat/scan.dat", "1 0 1\n")
    for command in [("train", "flat", "-o", MODEL), ("recall", MODEL, "--a", "flat")]:
        warning = robam(*command).stderr
        assert all(name in warning for name in ["later/p0.png", "other.npy", "scan.dat"])
    file("flat/phone.heic", b"\0\0\0\x18ftypheic" + bytes(30))
    assert "phone.heic is not in a format" in refusal(robam, "flat")


def test_accents_pair_however_they_are_stored(robam):
    apart = unicodedata.normalize("NFD", "crème")
    pictures("a", np.where(INK[:2], 0, 255))
    Path("a/p0.png").rename(f"a/{apart}.png")
    stored(robam, "a", file("labels.csv", "file,label\np1.png,two\ncrème.png,one\n"))
    assert recalled(robam, "--a", "a") == ["one", "two"]
    for labels in ["names", file("b.npy", np.array([apart, "p1"]))]:
        stored(robam, "a", labels)
        for spelling in ["crème", apart]:
            assert recalled(robam, "--b", spelling, key="index") == [0]
            assert robam.json("remove", MODEL, "--pair", spelling, "-o", "less")["stored"] == 1


def test_both_sides_of_cues_pair_as_in_training(robam):
    folder = pictures("few", np.where(INK[:3], 0, 255))
    truth = file("truth.csv", "file,label\np2.png,c\np0.png,a\np1.png,b\n")
    stored(robam, folder, truth)

    def score(*args):
        row = robam.json("evaluate", MODEL, "--a", *args)["rows"][0]
        return round(3 * row["accepted"]), round(3 * row["misled"])

    assert score(folder, "--b", truth) == (3, 0)
    assert score(folder, "--b", truth, "--pair-by", "position") == (0, 3)
    assert recalled(robam, "--a", folder, "--b", truth, key="distance") == [0, 0, 0]
    # A label that the model lacks marks a cue that should be refused.
    assert score(folder, "--b", file("other.csv", "p0.png,a\np1.png,b\np2.png,z\n")) == (2, 1)
    stored(robam, folder, "names")
    assert score(folder, "--b", "names") == (3, 0)

    a, b = file("a.csv", "x,1,1,0\ny,0,1,1\n"), file("b.csv", "y,0,1\nx,1,0\n")
    stored(robam, a, b, "--pair-by", "name")
    assert "--pair-by" in robam.error("recall", MODEL, "--a", a, "--b", b)
    assert recalled(robam, "--a", a, "--b", b, "--pair-by", "name", key="distance") == [0, 0]
