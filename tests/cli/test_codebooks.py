"""Runs docs/codebooks.md, and checks its figures by counting."""

import csv
import itertools
import shutil
from pathlib import Path

import numpy as np
import pytest
from guides import ROOT, run_guide


@pytest.fixture
def audited(robam):
    shutil.copytree(ROOT / "examples/codebooks", ".", dirs_exist_ok=True)
    assert run_guide(robam, "codebooks.md") >= 8
    return robam


def second_column(path):
    return [row[1] for row in csv.reader(Path(path).read_text().splitlines()[1:])]


def differing(x, y):
    return sum(p != q for p, q in zip(x, y, strict=True))


def assert_counted(found, entries, distance):
    least, *closest = min(
        (distance(entries[i], entries[j]), i, j)
        for i, j in itertools.combinations(range(len(entries)), 2)
    )
    assert found["exact"]
    assert found["guaranteed_flips"] == found["from_a"]["ceiling"] == (least - 1) // 2
    assert found["from_a"]["closest_distance"] == least
    assert found["from_a"]["closest_pairs"] == closest


def test_the_figures_are_those_of_counting(audited):
    assert_counted(audited.json("certify", "dna.bam"), second_column("indexes.csv"), differing)
    hashes = [int(text, 16) for text in second_column("hashes.csv")]
    assert_counted(audited.json("certify", "hashes.bam"), hashes, lambda x, y: (x ^ y).bit_count())
    markers = [
        np.array(list(map(list, block.split()[1:])))
        for block in Path("markers.txt").read_text().split("\n\n")
    ]
    assert_counted(
        audited.json("certify", "markers.bam"),
        markers,
        lambda x, y: min(int((np.rot90(x, turns) != y).sum()) for turns in range(4)),
    )


def test_every_read_with_one_error_finds_its_sample(audited):
    indexes = second_column("indexes.csv")
    reads = [(x[:k] + c + x[k + 1 :], x) for x in indexes for k in range(8) for c in "ACGTN"]
    Path("reads.txt").write_text("\n".join(read for read, _ in reads))
    results = audited.json("recall", "dna.bam", "--a", "reads.txt")["results"]
    assert [(r["a"], r["distance"], r["guaranteed"]) for r in results] == [
        (index, differing(read, index), True) for read, index in reads
    ]


def test_duplicates_without_partners_are_all_named(robam):
    Path("codes.txt").write_text("a1f0\n0bb7\na1f0\n77c2\n0bb7\na1f0\n")
    assert "duplicates" in robam("train", "codes.txt", "--coding", "hex", "-o", "m").stdout
    assert robam.json("certify", "m")["duplicates"] == [[0, 2, 5], [1, 4]]
    assert "0 = 2 = 5; 1 = 4" in robam("certify", "m").stdout


def test_markers_that_are_turns_of_each_other_are_all_named(robam):
    x, y, z = np.random.default_rng(0).choice([-1, 1], (3, 5, 5))
    np.save("a.npy", [x, y, z, np.rot90(x), np.rot90(z, 2)])
    assert robam.json("train", "a.npy", "--turns", "-o", "m", status=3)["unstored"] == list("0234")
    assert robam.json("certify", "m")["from_a"]["closest_distance"] == 0
