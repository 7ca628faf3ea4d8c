"""Inputs whose meaning a reader could get wrong: each is read rightly, or refused by its cause."""

import gzip
import io
import json
import struct
import unicodedata
import zipfile
from pathlib import Path

import numpy as np
import pytest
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


def test_columns_go_by_their_headings(robam):
    stored(robam, file("train.csv", ANIMALS), "names")
    for cues in [
        "mane,wool,horn,hoof\n0,1,1,1\n1,0,0,1\n",
        "HOOF;Horn;mane;name;wool\n1;1;0;x;1\n1;0;1;y;0\n",
        "# mane,wool,horn,hoof\n0,1,1,1\n1,0,0,1\n",
        "1,1,1,0\n1,0,0,1\n",
    ]:
        assert recalled(robam, "--a", file("cues.csv", cues)) == ["ram", "pony"], cues
        assert recalled(robam, "--a", "cues.csv", key="distance") == [0, 0]
    for cues, cause in [
        ("hoof,horn,wool\n1,1,1\n", "lacks the model's column 'mane'"),
        ("hoof,horn,wool,mane,tusk\n1,1,1,0,0\n", "a column 'tusk' that the model does not"),
        ("hoof,horn,wool,wool\n1,1,1,0\n", "lacks the model's column 'mane'"),
    ]:
        assert cause in robam.error("recall", MODEL, "--a", file("cues.csv", cues))
    more = file("more.csv", "name,mane,wool,horn,hoof\ncow,0,0,1,1\n")
    robam("add", MODEL, more, "names", "-o", MODEL)
    assert load_file(MODEL)["a"][3].tolist() == [1, 1, -1, -1]
    assert recalled(robam, "--a", more, key="distance") == [0]


@pytest.mark.parametrize("separator", "\t,;|")
def test_a_cell_is_never_split_again(robam, separator):
    rows = [["name", "p", "q"], ["Bay 1", "1", "0"], ["Bay 2", "0", "1"], ["Bay 2 3", "1", "1"]]
    table = file("t.tsv", "".join(separator.join(row) + "\n" for row in rows))
    assert stored(robam, table, "names").tolist() == [[1, 0], [0, 1], [1, 1]]
    assert recalled(robam, "--a", table) == ["Bay 1", "Bay 2", "Bay 2 3"]


