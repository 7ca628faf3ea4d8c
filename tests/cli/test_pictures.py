"""Each kind of picture that Pillow writes gives the pattern that was drawn in it."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps
from safetensors.numpy import load_file

INK = np.random.default_rng(0).random((4, 6)).repeat(4, 0).repeat(4, 1) < 0.4
GREY = Image.fromarray(np.where(INK, 0, 255).astype(np.uint8))
# Black on black, with the drawing in the opacity alone.
ON_GLASS = Image.fromarray(np.uint8(np.dstack([0 * INK] * 3 + [255 * INK])))
KINDS = [
    *(("bmp", mode, {}) for mode in ["1", "L", "P", "RGB", "RGBA"]),
    *(("gif", mode, {"interlace": mode == "L"}) for mode in ["1", "L", "P"]),
    *(("tif", mode, {}) for mode in ["1", "L", "P", "LA", "RGB", "RGBA", "CMYK", "I;16"]),
    *(("tif", "1", {"compression": name}) for name in ["group3", "group4", "packbits"]),
    *(("tif", "RGB", {"compression": name}) for name in ["tiff_lzw", "tiff_adobe_deflate", "jpeg"]),
    *(("webp", "RGB", {"lossless": lossless}) for lossless in [False, True]),
    ("jpg", "CMYK", {}),
]


def stored(robam, *args):
    robam("train", *args, "-o", "m.safetensors")
    return load_file("m.safetensors")["a"][0] > 0


def refusal(robam, path):
    return robam.error("train", path, "-o", "m.safetensors")


@pytest.mark.parametrize(("extension", "mode", "options"), KINDS, ids=str)
def test_kinds(robam, extension, mode, options):
    picture = Image.fromarray(np.uint16(GREY) * 257) if mode == "I;16" else GREY.convert(mode)
    picture.save(path := f"a.{extension}", **options)
    np.testing.assert_array_equal(stored(robam, path), INK)
    whole = Path(path).read_bytes()
    Path(path).write_bytes(whole[: len(whole) * 2 // 3])
    assert "cut or damaged" in refusal(robam, path)


@pytest.mark.parametrize(
    ("extension", "mode"),
    [
        ("png", "RGBA"),
        ("png", "LA"),
        ("webp", "RGBA"),
        ("tif", "RGBA"),
        ("tif", "LA"),
        ("gif", "RGBA"),
    ],
)
def test_transparency_is_paper(robam, extension, mode):
    ON_GLASS.convert(mode).save(f"a.{extension}", lossless=True)
    np.testing.assert_array_equal(stored(robam, f"a.{extension}"), INK)


@pytest.mark.parametrize("extension", ["png", "webp", "tif"])
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_exif_turns(robam, extension, mode):
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x0112] = orientation
        GREY.convert(mode).save(f"a.{extension}", exif=exif, lossless=True)
        GREY.save("reference.png", exif=exif)
        upright = np.array(ImageOps.exif_transpose(Image.open("reference.png"))) < 128
        np.testing.assert_array_equal(stored(robam, f"a.{extension}"), upright, str(orientation))


@pytest.mark.parametrize("extension", ["gif", "tif", "webp", "png"])
def test_further_pages_are_not_dropped(robam, extension):
    GREY.save(f"a.{extension}", save_all=True, append_images=[ImageOps.invert(GREY)])
    assert "several pictures" in refusal(robam, f"a.{extension}")


def test_a_harmless_zero_in_a_jpeg(robam):
    GREY.save("a.jpg", quality=95)
    jpeg = bytearray(Path("a.jpg").read_bytes())
    last_coefficient = jpeg.index(b"\xff\xda") + 8
    assert jpeg[last_coefficient] == 63
    jpeg[last_coefficient] = 0
    Path("a.jpg").write_bytes(jpeg)
    np.testing.assert_array_equal(stored(robam, "a.jpg"), INK)
    Path("a.jpg").write_bytes(jpeg[:-30])
    assert "cut or damaged JPEG" in refusal(robam, "a.jpg")


def test_a_very_wide_png(robam):
    ink = np.arange(1_200_000)[None] % 7 == 0
    Image.fromarray(~ink).save("a.png")
    np.testing.assert_array_equal(stored(robam, "a.png"), ink)


def test_a_gif_is_measured_before_it_is_unpacked(robam):
    GREY.convert("1").save("a.gif")
    size = bytes([GREY.width, 0, GREY.height, 0])
    Path("a.gif").write_bytes(Path("a.gif").read_bytes().replace(size, b"\xff" * 4))
    assert "over the limit" in refusal(robam, "a.gif")
