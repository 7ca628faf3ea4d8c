"""Draws the pictures of the concepts page and the guides, from what robam itself returns.

python scripts/draw_manual.py [NAME...]    (needs robam, Matplotlib and Pillow)
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

import robam

ROOT = Path(__file__).resolve().parents[1]
BLUE, GREEN, RED, GREY = "#0072b2", "#009e73", "#d55e00", "#666666"
plt.rcParams.update(
    {
        "svg.fonttype": "none",
        "svg.hashsalt": "robam",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "figure.constrained_layout.use": True,
    }
)


def concepts():
    """A sketch, since ten bits have no place in a plane."""
    _, axes = plt.subplots(figsize=(7.5, 2.9))
    for name, x in ("left, a rival", -5), ("none", 0), ("right, a rival", 5):
        axes.add_patch(plt.Circle((x, 0), 2, color=BLUE, alpha=0.15))
        axes.plot(x, 0, "o", color=BLUE)
        axes.text(x, -0.65, name, ha="center", color=BLUE)
    axes.plot([5, 5], [0, 2], color=GREY, linewidth=1)
    axes.text(5.15, 0.9, "radius", color=GREY)
    axes.plot([-2.5, -2.5], [-2.3, 2.3], ":", color=GREY)
    axes.text(-2.5, -2.8, "half way, which sets the ceiling", ha="center", color=GREY)
    for name, x, y, colour in (
        ("cue", 0.7, 1, GREEN),
        ("witness", -3, 0, RED),
        ("stranger", 2.5, 3, "black"),
    ):
        axes.plot(x, y, "X", color=colour)
        axes.text(x - 0.25, y + 0.15, name, ha="right", color=colour)
    axes.set_aspect("equal")
    axes.axis("off")


def pictures():
    def letter(character, pixels, degrees=0):
        page = Image.new("L", (200, 200))
        ImageDraw.Draw(page).text((60, 40), character, "white", ImageFont.load_default(pixels))
        page = page.rotate(degrees, Image.BICUBIC)
        return ImageOps.invert(ImageOps.expand(page.crop(page.getbbox()), 4))

    alphabet = list("ABCDEFGHIJKLMNOPQRSTUVWXYZ")
    bam = robam.BAM().fit([letter(character, 40) for character in alphabet], alphabet)
    shown = [("R", 40), ("R", 90), ("K", 24), ("G", 64, 15), ("W", 50, -15), ("4", 64)]
    cues = [letter(*how) for how in shown]
    _, row = plt.subplots(1, len(cues), figsize=(7, 1.6))
    for axes, cue, label in zip(row, cues, bam.recall(cues).label, strict=True):
        margins = tuple((90 - length) // 2 for length in cue.size)
        axes.imshow(ImageOps.expand(cue, margins, 255), cmap="gray")
        axes.set_title(label or "refused", color=GREEN if label else RED)
        axes.axis("off")


def embeddings():
    random = np.random.default_rng(0)
    texts = random.normal(size=(500, 384)).astype(np.float32)
    bam = robam.BAM(distance="cosine").fit(texts)
    _, axes = plt.subplots(figsize=(7, 2.4))
    noisy = texts + random.uniform(0.1, 2, (500, 1)) * random.normal(size=texts.shape)
    strangers = random.normal(size=texts.shape)
    for name, cues, colour in ("noisy copies", noisy, GREEN), ("strangers", strangers, RED):
        axes.hist(bam.recall(cues).distance, range(91), color=colour, label=name)
    axes.axvline(bam.certify().from_a.radius.min(), color=BLUE, label="the least radius")
    axes.set(xlabel="degrees to the nearest stored vector", ylabel="cues")
    axes.legend(frameon=False)


def names():
    bam = robam.BAM(coding="text").fit(ROOT / "examples/names/countries.txt")
    proved = bam.certify()
    order = np.argsort(proved.from_a.flips, kind="stable")
    _, axes = plt.subplots(figsize=(7, 2.6))
    axes.bar([bam.pairs_.labels[i] for i in order], proved.from_a.flips[order], color=BLUE)
    axes.tick_params(axis="x", rotation=90)
    axes.locator_params(axis="y", integer=True)
    axes.set(ylabel="edits always repaired")


def codebooks():
    lines = (ROOT / "examples/codebooks/indexes.csv").read_text().split()[1:]
    labels, indexes = map(list, zip(*(line.split(",") for line in lines), strict=True))
    bam = robam.BAM(coding="dna").fit(indexes)
    proved, gaps = bam.certify().from_a, bam.recall(indexes).gap
    _, axes = plt.subplots(figsize=(7, 2.2))
    axes.bar(labels, gaps, color=[RED if flips < 2 else BLUE for flips in proved.flips])
    axes.tick_params(axis="x", rotation=90)
    axes.locator_params(axis="y", integer=True)
    axes.set(ylabel="bases to the nearest rival")


def hardware():
    bam = robam.BAM("max-margin", weight_bits=2).fit("random:pairs=8,bits=64")
    figure, (cells, chips) = plt.subplots(1, 2, figsize=(7, 2.8), width_ratios=(1, 1.3))
    image = cells.imshow(bam.weights_[0], plt.get_cmap("RdBu", 3), vmin=-1.5, vmax=1.5)
    figure.colorbar(image, ticks=(-1, 0, 1))
    cells.set(xlabel="bit of B", ylabel="bit of A")
    flips = range(7)
    for variation in 0.05, 0.1, 0.2:
        repaired = bam.certify(variation=variation).chip_flips
        shares = [100 * np.mean(repaired >= count) for count in flips]
        chips.plot(flips, shares, "o-", label=f"variation {variation}")
    chips.set(xlabel="flips always repaired", ylabel="% of 1000 chips")
    chips.legend(frameon=False)


def studies():
    """robam draws this one itself."""
    methods, pairs = ["hebbian", "perceptron"], [5, 10, 20, 40, 60]
    rows = robam.compare("random:bits=64", methods=methods, attacks="clean", pairs=pairs, seeds=10)
    return rows.figures()["stored"]


if __name__ == "__main__":
    for draw in concepts, pictures, embeddings, names, codebooks, hardware, studies:
        if draw.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            path = ROOT / f"docs/{draw.__name__}.svg"
            if svg := draw():
                path.write_text(svg)
            else:
                plt.savefig(path, metadata={"Date": None, "Creator": None})
