"""Times lookup in edits beside RapidFuzz and symscan, for the table in docs/speed.md.

    python bench/typos.py /usr/share/dict/words      (Debian's wamerican; pip install symscan)

The exit status is 1 if some answers disagree.
"""

import os
import random
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import symscan
from rapidfuzz.distance import DamerauLevenshtein, Hamming, Levenshtein
from rapidfuzz.process import cdist
from tables import Table, duration, figure, show

import robam

CUES, SLOW_CUES, ROUNDS = 10_000, 100, 5


def mistyped(line: str, letters: str, kinds: int, rng: random.Random) -> str:
    for _ in range(rng.randint(1, 2)):
        at, new = rng.randrange(max(1, len(line) - 1)), rng.choice(letters)
        tail = line[at:]
        ways = [new + tail[1:], new + tail, tail[1:] or new, tail[1::-1] + tail[2:]]
        line = line[:at] + rng.choice(ways[:kinds])
    return line


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def race(name: str, lines: list[str], coding: str, distance: str, table: Table) -> bool:
    rng, letters, edits = (
        random.Random(0),
        "".join(sorted(set("".join(lines)))),
        distance == "edits",
    )
    cues = [mistyped(x, letters, 4 if edits else 1, rng) for x in rng.choices(lines, k=CUES)]
    few = cues[:SLOW_CUES]
    bam = robam.BAM(coding=coding, distance=distance).fit(lines)
    index = symscan.CachedRef(lines, 2, "levenshtein" if edits else "hamming")
    scorer = (DamerauLevenshtein if edits else Hamming).distance
    turns: dict[str, tuple[int, Callable[[], object]]] = {
        "predict": (CUES, lambda: bam.predict(cues)),
        "recall": (CUES, lambda: bam.recall(cues).outcome),
        "symscan": (CUES, lambda: index.get_neighbors_across(cues, 2)),
        "RapidFuzz": (SLOW_CUES, lambda: cdist(few, lines, scorer=scorer).argmin(1)),
    }
    if edits:
        turns["RapidFuzz, no swaps"] = (
            SLOW_CUES,
            lambda: cdist(few, lines, scorer=Levenshtein.distance).argmin(1),
        )
    rounds = [{key: seconds(work) / n for key, (n, work) in turns.items()} for _ in range(ROUNDS)]
    each = {key: statistics.median(one[key] for one in rounds) for key in turns}
    row = {
        "Stored": name,
        "`predict`": duration(each["predict"]),
        "`recall`": duration(each["recall"]),
    }
    for peer in ("symscan", "RapidFuzz", "RapidFuzz, no swaps"):
        ratio = each.get(peer, 0) / each["predict"]
        row[peer] = f"{duration(each[peer])}, {figure(ratio)}x" if ratio else ""
    table.append(row)
    nearest = np.array(lines)[cdist(few, lines, scorer=scorer).argmin(1)]
    return bool((bam.predict(cues)[:SLOW_CUES] == nearest).all())


def main() -> int:
    os.environ["RAYON_NUM_THREADS"] = "1"
    robam.set_threads(1)
    rng = random.Random(0)
    listed = Path(sys.argv[1]).read_text().split()
    words = rng.sample([x for x in listed if x.isascii() and x.isalpha() and x.islower()], 60_000)
    barcodes = list(dict.fromkeys("".join(rng.choices("ACGT", k=16)) for _ in range(100_100)))
    table: Table = []
    agreed = [
        race("60,000 words", words, "text", "edits", table),
        race("100,000 barcodes, edits", barcodes[:100_000], "dna", "edits", table),
        race("100,000 barcodes, places", barcodes[:100_000], "dna", "places", table),
    ]
    show("CPU time for each cue", table)
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
