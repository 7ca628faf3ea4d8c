"""Adds to models/ each model below that the current format's folder lacks, with its results.

Usage: ROBAM=build/release/robam python tests/cli/freeze_models.py

It replaces nothing. Run it once a release that raises the format version is ready.
"""

import contextlib
import json
import shutil
import tempfile
import zlib
from pathlib import Path

import numpy as np
from conftest import COMMAND as robam
from networks import both_ways, detectors
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

MODELS = Path(__file__).resolve().parent / "models"


def train(*options):
    robam("train", "shen-cruz", *options, "-o", "m")


def shen_cruz():
    train()
    return [load_file("m")[side].reshape(3, -1).astype(int) for side in "ab"]


def import_network(activation, state):
    np.savez("net.npz", **state)
    robam("import", "shen-cruz", "net.npz", "--activation", activation, "-o", "m")


def compact_lookup():
    """The forms that robam writes only for large sets, made here as docs/model-file.md says."""
    np.save("a.npy", shen_cruz()[0].reshape(3, 5, 5))
    Path("labels.txt").write_text("cross\nslash\ncorners\n")
    robam("train", "a.npy", "labels.txt", "-o", "m")
    metadata = safe_open("m", "np").metadata() | {"shape_a": "[5,5]"}
    del metadata["checksum"], metadata["certificate_exact"]
    packed = np.packbits(load_file("m")["a"].reshape(3, -1) > 0, axis=1)
    texts = [text for item in sorted(metadata.items()) for text in item] + ["a_packed", "U8", "3x4"]
    crc = zlib.crc32("".join(f"{text}\0" for text in texts).encode() + packed.tobytes())
    save_file({"a_packed": packed}, "m", metadata | {"checksum": f"crc32:{crc:08x}"})


def grey_and_text():
    np.save("a.npy", (shen_cruz()[0] + 1) * np.arange(25).reshape(1, 25) // 6)
    robam("train", "a.npy", "cross,slash,côté", "--levels", "9", "--coding", "text", "-o", "m")


def text_matrix():
    words = "0000000100011100010000000,1100011000001000001100010"
    robam("train", words, "up,down", "--coding", "text", "--method", "hebbian", "-o", "m")


def calibrated():
    strangers = np.random.default_rng(0).choice(np.int8([-1, 1]), (19, 25))
    np.save("strangers.npy", strangers)
    train()
    robam("calibrate", "m", "--a", "strangers.npy", "--strangers", "0.1")


def vectors():
    np.save("a.npy", (shen_cruz()[0] + np.arange(25) / 50).astype(np.float32))
    Path("labels.txt").write_text("cross\nslash\ncorners\n")
    robam("train", "a.npy", "labels.txt", "--distance", "cosine", "-o", "m")
    return [("recall", "--b", "slash")]


def names():
    robam("train", "Germany,Portugal,Côte d'Ivoire,Iran,Iraq", "--coding", "text", "-o", "m")
    return [("recall", "--a", "Grmany,Protugal,Irax,Madagascar")]


def dual_indexes():
    rows = ["sample,index,index2", "S1,ACGCGGGA,TTAGGCAT", "S2,TGATCANC,GCCAATGT"]
    Path("a.csv").write_text("\n".join([*rows, "S3,CATGTTAG,CAGATCTG"]))
    robam("train", "a.csv", "--coding", "dna", "--columns", "index+index2", "-o", "m")
    return [("recall", "--a", "ACGCGGGT+TTAGGCAT,TGATCAGC+GCCAATGT,ACGCGGGA+GCCAATGT")]


def sized_pictures():
    pictures = Path(__file__).resolve().parents[2] / "examples/pictures"
    robam("train", pictures / "signs", pictures / "words", "--size", "12x12,8x24", "-o", "m")
    return [("recall", "--a", "".join(str(int(bit > 0)) for bit in load_file("m")["a"][1].flat))]


# A recipe may give its own recalls, in place of RECALLS.
RECIPES = {
    "vectors": vectors,
    "names": names,
    "dual-indexes": dual_indexes,
    "sized-pictures": sized_pictures,
    "calibrated": calibrated,
    "grey-and-text": grey_and_text,
    "text-matrix": text_matrix,
    "matrix": lambda: train("--method", "max-margin", "--weight-bits", "4", "--fit-thresholds"),
    "exponential": lambda: train("--beta", "0.7"),
    "posed-lookup": lambda: train("--shifts", "1", "--turns"),
    "compact-lookup": compact_lookup,
    "relu": lambda: import_network("relu", both_ways(*shen_cruz(), "relu", 6)),
    "sign": lambda: import_network("sign", both_ways(*shen_cruz(), "sign", 12)),
    "step": lambda: import_network("step", detectors(*shen_cruz(), 2)),
    "tanh": lambda: train("--method", "sra", "--hidden", "6", "--lean", "0"),
    "guarded": lambda: train("--method", "sra", "--hidden", "6,5,6", "--guard"),
    "detector": lambda: train("--method", "detector"),
}
RECALLS = [
    ("recall", "--a", "0000000100011100010000000,1100011000001000001100010"),
    ("recall", "--a", "10001000000010000000100?1", "--trace"),
]


def freeze(name):
    recalls = RECIPES[name]() or RECALLS
    folder = MODELS / f"format-{safe_open('m', 'np').metadata()['robam_format']}"
    if (folder / f"{name}.safetensors").exists():
        return
    runs = []
    for command, *arguments in [("info",), ("certify", "--weakest", "0"), *recalls]:
        output = robam.json(command, "m", *arguments, status=None)
        if output.get("exact") is False:
            continue  # A later release may prove more.
        # The weights show in the trace, and are most of what info prints.
        for array in output.get("arrays", {}).values():
            array.pop("values", None)
        runs.append({"command": command, "arguments": arguments, "output": output})
    folder.mkdir(exist_ok=True)
    lines = ",\n".join(json.dumps(run, separators=(",", ":")) for run in runs)
    (folder / f"{name}.json").write_text(f"[\n{lines}\n]\n")
    shutil.copyfile("m", folder / f"{name}.safetensors")


if __name__ == "__main__":
    for recipe in RECIPES:
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            freeze(recipe)
