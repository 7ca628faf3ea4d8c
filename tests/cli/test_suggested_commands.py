"""A command that robam suggests can be pasted into a shell, whatever its files are called."""

import shlex
from pathlib import Path

MODEL = "it's my $model.safetensors"


def words_after(lead, text):
    return shlex.split(text.partition(lead)[2].splitlines()[0])


def test_the_witness_is_recalled(robam):
    robam("train", "letters", "--method", "max-margin", "-o", MODEL)
    words = words_after("to see it", robam("certify", MODEL, "-o", "a cue.npy").stdout)
    assert (words[:3], words[4:]) == (["robam", "recall", MODEL], ["a cue.npy", "--trace"])
    robam(*words[1:])


def test_the_demo_trains_on_its_file(robam):
    Path("my pairs.csv").write_text("1,0,1,0,1,1\n0,1,1,0,0,1\n")
    words = words_after("Next:\n", robam("demo", "my pairs.csv").stdout)
    assert robam.json(*words[1:])["stored"] == 2


def test_training_goes_on_from_its_model(robam):
    too_small = "--method", "sra", "--epochs", 1, "--hidden", 2
    warning = robam("train", "random:pairs=30,bits=8", *too_small, "-o", MODEL, status=3).stderr
    assert words_after("--start-from", warning) == [MODEL]
