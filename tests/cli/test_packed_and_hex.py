"""Bits that are packed into words, or written as hex."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from inputs import BITS, MODEL, advice, file, recalled, refusal, stored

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


@pytest.mark.parametrize("density", [0.1, 0.2, 0.35, 0.5, 0.8])
@pytest.mark.parametrize("word", ["u1", "i2", "u2", "i4"])
def test_packed_bits_of_any_density_and_word_are_noticed(robam, density, word):
    bits = np.random.default_rng(5).random((20, 256)) < density
    assert "--coding" in refusal(robam, file("a.npy", np.packbits(bits, axis=1).view(word)))


@pytest.mark.parametrize(
    ("head", "row"),
    [
        ("#FPS1\n#num_bits=64\n", "{hash}\t7000{k}"),
        ("", "{hash},100,shot{k}.jpg"),
        ("file,width,height,hash\n", "shot{k}.jpg,64{k},48{k},{hash}"),
        ("id,hash,quality\n", "{k},{hash},9{k}"),
        ("file,phash,ahash\n", "shot{k}.jpg,{hash},0123456789abcde{k}"),
        ("", "{bits},41{k}"),
    ],
)
def test_a_hash_beside_numbers_is_the_pattern(robam, head, row):
    table = head
    for k, bits in enumerate(BITS):
        marks = "".join(map(str, 1 * bits))
        table += row.format(k=k, hash=np.packbits(bits).tobytes().hex(), bits=marks) + "\n"
    options = advice(refusal(robam, file("t.csv", table)), "columns")
    np.testing.assert_array_equal(stored(robam, "t.csv", *options), BITS)
    assert recalled(robam, "--a", "t.csv", *options, key="distance") == [0] * 5
    if "{hash}" in row and "ahash" not in head:
        np.testing.assert_array_equal(stored(robam, "t.csv", "--coding", "hex"), BITS)
        assert recalled(robam, "--a", "t.csv", key="index") == list(range(5))


def test_a_hash_may_name_a_row_of_bits(robam):
    table = file("t.csv", "9fceb02d0ae5,1,0,1\n03cfd743661f,0,1,1\n")
    assert stored(robam, table, "names").tolist() == [[1, 0, 1], [0, 1, 1]]


def test_hex_is_one_pattern_a_line(robam):
    message = refusal(robam, file("a.txt", "0x00008421\n0x0000f00f\n"), "--size", "4x4")
    assert "one pattern a line. Write each as 4 hex digits" in message
    markers = stored(robam, file("a.txt", "0x8421\n0xf00f\n"), "--size", "4x4")
    np.testing.assert_array_equal(markers[0], np.eye(4))
    assert "one pattern a line" in refusal(robam, "a.txt", "--size", "2x16")