PACKINGS = {
    "uint8": np.packbits(BITS, axis=1),
    "int8": (np.packbits(BITS, axis=1).astype(int) - 128).astype(np.int8),
    "uint64": np.packbits(BITS, axis=1).view(">u8").astype(np.uint64).ravel(),
    "uint32": np.packbits(BITS, axis=1).view(">u4"),
    "int64": np.packbits(BITS, axis=1).view(">i8").astype(np.int64),
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_packed_bits(robam, packing):
    codes = PACKINGS[packing]
    if packing != "uint32":
        assert "--coding packed" in refusal(robam, file("a.npy", codes))
    np.testing.assert_array_equal(stored(robam, file("a.npy", codes), "--coding", "packed"), BITS)
    hexes = "\n".join(row.tobytes().hex() for row in PACKINGS["uint8"])
    for cues in [*(file(f"{k}.npy", v) for k, v in PACKINGS.items()), file("h.txt", hexes)]:
        signed = ["--coding", "packed"] if cues == "int8.npy" and packing != "int8" else []
        if signed:
            assert "written in two ways" in robam.error("recall", MODEL, "--a", cues)
        assert recalled(robam, "--a", cues, *signed, "-o", "out.npy", key="distance") == [0] * 5
        assert np.load("out.npy").dtype.name == packing
        np.testing.assert_array_equal(np.load("out.npy"), codes)
    assert recalled(robam, "--a", file("bits.npy", BITS), key="index") == [0, 1, 2, 3, 4]
    assert recalled(robam, "--a", file("one.npy", codes[2:3]), key="index") == [2]

    robam("recall", MODEL, "--a", "?" * 64, "-o", "unknown.npy")
    assert np.isnan(np.load("unknown.npy")).tolist() == [[True] * 8]


def test_packed_drawings_and_their_padding(robam):
    ink = np.zeros((8, 12, 12), bool)
    for k, picture in enumerate(ink):
        picture[1:, k : k + 3] = picture[k + 2, 2:] = True
    for packed in [np.packbits(ink, axis=2), np.packbits(ink.reshape(8, -1)[:, :-1], axis=1)]:
        assert "--coding packed" in refusal(robam, file("a.npy", packed))
    packed = file("a.npy", np.packbits(ink, axis=2))
    np.testing.assert_array_equal(
        stored(robam, packed, "--coding", "packed", "--size", "12x12"), ink
    )
    robam("recall", MODEL, "--a", packed, "-o", "out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), np.load(packed))
    assert "bits are set past" in refusal(robam, packed, "--coding", "packed", "--size", "12x10")


def test_flat_digits_are_grey_levels(robam, data):
    images = gzip.decompress((data / "mnist-2000-images-idx3-ubyte.gz").read_bytes())
    digits = np.frombuffer(images, np.uint8, offset=16).reshape(-1, 784)
    for rows in [digits[:1], digits[5:8], digits[:200]]:
        np.testing.assert_array_equal(stored(robam, file("a.npy", rows)), rows > 127)


def test_hex(robam):
    hexes = [row.tobytes().hex() for row in np.packbits(BITS, axis=1)]
    hexes[0], bits = "1234567890123456", BITS.copy()
    bits[0] = np.unpackbits(np.frombuffer(bytes.fromhex(hexes[0]), np.uint8))
    for source in [
        ",".join(hexes),
        file("plain.txt", "\n".join(hexes)),
        file("upper.txt", "hash\n" + "\n".join("0x" + text.upper() for text in hexes)),
        file("ids.csv", "id,hash\n" + "".join(f"{k},{text}\n" for k, text in enumerate(hexes))),
        file("strings.npy", np.array(hexes)),
        file("named.csv", "photo,hash\n" + "".join(f"p{k}.jpg,{x}\n" for k, x in enumerate(hexes))),
    ]:
        np.testing.assert_array_equal(stored(robam, source), bits, source)
    assert recalled(robam, "--a", hexes[0]) == ["p0.jpg"]
    assert recalled(robam, "--a", "??" + hexes[3][2:], "-o", "out.txt", key="distance") == [4]
    assert Path("out.txt").read_text() == hexes[3] + "\n"
    assert "line 2: 'a1' is not 4 hex digits" in refusal(robam, file("a.txt", "00a1\na1\nff00\n"))
    assert stored(robam, "0011,1100", "--coding", "hex").shape == (2, 16)
    assert stored(robam, "10,01", "cafe,beef", side="b").shape == (2, 64)
    assert stored(robam, "10,01", "cafe,beef", "--coding", ",hex", side="b").shape == (2, 16)


@pytest.mark.parametrize(("ink", "paper"), [(150, 240), (20, 110), (0, 128), (128, 255), (60, 200)])
def test_a_picture_has_its_own_paper_and_ink(robam, ink, paper):
    faint = pictures("faint", np.where(INK, ink, paper))
    grainy = np.where(INK, ink, paper) + np.random.default_rng(1).normal(0, 6, INK.shape)
    grainy = pictures("grainy", grainy.clip(0, 255))
    for folder in [faint, grainy, pictures("clean", np.where(INK, 0, 255))]:
        np.testing.assert_array_equal(stored(robam, folder, "names"), INK)
    assert recalled(robam, "--a", faint, key="distance") == [0] * 6
    assert recalled(robam, "--a", grainy) == [f"p{k}" for k in range(6)]


def test_coding_and_threshold_act_on_pictures(robam):
    third = np.arange(16) % 3 == 0
    greys = pictures("greys", np.where(INK, np.where(third, 100, 0), 255))
    np.testing.assert_array_equal(stored(robam, greys, "--threshold", 50), INK & ~third)
    np.testing.assert_array_equal(stored(robam, greys, "--coding", "0..255"), ~INK)
    np.testing.assert_array_equal(stored(robam, greys, "--coding", "100..0"), INK & ~third)
    dim = pictures("dim", np.where(INK & ~third, 0, 100))
    assert recalled(robam, "--a", dim, key="distance") == [0] * 6

    stored(robam, file("a.npy", np.uint8(255) * INK))
    faint = file("faint.npy", np.uint8(100) * INK)
    assert set(recalled(robam, "--a", faint, "--threshold", 50, key="outcome")) == {"stored"}
    assert recalled(robam, "--a", faint, "--coding", "0..100", key="distance") == [0] * 6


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


def test_size_cuts_flat_values(robam):
    for shape in [(1, -1), (-1, 16), (-1, 256), (2, -1), (-1, 1)]:
        np.savetxt("a.csv", SIGNS.reshape(shape), "%d", ",")
        np.testing.assert_array_equal(stored(robam, "a.csv", "--size", "16x16"), INK)
        assert recalled(robam, "--a", "a.csv", "--size", "16x16", key="index") == list(range(6))
        assert len(stored(robam, "a.csv", "--size", "16x16", "--pairs", 2)) == 2
    assert "does not divide" in refusal(robam, "a.csv", "--size", "5x5")
    assert "transposed" in refusal(robam, file("a.npy", SIGNS.reshape(6, -1).T), "--size", "16x16")
    assert "Only pictures are resized" in refusal(robam, file("a.npy", SIGNS), "--size", "8x8")


def test_no_file_of_a_folder_is_dropped_in_silence(robam):
    greys = np.where(INK, 0, 255)
    pictures("set/cat", greys[:2])
    pictures("set/cat/more", greys[2:3])
    pictures("set/dog/scans/2024", greys[3:])
    assert len(stored(robam, "set", "names")) == 6
    assert sorted(recalled(robam, "--a", "set")) == ["cat"] * 3 + ["dog"] * 3

    Path("split").mkdir()
    Path("set").rename("split/train")
    assert "such as split/train" in refusal(robam, "split", "names")

    pictures("flat", greys[:3])
    pictures("flat/later", greys[3:4])
    file("flat/other.npy", SIGNS[4])
    file("flat/scan.dat", "1 0 1\n")
    for command in [("train", "flat", "-o", MODEL), ("recall", MODEL, "--a", "flat")]:
        warning = robam(*command).stderr
        assert all(name in warning for name in ["later/p0.png", "other.npy", "scan.dat"])
    file("flat/phone.heic", b"\0\0\0\x18ftypheic" + bytes(30))
    assert "phone.heic is not in a format" in refusal(robam, "flat")


def test_no_cue_changes_how_another_is_read(robam):
    stored(robam, file("a.npy", 1.0 * INK))
    cues = 1.0 * INK
    cues[5, 2, 3] = 255
    for some in [cues, cues[5:]]:
        message = robam.error("recall", MODEL, "--a", file("cues.npy", some))
        assert "index 35: the value is 255" in message
    assert "index 35: the value is 255" in refusal(robam, file("b.npy", cues))
    cues[5] = SIGNS[5]
    assert "the value is -1" in robam.error("recall", MODEL, "--a", file("cues.npy", cues))


@pytest.mark.parametrize("sigma", [0.05, 0.2, 0.5])
def test_noisy_zeros_and_ones_are_not_taken_for_signs(robam, sigma):
    stored(robam, file("a.npy", SIGNS))
    noise = np.random.default_rng(2).normal(0, sigma, INK.shape)
    assert "--coding 0..1" in robam.error("recall", MODEL, "--a", file("c.npy", INK + noise))
    assert recalled(robam, "--a", "c.npy", "--coding", "0..1", key="index") == list(range(6))
    for signs in [SIGNS + noise, 0.3 * (SIGNS + noise), SIGNS + 2 * noise]:
        assert recalled(robam, "--a", file("c.npy", signs), key="nearest") == list(range(6))


def test_scaled_pixels_are_not_taken_for_ink(robam):
    pixels = np.where(INK, 0, 255)
    stored(robam, pictures("dark", pixels[:5]))
    for scaled, coding in [(pixels / 255, "1..0"), (pixels > 0, "1..0"), (-SIGNS, "1..-1")]:
        cues = file("cues.npy", scaled[:5])
        assert f"--coding {coding}" in robam.error("recall", MODEL, "--a", cues)
        assert recalled(robam, "--a", cues, "--coding", coding, key="distance") == [0] * 5
        more = file("more.npy", scaled[5])
        assert f"--coding {coding}" in robam.error("add", MODEL, more, "-o", "more")
        robam("add", MODEL, more, "--coding", coding, "-o", "more")
        np.testing.assert_array_equal(load_file("more")["a"], SIGNS)
    assert recalled(robam, "--a", file("ink.npy", 1.0 * INK[:5]), key="distance") == [0] * 5


def test_a_row_of_separators_is_a_cue(robam):
    stored(robam, file("a.csv", "1,1,0,0\n,,,\n0,0,1,1\n"))
    for head, blanks in [("", []), ("p,q,r,s\n,,,\n", [None])]:
        cues = file("c.csv", head + "1,1,0,0\n,,,\n0,0,1,1\n,,,\n")
        assert recalled(robam, "--a", cues, key="index") == [*blanks, 0, None, 1]
    assert recalled(robam, "--a", file("c.tsv", "1\t1\t0\t0\n\t\t\t\n0\t0\t1\t1\n")) == [
        "0",
        None,
        "1",
    ]


def test_labels_stay_as_they_were_written(robam):
    for header in ["name,p,q\n", "# a remark\n", ""]:
        stored(robam, file("a.csv", header + "# x,1,0\ny,0,1\n# a remark\n#,1,1\n"), "names")
        assert recalled(robam, "--a", "10,01,11") == ["# x", "y", "#"]
    for labels in [["1.0", "1.00", "2.0"], ["1", "1.0", "01"], ["yes", "no", "yes"]]:
        table = "label,p,q\n" + "".join(
            f"{x},{r}\n" for x, r in zip(labels, ["1,0", "0,1", "1,1"], strict=True)
        )
        for sources in [
            (file("a.csv", table), "names"),
            ("10,01,11", file("b.txt", "\n".join(labels))),
        ]:
            stored(robam, *sources)
            assert recalled(robam, "--a", "10,01,11", "-o", "out.npy") == labels
            assert np.load("out.npy").tolist() == labels
            assert recalled(robam, "--b", labels[1]) == labels[1:2]


def test_accents_pair_however_they_are_stored(robam):
    apart = unicodedata.normalize("NFD", "crème")
    pictures("a", np.where(INK[:2], 0, 255))
    Path("a/p0.png").rename(f"a/{apart}.png")
    stored(robam, "a", file("labels.csv", "file,label\np1.png,two\ncrème.png,one\n"))
    assert recalled(robam, "--a", "a") == ["one", "two"]
    for labels in ["names", file("b.npy", np.array([apart, "p1"]))]:
        stored(robam, "a", labels)
        for spelling in ["crème", apart]:
            assert recalled(robam, "--b", spelling, key="index") == [0]
            assert robam.json("remove", MODEL, "--pair", spelling, "-o", "less")["stored"] == 1


def test_text_art_in_other_marks(robam):
    art = "3 3 2\n\n###\n.#.\n.#.\n\n#..\n#..\n###\n"
    expected = stored(robam, file("a.txt", art))
    assert expected.shape == (2, 3, 3)
    for mark in "Xx*O@1":
        np.testing.assert_array_equal(
            stored(robam, file("a.txt", art.replace("#", mark))), expected
        )
    on_spaces = art[7:].replace("#", "1").replace(".", " ")
    assert "drawn with '1' on spaces" in refusal(robam, file("a.txt", on_spaces))


def test_words_as_values(robam):
    words = ANIMALS.replace("1", "Yes").replace("0", "no")
    np.testing.assert_array_equal(
        stored(robam, file("a.csv", words)), stored(robam, file("b.csv", ANIMALS))
    )
    for yes, no in [("oui", "non"), ("x", "")]:
        words = ANIMALS.replace("1", yes).replace("0", no)
        assert f"line 2, column 2: '{yes}'" in refusal(robam, file("a.csv", words))
    assert "--label-column last" in refusal(robam, file("a.csv", "p,q,ill\n1,0,yes\n0,1,no\n"))
    noted = file("a.csv", "name,p,q,ill\nx,1,0,Y\ny,0,1,N\n")
    assert "column 4 holds words" in robam("train", noted, "-o", MODEL).stderr


def test_columns_make_both_sides_of_one_table(robam):
    both = np.hstack([BITS[:, :9], np.eye(5, dtype=bool)])
    np.savetxt("t.data", both, "%d")
    for table in ["t.data", file("t.npy", both)]:
        np.testing.assert_array_equal(stored(robam, table, "--columns", "1-9,10-14"), BITS[:, :9])
        np.testing.assert_array_equal(load_file(MODEL)["b"] > 0, np.eye(5))
        assert recalled(robam, "--a", table, "--columns", "1-9", key="index") == list(range(5))
        assert "not among the 14 columns" in refusal(robam, table, "--columns", "1-15")
    stored(robam, file("a.csv", ANIMALS), "--columns", "hoof-horn+5,name")
    assert recalled(robam, "--a", "110,001") == ["ram", "lion"]
    assert stored(
        robam, file("b.txt", "1010 110\n0110 011\n"), "--columns", "1,2", side="b"
    ).shape == (2, 3)


def test_the_advice_for_bitmaps_with_labels_works(robam):
    message = refusal(robam, file("a.txt", "1111\n0110\n0110\n 7\n1000\n1000\n1111\n 2\n"))
    assert "line 4: '7'" in message
    assert "remove lines that are labels" in message
    assert "--size" in message
    cleaned = file("a.txt", "1111\n0110\n0110\n1000\n1000\n1111\n")
    assert stored(robam, cleaned, "--size", "3x4").shape == (2, 3, 4)


@pytest.mark.parametrize(
    "option",
    [
        ["--ink", "light"],
        ["--header", "yes"],
        ["--decimal", "comma"],
        ["--label-column", "first"],
        ["--columns", "1-2"],
        ["--coding", "hex"],
        ["--coding", "labels"],
        ["--coding", ",0..1"],
        ["--threshold", "7"],
    ],
)
def test_an_option_is_never_ignored(robam, option):
    stored(robam, file("a.npy", SIGNS))
    assert option[0] in refusal(robam, "a.npy", *option)
    assert option[0] in robam.error("recall", MODEL, "--a", "a.npy", *option)


def test_options_that_contradict_a_table_are_refused(robam):
    assert "'hoof' is not a number" in refusal(robam, file("a.csv", ANIMALS), "--header", "no")
    assert "--decimal" in refusal(robam, file("a.csv", "0,9;0\n0;1\n"), "--decimal", "point")
    assert "--pair-by" in refusal(robam, "10,01", "--pair-by", "position")
    shuffled = file("b.csv", "id,label\n2,dog\n1,cat\n")
    assert "--pair-by position" in refusal(robam, "10,01", shuffled)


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


def drawings():
    """Four strokes of 32x32, none near the edge."""
    ink = np.zeros((4, 32, 32), bool)
    for k, picture in enumerate(ink):
        picture[6:26, 6 + 5 * k : 9 + 5 * k] = picture[22 - 5 * k : 25 - 5 * k, 6:26] = True
    return ink


@pytest.mark.parametrize("sigma", [0, 3])
@pytest.mark.parametrize("fault", ["edge", "fading light", "hard shadow"])
def test_shadows_and_dark_edges_are_not_ink(robam, fault, sigma):
    ink, across = drawings(), np.arange(32)
    light = {
        "edge": across > 1,
        "fading light": 1 - across / 52,
        "hard shadow": 1 - (across > 15) / 2,
    }
    # The hard shadow's edge crosses strokes. One that ran along it could not be told from it.
    lights = np.array([np.rot90(np.tile(light[fault], (32, 1)), k) for k in [0, 1, 3, 2]])
    greys = np.where(ink, 150, 240) * lights + np.random.default_rng(4).normal(0, sigma, ink.shape)
    np.testing.assert_array_equal(stored(robam, pictures("scans", greys.clip(0, 255))), ink)


def test_wide_ink_and_ink_at_the_edge_stay(robam):
    ink = drawings()
    ink[0, 8:28, 8:28] = ink[1, :2] = True
    ink[2] = False
    ink[2, :, :2] = True
    np.testing.assert_array_equal(stored(robam, pictures("a", np.where(ink, 150, 240))), ink)


@pytest.mark.parametrize(("black", "white"), [(0, 255), (40, 215), (60, 200)])
def test_a_grey_mask_on_any_paper(robam, black, white):
    stored(robam, pictures("clean", np.where(INK, 0, 255)))
    masked = np.where(INK, black, white)
    masked[:, 8:] = 128
    assert recalled(robam, "--a", pictures("masked", masked), key="distance") == [64] * 6


@pytest.mark.parametrize("density", [0.1, 0.2, 0.35, 0.5, 0.8])
@pytest.mark.parametrize("word", ["u1", "i2", "u2", "i4"])
def test_packed_bits_of_any_density_and_word_are_noticed(robam, density, word):
    bits = np.random.default_rng(5).random((20, 256)) < density
    assert "--coding" in refusal(robam, file("a.npy", np.packbits(bits, axis=1).view(word)))


def test_numbers_as_headings(robam):
    rows = "\nx,1,1,0,0\ny,0,0,1,1\n"
    for corner, headings in [
        ("name", "1,2,3,4"),
        ("city", "2001,2002,2003,2004"),
        ("id", "9,5,7,3"),
    ]:
        assert len(stored(robam, file("a.csv", f"{corner},{headings}{rows}"), "names")) == 2
        backwards = ",".join(headings.split(",")[::-1])
        assert recalled(robam, "--a", file("c.csv", f"{corner},{backwards}{rows}")) == ["y", "x"]
    for first in ["x,9,5,7,3", "x,Y,Y,N,N"]:
        assert "--header" in refusal(robam, file("a.csv", first + rows))


def test_a_negative_is_not_added_in_silence(robam):
    pixels = np.where(INK, 0, 255).astype(np.uint8)
    stored(robam, pictures("dark", pixels[:5]))
    for more, option in [
        (pictures("light", 255 - pixels[5:]), ["--ink", "light"]),
        (file("light.npy", 255 - pixels[5:]), ["--coding", "0..255"]),
    ]:
        assert " ".join(option) in robam.error("add", MODEL, more, "-o", "more")
        robam("add", MODEL, more, *option, "-o", "more")
        np.testing.assert_array_equal(load_file("more")["a"], SIGNS)


def test_both_sides_of_cues_pair_as_in_training(robam):
    folder = pictures("few", np.where(INK[:3], 0, 255))
    truth = file("truth.csv", "file,label\np2.png,c\np0.png,a\np1.png,b\n")
    stored(robam, folder, truth)

    def score(*args):
        row = robam.json("evaluate", MODEL, "--a", *args)["rows"][0]
        return round(3 * row["accepted"]), round(3 * row["misled"])

    assert score(folder, "--b", truth) == (3, 0)
    assert score(folder, "--b", truth, "--pair-by", "position") == (0, 3)
    assert recalled(robam, "--a", folder, "--b", truth, key="distance") == [0, 0, 0]
    # A label that the model lacks marks a cue that should be refused.
    assert score(folder, "--b", file("other.csv", "p0.png,a\np1.png,b\np2.png,z\n")) == (2, 1)
    stored(robam, folder, "names")
    assert score(folder, "--b", "names") == (3, 0)

    a, b = file("a.csv", "x,1,1,0\ny,0,1,1\n"), file("b.csv", "y,0,1\nx,1,0\n")
    stored(robam, a, b, "--pair-by", "name")
    assert "--pair-by" in robam.error("recall", MODEL, "--a", a, "--b", b)
    assert recalled(robam, "--a", a, "--b", b, "--pair-by", "name", key="distance") == [0, 0]


def test_grey_levels_on_another_scale_are_refused(robam):
    greys = np.uint8(INK * np.random.default_rng(6).integers(100, 256, INK.shape))
    for trained, other in [(greys, np.uint8(INK)), (np.uint16(greys) * 257, greys)]:
        robam("train", file("a.npy", trained[:5]), "--levels", 16, "-o", MODEL)
        more = file("more.npy", other[5:])
        assert "--coding" in robam.error("recall", MODEL, "--a", more)
        assert "--coding" in robam.error("add", MODEL, more, "-o", MODEL)
    robam("train", file("a.npy", greys[:5] // 3), "--levels", 16, "-o", MODEL)
    assert "--coding" in robam.error("add", MODEL, file("more.npy", greys[5:]), "-o", MODEL)
    robam("train", file("a.npy", greys[:5]), "--levels", 16, "-o", MODEL)
    assert "negative" in robam.error("add", MODEL, file("more.npy", 255 - greys[5:]), "-o", MODEL)
