"""A picture file gives what was drawn in it, whichever program wrote it, or says why it cannot."""

import shutil
import struct
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest
import tifffile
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


# The sides are odd, so that rows need padding and tiles overhang. Red and blue differ in grey.
CHOICE = np.random.default_rng(1).integers(0, 4, (7, 9)).repeat(3, 0).repeat(3, 1)
COLOURS = np.uint8([[0, 0, 255], [255, 0, 0], [255, 255, 255], [0, 255, 0]])[CHOICE]
SHADES = np.uint8(85 * CHOICE)
ALPHA = np.uint8([255, 128, 0])[np.indices(CHOICE.shape).sum(0) % 3]
DRAWINGS = {
    "bits": np.uint8(255 * (CHOICE > 0)),
    "grey": SHADES,
    "colour": COLOURS,
    "holes": np.dstack([COLOURS, np.uint8(255 * (ALPHA > 0))]),
    "veiled": np.dstack([COLOURS, ALPHA]),
    "veiled-grey": np.dstack([SHADES, ALPHA]),
}


def assert_reads_as(robam, path, drawing, slack=1):
    """Within `slack` greys, which by default allows for rounding. Paper is white."""
    *colour, alpha = np.moveaxis(
        np.float64(Image.fromarray(DRAWINGS[drawing]).convert("RGBA")), 2, 0
    )
    expected = 255 - alpha / 255 * (255 - np.tensordot([0.299, 0.587, 0.114], colour, 1))
    robam("train", path, "--levels", 256, "--coding", "255..0", "-o", "m.safetensors")
    np.testing.assert_allclose(255 - load_file("m.safetensors")["a_cells"][0], expected, atol=slack)


def write_with(command, drawing):
    """Runs a shell command that turns in.png into out."""
    for step in command.split("|"):
        if not shutil.which(step.split()[0]):
            pytest.skip(f"{step.split()[0]} is not installed")
    Image.fromarray(DRAWINGS[drawing]).save("in.png")
    subprocess.run(command, shell=True, check=True, capture_output=True)
    return "out"


def cases(*rows):
    """A case for each drawing that a row names."""
    return [(*row[:-1], drawing) for row in rows for drawing in row[-1].split()]


OPAQUE, ALL = "bits grey colour", " ".join(DRAWINGS)


