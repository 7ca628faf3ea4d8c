"""Files written by NumPy and Pillow give the patterns that went into them."""

import gzip
import json
import resource
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps
from safetensors.numpy import load_file

INK = np.random.default_rng(0).random((3, 8, 16)) < 0.4
SIGNS = np.where(INK, 1, -1).astype(np.int8)
DARK_INK = np.where(INK, 0, 255).astype(np.uint8)
PRINT_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
"""


def stored(robam, *args, side="a", **options):
    robam("train", *args, "-o", "m.safetensors", **options)
    return load_file("m.safetensors")[side]


def refusal(robam, *args):
    return robam.error("train", *args, "-o", "m.safetensors")


def save_pictures(folder, names, greys):
    Path(folder).mkdir()
    for name, grey in zip(names, greys, strict=True):
        Image.fromarray(grey).save(Path(folder) / name)


def test_npy_of_every_type_byte_order_and_layout(robam):
    # A folder reads them all in one run. The patterns differ, so none can stand in for another.
    codes = ["i1", "u1"] + [order + code for order in "<>" for code in "hiqHIQefdg"]
    ink = np.random.default_rng(1).random((2 * len(codes), 3, 4, 5)) < 0.5
    Path("arrays").mkdir()
    for k, pattern in enumerate(ink):
        np.save(f"arrays/{k}.npy", pattern.astype(codes[k // 2], order="CF"[k % 2]))
    np.testing.assert_array_equal(stored(robam, "arrays"), np.where(ink, 1, -1))


def test_fortran_order_past_one_read(robam):
    ink = np.random.default_rng(2).random((2100, 5, 13)) < 0.5
    np.save("a.npy", np.asfortranarray(ink.astype(">f8")))
    np.testing.assert_array_equal(stored(robam, "a.npy"), np.where(ink, 1, -1))


def test_npz_members_and_standard_input(robam):
    np.savez_compressed("both.npz", x=INK, y=np.array(["cat", "犬", "cat"]))
    np.testing.assert_array_equal(stored(robam, "both.npz:x", "both.npz:y"), SIGNS)
    np.save("a.npy", SIGNS)
    with open("a.npy", "rb") as cues:
        robam("recall", "m.safetensors", "--a", "-", "-o", "out.npy", stdin=cues)
    assert np.load("out.npy").tolist() == ["cat", "犬", "cat"]
    assert "'x', 'y'. Choose one, as in both.npz:x" in refusal(robam, "both.npz")
    assert "but not 'z'" in refusal(robam, "both.npz:z")


def test_idx_with_and_without_gzip(robam):
    images = struct.pack(">4B3I", 0, 0, 8, 3, *INK.shape) + (255 - DARK_INK).tobytes()
    Path("images.gz").write_bytes(gzip.compress(images))
    Path("labels").write_bytes(struct.pack(">4BI3B", 0, 0, 8, 1, 3, 7, 0, 7))
    np.testing.assert_array_equal(stored(robam, "images.gz", "labels"), SIGNS)
    robam("recall", "m.safetensors", "--a", "images.gz", "-o", "out.npy")
    assert np.load("out.npy").tolist() == [7, 0, 7]
    Path("cut.gz").write_bytes(gzip.compress(images)[:-5])
    assert "cut.gz is a cut or damaged gzip file" in refusal(robam, "cut.gz")


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.array([[1, None]], dtype=object), "Python objects"),
        (np.ones((2, 2), dtype=complex), "type '<c16'"),
        (np.zeros(2, dtype=[("x", "i4")]), "named fields"),
        (np.zeros((0, 4)), "an empty array"),
    ],
)
def test_arrays_that_hold_no_patterns(robam, array, cause):
    np.save("a.npy", array)
    assert cause in refusal(robam, "a.npy")


def test_pictures_as_people_have_them(robam):
    ink = np.random.default_rng(3).random((13, 8, 16)) < 0.4
    grey = np.where(ink, 0, 255).astype(np.uint8)
    zeros = np.zeros_like(grey[0])
    pictures = {
        "0.png": Image.fromarray(grey[0]).convert("1"),
        "1.PNG": Image.fromarray(grey[1]).convert("P", palette=Image.Palette.ADAPTIVE),
        # Just either side of the middle, which a gamma curve would move.
        "2.png": Image.fromarray(np.where(ink[2], 32000, 33500).astype(np.uint16)),
        "3 红.png": Image.fromarray(np.dstack([zeros + 255, grey[3], grey[3]])),
        "4.png": Image.fromarray(np.dstack([zeros, 255 - grey[4]])),
        "5.png": Image.fromarray(np.dstack([zeros + 255] * 3 + [255 - grey[5]])),
        "6.JPG": Image.fromarray(grey[6]),
        "7.jpeg": Image.fromarray(grey[7]).convert("RGB"),
        "8.pbm": Image.fromarray(grey[8]).convert("1"),
        "9.pgm": Image.fromarray(grey[9].astype(np.uint16) * 257),
        "10.ppm": Image.fromarray(grey[10]).convert("RGB"),
    }
    folder = Path("pictures")
    folder.mkdir()
    for name, picture in pictures.items():
        picture.save(folder / name, quality=95)
    np.savetxt(folder / "11.pbm", ink[11], "%d", "", header="P1\n# a note\n16 8", comments="")
    np.savetxt(folder / "12.pgm", grey[12] // 17, "%d", header="P2 16 8 15", comments="")
    for stray in [".DS_Store", "Thumbs.db", "._0.png", "notes.txt"]:
        (folder / stray).write_bytes(b"\0stray")
    np.testing.assert_array_equal(stored(robam, folder), np.where(ink, 1, -1))


def test_a_photograph_is_turned_upright(robam):
    Path("photos").mkdir()
    expected = []
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x0112] = orientation
        exif.endian = "<>"[orientation % 2]
        path = f"photos/{orientation}.jpg"
        Image.fromarray(DARK_INK[0, :, :8]).save(path, exif=exif, quality=95)
        expected.append(np.where(np.array(ImageOps.exif_transpose(Image.open(path))) < 128, 1, -1))
    np.testing.assert_array_equal(stored(robam, "photos"), expected)


def test_size_averages_over_areas(robam):
    grey = np.random.default_rng(4).integers(0, 256, (15, 14), dtype=np.uint8)
    Image.fromarray(grey).save("a.png")
    means = grey.repeat(4, 0).repeat(3, 1).reshape(4, 15, 3, 14).mean(axis=(1, 3))
    found = stored(robam, "a.png", "--size", "4x3")
    np.testing.assert_array_equal(found[0], np.where(means < 127.5, 1, -1))
    assert robam.json("recall", "m.safetensors", "--a", "a.png")["results"][0]["label"] == "a"


def test_folders_pair_by_name(robam):
    save_pictures("a", ["x.png", "y.png", "字.png"], DARK_INK)
    save_pictures("b", ["字.pgm", "x.PNG", "y.png"], DARK_INK)
    np.testing.assert_array_equal(stored(robam, "a", "b", side="b"), SIGNS[[1, 2, 0]])
    robam("recall", "m.safetensors", "--a", "a", "-o", "out")
    np.testing.assert_array_equal(Image.open("out/字.png"), DARK_INK[0])

    Path("b/y.png").rename("b/z.png")
    assert "a/y.png has no partner" in refusal(robam, "a", "b")
    Path("b/y.png").write_bytes(Path("a/y.png").read_bytes())
    assert "b/z.png has no partner" in refusal(robam, "a", "b")
    Image.fromarray(DARK_INK[0, :4]).save("a/z.png")
    framed = np.pad(SIGNS[0, :4], ((2, 2), (0, 0)), constant_values=-1)
    np.testing.assert_array_equal(stored(robam, "a", "--ink", "dark")[2], framed)


def test_subfolders_are_not_hidden_by_a_stray_file(robam):
    Path("set").mkdir()
    save_pictures("set/cat", ["1.png", "2.png"], DARK_INK[:2])
    save_pictures("set/dog", ["1.png"], DARK_INK[2:])
    Path("set/classes.txt").write_text("cat\ndog\n")
    np.testing.assert_array_equal(stored(robam, "set", "names"), SIGNS)
    Image.fromarray(DARK_INK[0]).save("set/preview.png")
    assert "'preview.png', and in its subfolders" in refusal(robam, "set", "names")


def test_results_replace_only_earlier_results(robam):
    names = ["x.png", "y.png", "z.png"]
    save_pictures("a", names, DARK_INK)
    save_pictures("b", names, DARK_INK[::-1])
    save_pictures("swapped", names, DARK_INK[[1, 0, 2]])
    stored(robam, "a", "b")
    recall = ["recall", "m.safetensors", "--a"]
    assert "would replace b/x.png" in robam.error(*recall, "swapped", "-o", "b")
    np.testing.assert_array_equal(Image.open("b/x.png"), DARK_INK[2])
    assert "would replace a/x.png" in robam.error(*recall, "a/x.png", "-o", "a")

    robam(*recall, "a", "-o", "out")
    robam(*recall, "swapped", "-o", "out")
    Image.open("out/x.png").verify()
    np.testing.assert_array_equal(Image.open("out/x.png"), DARK_INK[1])
    ImageOps.mirror(Image.open("out/y.png")).save("out/y.png")
    assert "would replace out/y.png" in robam.error(*recall, "a", "-o", "out")

    np.save("three.npy", SIGNS)
    np.save("two.npy", SIGNS[:2])
    robam(*recall, "two.npy", "-o", "numbered")
    robam(*recall, "three.npy", "-o", "numbered")
    assert "2.png is from an earlier run" in robam.error(*recall, "two.npy", "-o", "numbered")


def test_a_picture_in_an_input_folder_is_not_overwritten(robam):
    save_pictures("a", ["x.png"], DARK_INK[:1])
    stored(robam, "a")
    for command in [("train", "a"), ("recall", "m.safetensors", "--a", "a")]:
        assert "would overwrite the input a" in robam.error(*command, "-o", "a/x.png")
    for _ in range(2):
        robam("train", "a", "-o", "a/m.safetensors")


def test_labels_given_first_are_recognised(robam):
    np.save("a.npy", SIGNS)
    np.save("labels.npy", np.uint8([7, 2, 1]))
    assert "labels belong on side B" in refusal(robam, "labels.npy", "a.npy")


def memory_cap(size):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (size, size))}


@pytest.mark.unsanitized
def test_input_too_large_for_memory_is_refused_with_its_estimate(robam):
    # A sparse file: 12 GB of patterns that take no room on the disk.
    np.lib.format.open_memmap("a.npy", "w+", np.uint8, (12_000, 1_000_000))
    message = robam.error("train", "a.npy", "-o", "m.safetensors", **memory_cap(2 << 30))
    assert "12000 patterns of 1000000 bits from a.npy" in message
    assert "3.0 GB" in message
    assert not Path("m.safetensors").exists()


@pytest.mark.unsanitized
def test_many_cues_stream_in_bounded_memory(robam):
    patterns = np.random.default_rng(5).choice(np.int8([-1, 1]), (4, 2120))
    np.save("a.npy", patterns)
    stored(robam, "a.npy")
    peaks = []
    for repeats in [1000, 5000]:
        np.save("cues.npy", np.tile(patterns, (repeats, 1)))
        arguments = ["recall", "m.safetensors", "--a", "cues.npy", "-o", "out.npy", "--json"]
        # A child starts with its parent's peak, so a small parent has to do the measuring.
        run = subprocess.run(
            [sys.executable, "-c", PRINT_PEAK, robam.path, *arguments, "--threads", "2"],
            capture_output=True,
            check=True,
        )
        peaks.append(1024 * int(run.stderr.split()[-1]))
        assert [r["index"] for r in json.loads(run.stdout)["results"]] == [0, 1, 2, 3] * repeats
        assert np.array_equal(np.load("out.npy"), np.load("cues.npy"))
    # Keeping the further cues or their results would take 34 MB, even at one byte a bit.
    assert peaks[1] - peaks[0] < 17e6


def test_a_cut_jpeg_is_refused(robam):
    Image.fromarray(DARK_INK[0]).save("a.jpg", quality=95)
    Path("a.jpg").write_bytes(Path("a.jpg").read_bytes()[:-20])
    assert "a.jpg is a cut or damaged JPEG" in refusal(robam, "a.jpg")


def test_sizes_are_checked_before_anything_is_allocated(robam):
    Image.new("L", (1, 1)).save("a.png")
    png = Path("a.png").read_bytes()
    chunk = b"IHDR" + struct.pack(">2I", 100_000, 100_000) + png[24:29]
    Path("a.png").write_bytes(png[:12] + chunk + struct.pack(">I", zlib.crc32(chunk)) + png[33:])
    assert "100000x100000 pixels, over the limit" in refusal(robam, "a.png")

    for shape, cause in [((10**15, 4), "cut short"), ((1, 2**32, 2**32), "over the limit")]:
        with open("a.npy", "wb") as file:
            header = {"descr": "|i1", "fortran_order": False, "shape": shape}
            np.lib.format.write_array_header_1_0(file, header)
        assert cause in refusal(robam, "a.npy")


def test_real_pictures_equal_the_real_arrays(robam, data):
    pictures = stored(robam, data / "script_png/regular", data / "script_png/seal", side="b")
    characters = (data / "script_chars.txt").read_text(encoding="utf-8").split()[:50]
    np.testing.assert_array_equal(
        pictures, np.load(data / "script_seal.npy")[np.argsort(characters)]
    )


def test_digits_recall_their_labels(robam, data):
    images, labels = (
        data / "mnist-2000-images-idx3-ubyte.gz",
        data / "mnist-2000-labels-idx1-ubyte.gz",
    )
    robam("train", images, labels, "--pairs", 200, "-o", "m.safetensors")
    robam("recall", "m.safetensors", "--a", images, "-o", "out.npy")
    truth = np.frombuffer(gzip.decompress(labels.read_bytes()), np.uint8, offset=8)
    np.testing.assert_array_equal(np.load("out.npy")[:200], truth[:200])
