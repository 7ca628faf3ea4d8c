"""Files written by NumPy and Pillow give the patterns that went into them."""

import gzip
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps
from safetensors.numpy import load_file

INK = np.random.default_rng(0).random((3, 8, 16)) < 0.4
SIGNS = np.where(INK, 1, -1).astype(np.int8)
DARK_INK = np.where(INK, 0, 255).astype(np.uint8)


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
    assert "--size 4x3" in robam.error("recall", "m.safetensors", "--a", "a.png")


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
    assert "a/z.png is 4x16, but a/x.png is 8x16" in refusal(robam, "a")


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
