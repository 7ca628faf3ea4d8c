"""Writes starting inputs for each fuzz target: make_seeds.py ROBAM FOLDER."""

import io
import struct
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

GREYS = np.arange(24, dtype=np.uint8).reshape(4, 6) * 11
CHOICES = [struct.pack("<H", bits) for bits in (0, 1, 10, 11, 15, 256, 1024)]  # See read_all.h.
TEXTS = [
    b"1,0,1\n0,1,1\n",
    b'\xef\xbb\xbfTitle;;\r\nname;p;q\r\n"a ""b""";0,5;1\r\n;;\r\nc;1;0,25\r\nTotal;1,5;1,25\r\n',
    b",0,1,2\n0,TRUE,false,?\n1,nan,True,\n",
    b'# coding 0..255\n"1,234.5"\t-2e3\n1.000\t[7]\n',
    b"-1 1 1\n1 -1 1\n",
    b"0101\n1?00\n",
    b"T\n###\n.#.\n\nL\n#..\n###\n",
    b"label\ncat\ndog\n",
    b"id,label\n1,cat\n2,dog\n",
    b"7\n2\n",
    b"0,255,100\n200,0,3\n",
    b"file,hash\na.png,0xd5c0\nb.png,27?7\n",
    b"[[1, 0, null], [true, 0.5, 1]]",
    b"p,q,r\nyes,no,no\n,,\n# x,no,yes\n",
    b"X.X\n.X.\n",
]


def npy(array: np.ndarray) -> bytes:
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def arrays() -> Iterator[bytes]:
    for dtype in ["?", "i1", ">u2", "<f2", ">f8", "g"]:
        yield npy(np.asfortranarray(GREYS.reshape(2, 3, 4).astype(dtype)))
    yield npy(GREYS)
    yield npy(np.array(["cat", "犬"]))
    for save in [np.savez, np.savez_compressed]:
        file = io.BytesIO()
        save(file, a=GREYS)
        yield file.getvalue()
    yield struct.pack(">4B2I", 0, 0, 8, 2, 4, 6) + GREYS.tobytes()


def pictures() -> Iterator[bytes]:
    exif = Image.Exif()
    exif[0x0112] = 6
    kinds = {
        "PNG": "1 L P LA RGBA",
        "JPEG": "L RGB CMYK",
        "PPM": "1 L RGB",
        "BMP": "1 P RGB",
        "GIF": "L RGBA",
        "TIFF": "1 L RGBA",
        "WEBP": "RGB RGBA",
    }
    for kind, modes in kinds.items():
        for mode in modes.split():
            file = io.BytesIO()
            Image.fromarray(GREYS).convert(mode).save(
                file, kind, exif=exif, progressive=mode == "L"
            )
            yield file.getvalue()
    runs = bytes.fromhex("ffffff00 00000000 0201 0003 00010100 0000 0002 0201 0301 0001")
    yield b"BM" + struct.pack("<8xIIiiHHI20x", 62, 40, 5, 3, 1, 8, 1) + runs
    yield b"P1\n# a comment\n3 2\n101\n0 1 0\n"
    yield b"P2 2 2 65535 0 9 40000 65535\n"


def models(robam: str, scratch: Path) -> Iterator[bytes]:
    for b, method in [("10,01", "hebbian"), ("10,01", "sra"), ("cat,dog", "exponential")]:
        command = [robam, "train", "1100,1010", b, "--method", method, "-o", str(scratch)]
        subprocess.run(command, capture_output=True, check=False)
        yield scratch.read_bytes()
        scratch.unlink()


def main() -> None:
    robam, folder = sys.argv[1], Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    seeds = {
        "array": [choice + array for array in arrays() for choice in CHOICES],
        "picture": list(pictures()),
        "text": [choice + text for text in TEXTS for choice in CHOICES],
        "pairs": [a + b"\xff" + b for a in TEXTS for b in TEXTS],
        "model": list(models(robam, folder / "model.safetensors")),
    }
    for target, inputs in seeds.items():
        (folder / target).mkdir(exist_ok=True)
        for number, data in enumerate(inputs):
            (folder / target / f"seed-{number}").write_bytes(data)


if __name__ == "__main__":
    main()
