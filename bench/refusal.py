"""Measures what recall accepts and refuses: the tables and the plot of docs/refusal.md.

    python bench/refusal.py DATA [--plot docs/refusal.svg]

DATA holds the sets of docs/studies.md. Needs the package robam, OpenCV, Pillow and Matplotlib.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from damage import DAMAGE, flipped
from numpy.typing import NDArray
from scans import scans_in

import robam

SHARES = (0.01, 0.05, 0.2)
SPLITS = 20
Array = NDArray[Any]


def signed(ink: Array) -> Array:
    return (2 * ink - 1).astype(np.float32)


def right_and_wrong(answers: Array, truth: Array) -> str:
    wrong = (answers != truth) & (answers >= 0)
    return f"{100 * np.mean(answers == truth):.1f} / {100 * wrong.mean():.1f}"


def accepted(bam: robam.BAM, cues: Any, **options: Any) -> float:
    return float(np.mean(bam.recall(cues, **options).index >= 0))


def print_rows(rows: list[list[str]]) -> None:
    for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]:
        print("|", " | ".join(row), "|")
    print()


def print_damage(sets: dict[str, Array]) -> None:
    """Half of each set is stored, and the other half are strangers."""
    harms = {"clean": lambda ink: ink} | DAMAGE
    rows = [["Cue", *(f"{name}{part}" for name in sets for part in ("", ", strangers"))]]
    rows += [[name] for name in harms]
    for ink in sets.values():
        orders = [np.random.default_rng(seed).permutation(len(ink)) for seed in range(4)]
        halves = [np.array_split(ink[order], 2) for order in orders]
        truth = np.arange(len(halves[0][0]))
        models = [robam.BAM().fit(signed(stored), truth) for stored, _ in halves]
        for row, harm in zip(rows[1:], harms.values(), strict=True):
            answers, passed = [], []
            for bam, (stored, others) in zip(models, halves, strict=True):
                answers.append(bam.recall(signed(harm(stored)), coding="bipolar").index)
                passed.append(accepted(bam, signed(harm(others)), coding="bipolar"))
            row += [right_and_wrong(np.array(answers), truth), f"{100 * np.mean(passed):.1f}"]
    print_rows(rows)


def hashed_names(data: Path) -> dict[str, Array]:
    """Embeddings cut to 2048 bits by random planes through their mean."""
    names = np.load(data / "real/name_embeddings.npz")
    planes = np.random.default_rng(0).standard_normal((384, 2048))
    centre = names["a"].astype(float).mean(axis=0)
    return {key: np.sign((names[key] - centre) @ planes) for key in ("a", "a_typo", "far")}


def april_tags() -> Array:
    """The family 36h11, as 8x8 with the border."""
    import cv2

    family = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_APRILTAG_36h11)
    return signed(np.array([family.generateImageMarker(k, 8) for k in range(587)]) == 0)


def digit_figures(data: Path) -> list[str]:
    """For each typeface, five samples of each of seven digits."""
    pictures, keys = scans_in(data / "real/book_digits.npz", (32, 24))
    random, known, truth, strangers = np.random.default_rng(0), [], [], []
    for face in np.repeat(np.unique(keys["group"]), 3):
        rows = random.permutation(np.flatnonzero(keys["group"] == face))
        labels = keys["label"].astype(int)
        kept = random.permutation(np.unique(labels[rows]))[3:]
        stored = np.concatenate([rows[labels[rows] == label][:5] for label in kept])
        cues = np.setdiff1d(rows, stored)
        result = robam.BAM().fit(pictures[stored], labels[stored]).recall(pictures[cues])
        answers = np.where(result.index >= 0, labels[stored][result.index], -1)
        is_known = np.isin(labels[cues], kept)
        known += [*answers[is_known]]
        truth += [*labels[cues][is_known]]
        strangers += list(answers[~is_known] >= 0)
    return [right_and_wrong(np.array(known), np.array(truth)), f"{100 * np.mean(strangers):.1f}"]


def other_sets(data: Path) -> Iterator[list[str]]:
    yield ["Stored", "Cues", "Right / wrong", "Strangers"]
    yield ["Scanned digits, 5 each of 7", "The rest, and the other 3", *digit_figures(data)]
    tags = april_tags()
    bam = robam.BAM(turns=True).fit(tags[:30], np.arange(30))
    turned = np.rot90(tags[:30], axes=(1, 2)).copy()
    turned.reshape(30, -1)[np.arange(30)[:, None], [11, 28, 45]] *= -1
    yield [
        "30 AprilTags, with `--turns`",
        "Turned, with 3 wrong bits; the other 557",
        right_and_wrong(bam.recall(turned).index, np.arange(30)),
        f"{100 * accepted(bam, tags[30:]):.1f}",
    ]
    codes = np.random.default_rng(0).integers(2, size=(6000, 256)) * 1.0
    bam = robam.BAM().fit(signed(codes[:1000]))
    damaged = np.abs(codes[:1000] - (np.random.default_rng(1).random((1000, 256)) < 0.3))
    yield [
        "1000 random codes of 256 bits",
        "Each bit flipped with chance 0.3; other codes",
        right_and_wrong(bam.recall(signed(damaged)).index, np.arange(1000)),
        f"{100 * accepted(bam, signed(codes[1000:])):.1f}",
    ]
    codes = np.random.default_rng(2).integers(2, size=(2008, 64)) * 1.0
    bam, truth = robam.BAM().fit(signed(codes[:8])), np.arange(2000) % 8
    yield [
        "8 random codes of 64 bits",
        "30% flipped; other codes",
        right_and_wrong(bam.recall(signed(flipped(codes[truth], 0.3))).index, truth),
        f"{100 * accepted(bam, signed(codes[8:])):.1f}",
    ]
    names = hashed_names(data)
    bam = robam.BAM().fit(names["a"], np.arange(1200))
    yield [
        "1200 embedded names, as 2048 bits",
        "With a typo; unrelated sentences",
        right_and_wrong(bam.recall(names["a_typo"]).index, np.arange(1200)),
        f"{100 * accepted(bam, names['far']):.1f}",
    ]


def stated_and_found(patterns: Array) -> Array:
    """splits x shares x (what the model said, what the held-out half showed)."""
    rates = np.empty((SPLITS, len(SHARES), 2))
    for split in range(SPLITS):
        order = np.random.default_rng(split).permutation(len(patterns))
        stored, others = np.array_split(patterns[order], 2)
        bam = robam.BAM().fit(stored, np.arange(len(stored)))
        for at, share in enumerate(SHARES):
            stated = bam.calibrate(strangers=share).strangers_accepted_["a"]
            rates[split, at] = stated, accepted(bam, others)
    return rates


def plot_rates(rates: dict[str, Array], path: Path) -> None:
    import matplotlib.pyplot as plt

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "robam"})
    figure, panels = plt.subplots(1, len(rates), figsize=(9, 3.2), sharey=True, layout="tight")
    for panel, (name, found) in zip(panels, rates.items(), strict=True):
        panel.plot([0, 27], [0, 27], color="0.6", linewidth=1)
        panel.plot(*(100 * found.reshape(-1, 2).T), ".", alpha=0.35, label="one split")
        panel.plot(*(100 * found.mean(axis=0).T), "k+", markersize=11, label="mean")
        panel.set(title=name, xlabel="stated by the model, %")
    panels[0].set_ylabel("new strangers accepted, %")
    panels[0].legend(frameon=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def print_rates(sets: dict[str, Array], plot: Path | None) -> None:
    rates = {name: stated_and_found(patterns) for name, patterns in sets.items()}
    rows = [["Stated; found, with its standard error", *(f"P = {share}" for share in SHARES)]]
    for name, found in rates.items():
        errors = 100 * (found[..., 1] - found[..., 0]).std(axis=0, ddof=1) / np.sqrt(SPLITS)
        means = zip(100 * found.mean(axis=0), errors, strict=True)
        rows.append([name, *(f"{x:.1f}; {y:.1f} ± {error:.1f}" for (x, y), error in means)])
    print_rows(rows)
    if plot:
        plot_rates(rates, plot)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--only", choices=["damage", "sets", "rates"])
    given = parser.parse_args()
    files = {"regular": "script_regular", "seal": "script_seal", "small seal": "smallseal_seal"}
    scripts = {key: (np.load(given.data / f"{name}.npy") > 0) * 1.0 for key, name in files.items()}
    if given.only in (None, "damage"):
        print_damage(scripts)
    if given.only in (None, "sets"):
        print_rows(list(other_sets(given.data)))
    if given.only in (None, "rates"):
        sets = {f"{name} script": signed(scripts[name]) for name in ("regular", "seal")}
        print_rates(sets | {"hashed names": hashed_names(given.data)["a"]}, given.plot)


if __name__ == "__main__":
    main()
