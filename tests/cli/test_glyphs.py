from pathlib import Path

import numpy as np
import pytest
from fontTools.ttLib import TTFont
from fontTools.ttLib.tables._c_m_a_p import CmapSubtable
from PIL import Image, ImageDraw, ImageFont

DEJAVU = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans-Bold.ttf")

# Six rows of four pixels, of which the last row lies below the baseline.
BITMAPS = {
    "F": ["####", "#...", "###.", "#...", "#...", "...."],
    "j": ["..#.", "....", "..#.", "..#.", "..#.", ".#.."],
    "明": ["....", "....", "....", ".##.", ".##.", "...."],
    "/": ["....", "....", "....", "....", "....", "####"],
    "~": ["...."] * 6,
}


def drawn(characters):
    return np.array([[[1 if c == "#" else -1 for c in r] for r in BITMAPS[k]] for k in characters])


@pytest.fixture
def font(robam):
    lines = ["STARTFONT 2.1", "FONT tiny", "SIZE 6 72 72", "FONTBOUNDINGBOX 4 6 0 -1"]
    lines += ["STARTPROPERTIES 5", "PIXEL_SIZE 6", "FONT_ASCENT 5", "FONT_DESCENT 1"]
    lines += ['CHARSET_REGISTRY "ISO10646"', 'CHARSET_ENCODING "1"', "ENDPROPERTIES"]
    lines += [f"CHARS {len(BITMAPS)}"]
    for character, rows in BITMAPS.items():
        lines += [f"STARTCHAR c{ord(character)}", f"ENCODING {ord(character)}", "SWIDTH 666 0"]
        lines += ["DWIDTH 4 0", "BBX 4 6 0 -1", "BITMAP"]
        lines += [f"{int(row.replace('#', '1').replace('.', '0'), 2):X}0" for row in rows]
        lines += ["ENDCHAR"]
    Path("tiny.bdf").write_text("\n".join([*lines, "ENDFONT", ""]))
    return "tiny.bdf"


def glyphs(robam, font, text, size, *options):
    robam("glyphs", font, "--text", text, "--size", size, *options, "-o", "out.npy")
    return np.load("out.npy")


def test_a_bitmap_font_comes_out_exactly_and_enlarges_exactly(robam, font):
    np.testing.assert_array_equal(glyphs(robam, font, "Fj明", "6x4"), drawn("Fj明"))
    tripled = np.kron(drawn("Fj明"), np.ones((1, 3, 3)))
    np.testing.assert_array_equal(glyphs(robam, font, "Fj明", "18x12"), tripled)


def test_placing(robam, font):
    def ink_box(*options):
        rows, columns = np.nonzero(glyphs(robam, font, "明", "6x12", *options)[0] > 0)
        return rows.min(), rows.max(), columns.min(), columns.max()

    assert ink_box() == (3, 4, 5, 6)
    assert ink_box("--baseline", 2) == (0, 1, 5, 6)
    assert ink_box("--place", "centre") == (2, 3, 5, 6)
    assert ink_box("--place", "centre", "--em", "6x12") == (2, 3, 4, 7)
    assert ink_box("--place", "fill") == (0, 5, 3, 8)
    assert ink_box("--place", "fill", "--margin", 1, "--stretch", 2) == (1, 4, 2, 9)


def test_a_glyph_that_is_too_large_is_shrunk_and_not_cropped(robam, font):
    np.testing.assert_array_equal(glyphs(robam, font, "F", "5x4", "--em", 60), drawn("F")[:, :5])


def test_a_text_file_as_an_editor_saves_it_gives_pictures_to_train_on(robam, font):
    Path("text.txt").write_bytes("\ufeffF\r\n明\r\n/\r\n".encode())
    robam("glyphs", font, "--text-file", "text.txt", "--size", "6x4", "-o", "pictures")
    assert sorted(path.name for path in Path("pictures").iterdir()) == ["F.png", "_.png", "明.png"]
    np.testing.assert_array_equal(np.array(Image.open("pictures/F.png")) == 0, drawn("F")[0] > 0)
    assert robam.json("train", "pictures", "-o", "model.safetensors")["stored"] == 3


@pytest.mark.skipif(not DEJAVU.exists(), reason="DejaVu Sans Bold is not installed")
def test_an_outline_font_agrees_with_pillow(robam):
    text = "AgQ1é"
    ours = glyphs(robam, DEJAVU, text, "28x30", "--em", 24, "--baseline", 21) > 0
    face = ImageFont.truetype(DEJAVU, 24 * 16)
    for character, pattern in zip(text, ours, strict=True):
        large = Image.new("L", (30 * 16, 28 * 16))
        ImageDraw.Draw(large).text((0, 21 * 16), character, 255, face, anchor="ls")
        left, _, right, _ = large.getbbox()
        centred = np.roll(large, (large.width - left - right) // 2, axis=1)
        cover = centred.reshape(28, 16, 30, 16).mean((1, 3)) / 255
        # Pillow hints and rounds to its own grid, so pixels near the threshold may go either way.
        assert pattern[cover > 0.65].all()
        assert not pattern[cover < 0.35].any()
    assert "NFC" in robam.error("glyphs", DEJAVU, "--text", "e\u0301", "--size", 28, "-o", "x.npy")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--text", "F暗x暗", "--size", "6x4"], "lacks 暗 (U+6697), x (U+0078). "),
        (["--text", "F~", "--size", "6x4"], "~ (U+007E) comes out blank"),
        (["--text", " ", "--size", "6x4"], "no characters"),
        (["--text", "F"], "--size"),
        (["--size", "6x4"], "--text"),
        (["--text", "F", "--size", "6x0"], "HxW"),
        (["--text", "F", "--size", "6x4x2"], "HxW"),
        (["--text", "F", "--size", "99999"], "HxW"),
        (["--text", "F", "--size", "6x4", "--margin", "2"], "no room"),
        (["--text", "F", "--size", "6x4", "--stretch", "2"], "no effect"),
        (["--text", "F", "--size", "6x4", "--face", "3"], "no face 3"),
    ],
)
def test_mistakes_are_refused_and_nothing_is_written(robam, font, arguments, message):
    assert message in robam.error("glyphs", font, *arguments, "-o", "out.npy")
    assert not Path("out.npy").exists()


def test_a_file_that_is_no_font_is_refused(robam):
    Path("notes.ttf").write_text("not a font")
    arguments = ["--text", "F", "--size", 8, "-o", "out.npy"]
    assert "notes.ttf is not a font" in robam.error("glyphs", "notes.ttf", *arguments)


def test_a_symbol_font_is_drawn_by_its_keys(robam):
    font = TTFont(DEJAVU)
    table = CmapSubtable.newSubtable(4)
    table.platformID, table.platEncID, table.language = 3, 0, 0
    table.cmap = {0xF000 + ord("a"): font.getBestCmap()[ord("Ω")]}
    font["cmap"].tables = [table]
    del font["post"]  # FreeType would make a Unicode table from the glyphs' names.
    font.save("symbols.ttf")
    expected = glyphs(robam, DEJAVU, "Ω", "20x20")
    np.testing.assert_array_equal(glyphs(robam, "symbols.ttf", "a", "20x20"), expected)
