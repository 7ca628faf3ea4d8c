"""JSON, archives and formats that robam does not read."""

import gzip
import io
import json
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest
from inputs import INK, MODEL, SIGNS, file, recalled, refusal, stored
from safetensors.numpy import load_file


def test_nested_lists(robam):
    for source in [
        "[[1,-1,1],[1,1,-1]]",
        "[[1 -1 1] [1 1 -1]]",
        "[1 -1 1; 1 1 -1]",
        file("a.json", "[[1, -1, 1], [1, 1, -1]]"),
        file("b.json", json.dumps([[True, False, True], [True, True, False]], indent=2)),
    ]:
        assert stored(robam, source).tolist() == [[1, 0, 1], [1, 1, 0]], source
    assert recalled(robam, "--a", "[[null, 0, 1]]", key="distance") == [0.5]
    np.testing.assert_array_equal(stored(robam, file("c.json", json.dumps(SIGNS.tolist()))), INK)
    assert "another shape" in refusal(robam, "[[1,0],[1]]")


def test_foreign_formats_are_named(robam):
    assert "MATLAB .mat" in refusal(robam, file("a.mat", b"MATLAB 5.0 MAT-file".ljust(128)))
    with zipfile.ZipFile("a.xlsx", "w") as book:
        book.writestr("xl/workbook.xml", "<workbook/>")
    assert "Excel .xlsx file. In the spreadsheet, save it as 'CSV" in refusal(robam, "a.xlsx")


def test_a_key_of_a_gzipped_archive(robam):
    archive = io.BytesIO()
    np.savez(archive, x=INK, y=INK[::-1])
    file("both.npz.gz", gzip.compress(archive.getvalue()))
    assert "both.npz.gz:x" in refusal(robam, "both.npz.gz")
    np.testing.assert_array_equal(stored(robam, "both.npz.gz:y"), INK[::-1])


def test_float16_comes_back_as_float16(robam):
    halves = np.where(INK, 0.1, -3e-6).astype(np.float16)
    stored(
        robam, file("a.npy", halves), "--coding", f"{halves.min().item()}..{halves.max().item()}"
    )
    robam("recall", MODEL, "--a", "a.npy", "-o", "out.npy")
    assert np.load("out.npy").dtype == np.float16
    np.testing.assert_array_equal(np.load("out.npy"), halves)


def test_safetensors_with_null_metadata_and_an_odd_tensor(robam):
    weights = (SIGNS.reshape(6, -1).T @ np.float32(2 * np.eye(6) - 1)).astype("<f4")
    size = weights.nbytes
    header = {
        "__metadata__": None,
        "w": {"dtype": "F32", "shape": [256, 6], "data_offsets": [0, size]},
        "scale": {"dtype": "F8_E4M3", "shape": [4], "data_offsets": [size, size + 4]},
    }
    text = json.dumps(header).encode()
    file("w.safetensors", struct.pack("<Q", len(text)) + text + weights.tobytes() + bytes(4))
    pairs = [file("a.npy", SIGNS), file("b.npy", np.eye(6, dtype=bool))]
    robam("import", *pairs, "w.safetensors:w", "-o", MODEL, status=None)
    np.testing.assert_array_equal(load_file(MODEL)["weights.0"], weights)
    assert "F8_E4M3" in robam.error("import", *pairs, "w.safetensors:scale", "-o", MODEL)


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("a.txt", '\ufeff%YAML:1.0\nmarker_0: "0110"\n', "is YAML"),
        ("a.yaml", "- [1, 0, 1, 0]\n", "is YAML"),
        ("a.xml", '<?xml version="1.0"?>\n<a>1 0 1 0</a>\n', "is XML"),
        ("a.json", json.dumps([[1, 0, 1, 0], [1, 1, np.nan, 0]]), "no NaN"),
        ("a.json", json.dumps([[1, 0, 1, np.inf]], indent=2), "Infinity"),
        ("a.json", "[[1, 0, 1, 0], [1, 1", "not valid JSON"),
        ("a.json", json.dumps({"a.jpg": "a", "b.jpg": "c"}), "JSON objects"),
        ("a.json", json.dumps([{"bits": [1, 0, 1, 0]}]), "JSON objects"),
        ("a.jsonl", '{"bits": "1010"}\n{"bits": "1100"}\n', "JSON objects"),
    ],
)
def test_near_misses_are_named(robam, name, contents, cause):
    assert cause in refusal(robam, file(name, contents))
    stored(robam, "1010,1100")
    assert cause in robam.error("recall", MODEL, "--a", name)


def test_an_archive_too_large_to_hold(robam):
    ink = np.random.default_rng(7).random((5, 1 << 20)) < 0.5
    np.savez("a.npz", ink)
    for source in ["a.npz", file("a.npz.gz", gzip.compress(Path("a.npz").read_bytes(), 1))]:
        assert robam.json("train", source, "-o", MODEL)["pairs"] == 5
