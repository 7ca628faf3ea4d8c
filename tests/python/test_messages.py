"""Errors and warnings name Python's keywords, and leave the user's own text as it is."""

from pathlib import Path

import numpy as np
import pytest

import robam

BYTES = np.random.default_rng(0).integers(0, 256, (20, 32), np.uint8)


def error_of(call, *args, **options):
    with pytest.raises(ValueError) as raised:
        call(*args, **options)
    return str(raised.value)


def test_the_advice_can_be_typed_as_it_stands():
    message = error_of(robam.read_pairs, BYTES)
    assert message.endswith('Give coding="packed", or their range as in coding="0..255"')
    assert robam.read_pairs(BYTES, coding="packed").a.shape == (20, 256)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: robam.read_pairs([[1, 0, -1]]), "give threshold=0.5 to count"),
        (lambda: robam.read_pairs("letters", pairs=99), "pairs=99 asks for more"),
        (lambda: robam.read_pairs("letters", label_column="x"), "`label_column` takes first|"),
        (lambda: robam.read_pairs("letters", size="1,2,3"), "`size` '1,2,3' has too many"),
        (lambda: robam.read_pairs("10,01", [0.5, 1.5]), 'or coding=",packed" for words'),
        (lambda: robam.BAM().fit("10,01").certify(random_state=1), "`random_state` is for"),
        (lambda: robam.BAM().fit("100,011").recall([[1] * 4]), 'label_column="first" or "last" if'),
    ],
)
def test_errors_name_keywords(call, words):
    message = error_of(call)
    assert words in message and "--" not in message


def test_warnings_name_keywords_and_keep_labels():
    with pytest.warns(robam.ReadingWarning, match="Choose another `threshold`$"):
        robam.read_pairs([[0.1, 0.2, 0.1], [0.9, 0.1, 0.8]], levels=2)
    labels = [f"--size {k}" for k in range(26)]
    with pytest.warns(robam.NotStoredWarning, match='--size 3, .* Use method="exponential", '):
        robam.BAM("hebbian").fit("letters", labels=labels)


def test_a_file_that_is_named_like_a_flag_keeps_its_name():
    name = "Give --coding packed or --size 2x2.npy"
    np.save(name, BYTES)
    assert error_of(robam.read_pairs, name) == name + error_of(robam.read_pairs, BYTES)[1:]
    Path(name).write_text("not a model")
    assert name in error_of(robam.load, name)


def test_the_command_in_the_package_still_names_flags(python):
    np.save("a.npy", BYTES)
    script = """
import os, sys, _robam_command
os.dup2(1, 2)
sys.argv = ["robam", "train", "a.npy", "-o", "m"]
_robam_command.main()
"""
    assert "Give --coding packed, or" in python("-c", script)