@pytest.mark.parametrize(
    ("command", "drawing"),
    cases(
        *((f"convert in.png {kind}:out", ALL) for kind in ["png", "bmp", "tif", "tiff64"]),
        *((f"convert in.png {kind}:out", OPAQUE) for kind in ["bmp2", "bmp3", "pnm", "png48"]),
        ("convert in.png -interlace PNG png:out", ALL),
        ("convert in.png gif:out", OPAQUE + " holes"),
        ("convert in.png -interlace GIF gif:out", OPAQUE + " holes"),
        ("convert in.png -type Palette -compress RLE bmp:out", OPAQUE),
        ("convert in.png -type TrueColor -define bmp:subtype=RGB565 bmp:out", "colour"),
        ("convert in.png -type TrueColor -define bmp:subtype=RGB555 bmp:out", "colour"),
        ("convert in.png -define webp:lossless=true webp:out", ALL),
        ("convert in.png -define tiff:tile-geometry=16x16 tif:out", ALL),
        ("convert in.png -define tiff:alpha=associated tif:out", "holes veiled veiled-grey"),
        ("convert in.png -define tiff:endian=msb -depth 16 tif:out", OPAQUE + " veiled"),
        ("convert in.png -type TrueColor -interlace plane tif:out", OPAQUE),
        ("convert in.png -colorspace CMYK tif:out", "colour"),
        ("convert in.png -compress Group4 tif:out", "bits"),
        ("convert in.png -compress none pnm:out", OPAQUE),
        ("pngtopnm in.png >out", OPAQUE),
        ("pngtopnm in.png | pamdepth 1000 >out", OPAQUE),
        ("pngtopnm in.png | pnmtopng >out", OPAQUE),
        ("pngtopnm in.png | ppmtobmp >out", OPAQUE),
        ("pngtopnm in.png | ppmtobmp -os2 >out", OPAQUE),
        ("pngtopnm in.png | pamtogif >out", OPAQUE),
        ("pngtopnm in.png | pamtotiff >out", OPAQUE),
        ("pngtopnm in.png | pamdepth 3 | pamtotiff -miniswhite >out", "grey"),
    ),
)
def test_files_of_imagemagick_and_netpbm(robam, command, drawing):
    assert_reads_as(robam, write_with(command, drawing), drawing)
    Path("cut").write_bytes((whole := Path("out").read_bytes())[: len(whole) * 2 // 3])
    assert "cut or damaged" in refusal(robam, "cut")


@pytest.mark.parametrize(
    ("extension", "drawing"),
    cases(
        *((extension, OPAQUE + " holes veiled") for extension in ["png", "bmp", "tif", "webp"]),
        ("gif", "bits"),
        ("pgm", "grey"),
        ("ppm", "colour"),
    ),
)
@pytest.mark.parametrize("writer", ["opencv", "pillow"])
def test_files_of_opencv_and_pillow(robam, writer, extension, drawing):
    pixels, path = DRAWINGS[drawing], f"a.{extension}"
    if writer == "pillow":
        Image.fromarray(pixels).save(path, lossless=True)
    elif extension == "gif":  # OpenCV rounds to a fixed palette, whose white is 252.
        assert cv2.imwrite(path, np.dstack([pixels] * 3))
        np.testing.assert_array_equal(stored(robam, path), pixels == 0)
        return
    else:
        assert cv2.imwrite(
            path, pixels[..., [2, 1, 0, 3][: pixels.shape[2]]] if pixels.ndim > 2 else pixels
        )
    assert_reads_as(robam, path, drawing)


@pytest.mark.parametrize("drawing", OPAQUE.split())
def test_jpeg_of_four_writers(robam, drawing):
    def read(path):
        assert_reads_as(robam, path, drawing, slack=4)  # What the best quality loses.

    Image.fromarray(DRAWINGS[drawing]).save("a.jpg", quality=100, progressive=True)
    read("a.jpg")
    cv2.imwrite(
        "b.jpg",
        np.array(Image.fromarray(DRAWINGS[drawing]).convert("RGB"))[..., ::-1],
        [cv2.IMWRITE_JPEG_QUALITY, 100],
    )
    read("b.jpg")
    read(write_with("convert in.png -quality 100 jpg:out", drawing))
    read(write_with("pngtopnm in.png | pnmtojpeg -quality=100 >out", drawing))


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"tile": (16, 16)},
        {"bigtiff": True, "byteorder": ">"},
        {"rowsperstrip": 4, "compression": "zlib"},
    ],
    ids=str,
)
@pytest.mark.parametrize("planes", ["contig", "separate"])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize(
    ("photometric", "extra", "drawing"),
    [
        ("minisblack", None, "grey"),
        ("miniswhite", None, "grey"),
        ("minisblack", "unassalpha", "veiled-grey"),
        ("minisblack", "assocalpha", "veiled-grey"),
        ("minisblack", "unspecified", "grey"),
        ("miniswhite", "unspecified", "grey"),
        ("rgb", None, "colour"),
        ("rgb", "unassalpha", "veiled"),
        ("rgb", "assocalpha", "veiled"),
        ("rgb", "unspecified", "colour"),
    ],
)
def test_files_of_tifffile(robam, photometric, extra, drawing, dtype, planes, layout):
    samples = np.atleast_3d(DRAWINGS[drawing] / 255)
    if photometric == "miniswhite":
        samples = 1 - samples
    if extra == "assocalpha":
        samples[..., :-1] *= samples[..., -1:]
    if extra == "unspecified":
        samples = np.dstack([samples, ALPHA / 255])
    samples = dtype(np.round(samples * np.iinfo(dtype).max))
    samples = (np.moveaxis(samples, 2, 0) if planes == "separate" else samples).squeeze()
    kind = {"planarconfig": planes, "extrasamples": extra and [extra]} if samples.ndim > 2 else {}
    tifffile.imwrite("a.tif", samples, photometric=photometric, **kind, **layout)
    if extra and photometric != "rgb" and (photometric, dtype) != ("minisblack", np.uint8):
        assert "does not read (an extra channel" in refusal(robam, "a.tif")
    else:
        assert_reads_as(robam, "a.tif", drawing)


@pytest.mark.parametrize("preview_first", [False, True])
def test_a_preview_in_a_tiff_is_no_page(robam, preview_first):
    pages = [(SHADES, 0), (SHADES[::4, ::4], 1)]
    with tifffile.TiffWriter("a.tif") as tiff:
        for pixels, role in reversed(pages) if preview_first else pages:
            tiff.write(pixels, subfiletype=role)
    assert_reads_as(robam, "a.tif", "grey")


