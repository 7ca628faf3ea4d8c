"""Prints the table of docs/pictures.md: how real pictures are recalled as they come.

    python bench/real_pictures.py DATA [ROW...]

DATA holds the sets of docs/studies.md, and in real/ the scans: for each, a .npz of `pixels` (every
picture flattened in turn), `shapes`, `label` and `group`. It needs the package robam,
Pillow, and Debian's fonts-liberation, fonts-arphic-ukai and fonts-arphic-uming.
"""

import gzip
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scans import pictures_in

import robam

FONTS = Path("/usr/share/fonts/truetype")


def with_margins(picture, rng):
    return Image.fromarray(np.pad(picture, rng.integers(0, 7, (2, 2)), constant_values=255))


def drawn(font, text, pixels):
    """Each character in its own box, which is a third larger than the font."""
    face, side = ImageFont.truetype(FONTS / font, pixels), pixels * 4 // 3
    pictures = [Image.new("L", (side, side), 255) for _ in text]
    for picture, character in zip(pictures, text, strict=True):
        ImageDraw.Draw(picture).text((side / 2, side / 2), character, 0, face, anchor="mm")
    return pictures


class Tally:
    def __init__(self):
        self.nearest, self.right, self.wrong, self.strangers = [], [], [], []

    def add_nearest(self, memory, cues, labels):
        self.nearest += list(memory.predict(cues) == labels)

    def add_recall(self, memory, cues, labels):
        got = np.array(memory.recall(cues).label)
        known, accepted = np.isin(labels, memory.pairs_.labels), np.not_equal(got, None)
        self.right += list((got == labels)[known])
        self.wrong += list((accepted & (got != labels))[known])
        self.strangers += list(accepted[~known])

    def add_both(self, stored, names, cues, labels, rng):
        """Refusal is measured with 30% of the labels left out, which makes their cues strangers."""
        self.add_nearest(robam.BAM().fit(stored, names), cues, labels)
        kept = np.sort(rng.permutation(len(names))[round(0.3 * len(names)) :])
        self.add_recall(robam.BAM().fit([stored[k] for k in kept], names[kept]), cues, labels)

    def figures(self):
        return {name: 100 * np.mean(got) for name, got in vars(self).items() if got}


def one_scan_a_label(data, name, splits):
    rng, tally = np.random.default_rng(0), Tally()
    pictures, facts = pictures_in(data / "real" / f"{name}.npz")
    for group in np.repeat(np.unique(facts["group"]), splits):
        rows = np.flatnonzero(facts["group"] == group)
        names = np.unique(facts["label"][rows])
        stored = [rng.choice(rows[facts["label"][rows] == label]) for label in names]
        rest = rng.permutation(np.setdiff1d(rows, stored))[:200]
        cues = [with_margins(pictures[k], rng) for k in rest]
        stored = [Image.fromarray(pictures[k]) for k in stored]
        tally.add_both(stored, names, cues, facts["label"][rest], rng)
    return tally


def font_for_scans(data, font="liberation/LiberationSerif-Regular.ttf"):
    rng, tally = np.random.default_rng(0), Tally()
    pictures, facts = pictures_in(data / "real/page_letters.npz")
    names = np.unique(facts["label"])
    stored = robam.glyphs(FONTS / font, "".join(names), "40x40")
    for _ in range(20):
        rest = rng.permutation(len(pictures))[:200]
        cues = [Image.fromarray(pictures[k]) for k in rest]
        tally.add_both(stored, names, cues, facts["label"][rest], rng)
    return tally


def script(data, cues_of, share=None):
    """Half of 1000 characters are stored. With `share`, half of the others calibrate."""
    rng, tally = np.random.default_rng(0), Tally()
    order = rng.permutation(1000)
    patterns = np.load(data / "script_regular.npy")[order]
    labels = np.array((data / "script_chars.txt").read_text().split())[order]
    memory, cues = robam.BAM().fit(patterns[:500], labels[:500]), cues_of(patterns, labels, rng)
    if share:
        memory.calibrate(cues[750:], strangers=share)
        cues, labels = cues[:750], labels[:750]
    tally.add_nearest(memory, cues[:500], labels[:500])
    tally.add_recall(memory, cues, labels)
    return tally


def in_font(font):
    return lambda _patterns, labels, _rng: drawn(font, labels, 48)


def turned_and_scaled(patterns, _labels, rng):
    cues = []
    for pattern in patterns:
        large = Image.fromarray(np.uint8(255 * (pattern < 0))).resize((160, 212), Image.BILINEAR)
        large = large.rotate(rng.choice([-20, 20]), Image.BILINEAR, expand=True, fillcolor=255)
        scale = rng.uniform(0.5, 1.4) / 4
        cues.append(large.resize([round(scale * side) for side in large.size], Image.BOX))
    return cues


def mnist(data):
    def values(kind, header):
        packed = (data / f"mnist-2000-{kind}-ubyte.gz").read_bytes()
        return np.frombuffer(gzip.decompress(packed), np.uint8, offset=header)

    digits, labels = values("images-idx3", 16).reshape(-1, 28, 28), values("labels-idx1", 8)
    tally = Tally()
    tally.add_nearest(robam.BAM().fit(digits[:1500], labels[:1500]), digits[1500:], labels[1500:])
    return tally


def omniglot(data):
    tally = Tally()
    pictures, facts = pictures_in(data / "real/omniglot_runs.npz")
    for run in np.unique(facts["group"]):
        stored, cues = (
            np.flatnonzero((facts["group"] == run) & (facts["role"] == role))
            for role in ("store", "cue")
        )
        images = [[Image.fromarray(pictures[k]) for k in rows] for rows in (stored, cues)]
        memory = robam.BAM().fit(images[0], facts["label"][stored])
        tally.add_nearest(memory, images[1], facts["label"][cues])
    return tally


ROWS = {
    "digits": lambda data: one_scan_a_label(data, "book_digits", 3),
    "letters": lambda data: one_scan_a_label(data, "page_letters", 20),
    "font": font_for_scans,
    "ukai": lambda data: script(data, in_font("arphic/ukai.ttc")),
    "uming": lambda data: script(data, in_font("arphic/uming.ttc"), share=0.05),
    "turned": lambda data: script(data, turned_and_scaled),
    "mnist": mnist,
    "omniglot": omniglot,
}

if __name__ == "__main__":
    for row in sys.argv[2:] or ROWS:
        figures = ROWS[row](Path(sys.argv[1])).figures()
        print(f"{row:10}", "  ".join(f"{name} {x:.1f}" for name, x in figures.items()), flush=True)
