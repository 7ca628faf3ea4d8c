"""Small inputs, and ways to train and recall with them."""

import re
from pathlib import Path

import numpy as np
from PIL import Image
from safetensors.numpy import load_file

MODEL = "m.safetensors"
RNG = np.random.default_rng(0)
INK = RNG.random((6, 16, 16)) < 0.2
SIGNS = np.where(INK, 1, -1).astype(np.int8)
BITS = RNG.random((5, 64)) < 0.5
ANIMALS = "name,hoof,horn,wool,mane\nram,1,1,1,0\npony,1,0,0,1\nlion,0,0,0,1\n"


def file(name, contents):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    if isinstance(contents, np.ndarray):
        np.save(name, contents)
    else:
        Path(name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return name


def stored(robam, *args, side="a"):
    robam("train", *args, "-o", MODEL)
    return load_file(MODEL)[side] > 0


def refusal(robam, *args):
    return robam.error("train", *args, "-o", MODEL)


def recalled(robam, *args, key="label"):
    return [result[key] for result in robam.json("recall", MODEL, *args)["results"]]


def pictures(folder, greys):
    Path(folder).mkdir(parents=True)
    for k, grey in enumerate(greys):
        Image.fromarray(np.uint8(grey)).save(f"{folder}/p{k}.png")
    return folder


def advice(message, *names):
    """The arguments that a message advises for these options, as it first spells each."""
    found = [re.search(rf"(--{name}) (\S+)", message) for name in names]
    return [part for match in found for part in match.groups()]