@pytest.mark.parametrize(
    ("mode", "compression"), [("1", "group4"), ("L", "jpeg"), ("L", "tiff_lzw")]
)
def test_a_tiff_whose_strip_ends_early(robam, mode, compression):
    GREY.convert(mode).save("a.tif", compression=compression)
    with tifffile.TiffFile("a.tif", mode="r+b") as tiff:
        count = tiff.pages[0].tags["StripByteCounts"]
        count.overwrite(count.value[0] // 2)
    assert "cut or damaged TIFF" in refusal(robam, "a.tif")


def bmp(size, bits, method, pixels, palette=b""):
    start = 54 + len(palette)
    head = struct.pack("<I4xIIiiHHI20x", start + len(pixels), start, 40, *size, 1, bits, method)
    Path("a.bmp").write_bytes(b"BM" + head + palette + pixels)
    return "a.bmp"


def test_a_bmp_from_the_top_down_with_a_spare_byte_in_each_pixel_and_two_at_its_end(robam):
    pixels = np.dstack([COLOURS[..., ::-1], 0 * ALPHA]).tobytes() + b"\0\0"
    assert_reads_as(robam, bmp((27, -21), 32, 0, pixels), "colour")


@pytest.mark.parametrize(
    ("bits", "method", "runs"),
    [
        (8, 1, "0201 0003 00010100 0000 0002 0201 0301 0001"),
        (4, 2, "0211 0003 0110 0000 0002 0201 0311 0001"),
    ],
)
def test_runs_spelt_out_pixels_and_jumps_in_a_bmp(robam, bits, method, runs):
    path = bmp(
        (5, 3), bits, method, bytes.fromhex(runs), palette=bytes.fromhex("ffffff00 00000000")
    )
    assert stored(robam, path).tolist() == [[0, 0, 1, 1, 1], [0, 0, 0, 0, 0], [1, 1, 0, 1, 1]]


def test_a_gif_whose_frame_is_smaller_than_its_screen(robam):
    write_with("convert in.png -repage 32x24+4+1 gif:out", "bits")
    np.testing.assert_array_equal(stored(robam, "out"), np.pad(CHOICE == 0, [(1, 2), (4, 1)]))


def test_only_zeros_may_pad_a_jpeg(robam):
    GREY.save("a.jpg", quality=95)
    body = Path("a.jpg").read_bytes()[:-2]
    Path("a.jpg").write_bytes(body + bytes(40) + b"\xff\xd9")
    np.testing.assert_array_equal(stored(robam, "a.jpg"), INK)
    Path("a.jpg").write_bytes(body + bytes(range(40)) + b"\xff\xd9")
    assert "cut or damaged JPEG" in refusal(robam, "a.jpg")


def patched_jpeg(offset, value):
    GREY.save("a", "jpeg")
    jpeg = bytearray(Path("a").read_bytes())
    jpeg[jpeg.index(b"\xff\xc0") + offset] = value
    Path("a").write_bytes(jpeg)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("floating-point", lambda: tifffile.imwrite("a", np.float32(SHADES))),
        ("signed", lambda: tifffile.imwrite("a", np.int16(SHADES))),
        ("32-bit", lambda: tifffile.imwrite("a", np.uint32(SHADES))),
        ("preview", lambda: tifffile.imwrite("a", SHADES, subfiletype=1)),
        ("compression 5", lambda: Path(bmp((1, 1), 0, 5, b"\x89PNG")).rename("a")),
        ("precision 12", lambda: patched_jpeg(4, 12)),
        ("SOF type 0xc7", lambda: patched_jpeg(1, 0xC7)),
        ("JPEG 2000", lambda: GREY.save("a", "jpeg2000")),
        ("AVIF", lambda: GREY.save("a", "avif")),
        ("Photoshop", lambda: write_with("convert in.png psd:a", "grey")),
        ("PAM", lambda: write_with("pngtopam -alphapam in.png >a", "veiled")),
    ],
)
def test_a_kind_that_is_not_read_is_named(robam, name, write):
    write()
    message = refusal(robam, "a")
    assert name in message
    assert "Save it as PNG" in message
    assert "damaged" not in message


def test_two_netpbm_pictures_in_one_file(robam):
    Path("a.pbm").write_text("P1 2 1 01\nP1 2 1 10\n")
    assert "several pictures" in refusal(robam, "a.pbm")


@pytest.mark.parametrize("word", ["BMI", "GIF89", "II*", "II+", "8BPS", "the WEBP", "12345678WEBP"])
def test_text_that_starts_like_a_picture(robam, word):
    Path("a.csv").write_text(f"{word},1,0,1\nother,0,1,1\n")
    assert stored(robam, "a.csv").tolist() == [1, 0, 1]
