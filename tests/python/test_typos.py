"""Text in edits, against RapidFuzz and against enumeration."""

import os
import random
from pathlib import Path

import numpy as np
import pytest
from rapidfuzz.distance import DamerauLevenshtein
from rapidfuzz.process import cdist

import robam

LATIN = "abcdefghijklmnopqrstuvwxyz"
KINDS = ("change", "insert", "delete", "swap")


def distances(cues, lines):
    return cdist(cues, lines, scorer=DamerauLevenshtein.distance).astype(int)


def mistyped(line, kind, letters, rng):
    at, new = rng.randrange(max(1, len(line) - 1)), rng.choice(letters)
    head, tail = line[:at], line[at:]
    ways = {"change": new + tail[1:], "insert": new + tail, "delete": tail[1:]}
    return head + ways.get(kind, tail[1::-1] + tail[2:]) or new


def random_lines(letters, shortest, longest, count, rng):
    lengths = (rng.randint(shortest, longest) for _ in range(count))
    return list(dict.fromkeys("".join(rng.choices(letters, k=k)) for k in lengths))


def damaged(lines, letters, count, rng):
    cues = rng.choices(lines, k=count)
    for _ in range(4):
        cues = [
            mistyped(x, rng.choice(KINDS), letters, rng) if rng.random() < 0.4 else x for x in cues
        ]
    return cues


def assert_as_rapidfuzz(lines, cues):
    bam = robam.BAM(coding="text").fit(lines)
    table, found = distances(cues, lines), bam.recall(cues, top=3)
    order = np.argsort(table, kind="stable")[:, :3]
    assert [[(x["index"], x["distance"]) for x in row] for row in found.neighbours] == [
        [(k, row[k]) for k in near] for row, near in zip(table, order, strict=True)
    ]
    assert bam.predict(cues).tolist() == [lines[k] for k in order[:, 0]]
    radii = (np.sort(distances(lines, lines))[:, 1] - 1) // 2
    assert np.array_equal(found.guaranteed, table.min(1) <= radii[order[:, 0]])
    certificate = bam.certify()
    assert certificate.exact
    assert np.array_equal(certificate.from_a.flips, radii)
    for index in range(min(len(lines), 150)):
        witness = bam.witness(index)
        apart = distances([str(witness.cue)], lines)[0]
        assert apart[index] == radii[index] + 1 == len(witness.flipped)
        assert bam.recall([witness.cue]).index[0] != index


@pytest.mark.parametrize(
    ("letters", "shortest", "longest", "count", "cues"),
    [
        ("ab", 1, 9, 60, 300),
        ("abc", 50, 140, 40, 100),
        ("αβγжщאב猫犬😀" + "".join(map(chr, range(0x4E00, 0x4F40))), 1, 20, 200, 300),
        # So many cues and lines bring in the index of near lines.
        ("acgt", 6, 20, 1300, 2500),
    ],
    ids=["short", "long", "foreign", "many"],
)
def test_random_lines_are_measured_as_rapidfuzz_does(letters, shortest, longest, count, cues):
    rng = random.Random(0)
    lines = random_lines(letters, shortest, longest, count, rng)
    strangers = random_lines(letters + "?Z", 1, 2 * longest, 30, rng)
    assert_as_rapidfuzz(lines, damaged(lines, letters + "?", cues, rng) + strangers)


def test_a_character_may_be_edited_twice():
    # The restricted distance, which is no metric, gives 3.
    assert robam.BAM(coding="text").fit(["abc"]).recall(["ca"]).distance[0] == 2


def neighbours(line, letters):
    for at in range(len(line) + 1):
        head, tail = line[:at], line[at:]
        yield from (head + new + rest for new in letters for rest in (tail, tail[1:]))
        yield from (head + tail[1:], head + tail[1::-1] + tail[2:])


@pytest.mark.parametrize("letters", ["ab", "abc"])
def test_every_string_within_a_radius_recalls_its_pair(letters):
    lines = [*random_lines(letters, 5, 10, 4, random.Random(1)), "a" * 11, "b" * 12]
    bam = robam.BAM(coding="text").fit(lines)
    radii = bam.certify().from_a.flips
    assert radii.max() >= 2
    for index, radius in enumerate(radii):
        ball = {lines[index]}
        for _ in range(radius):
            ball |= {near for line in ball for near in neighbours(line, letters + "?")}
        found = bam.recall(sorted(ball))
        assert set(found.index) == {index}
        assert found.guaranteed.all()


def test_predict_gives_a_stored_line():
    bam = robam.BAM(coding="text").fit(["cat", "cot", "horse"], ["meow", "creak", "neigh"])
    assert bam.recall(["cut"]).outcome[0] == "ambiguous"
    assert bam.predict(["cut", "", "h" * 500 + "orse"]).tolist() == ["meow", "meow", "neigh"]
    assert bam.predict(["cut", "zebra"], max_distance=1).tolist() == ["meow", "?"]
    assert bam.score(["horse", "horse"], ["neigh", "neighs"]) == 0.5
    assert bam.evaluate(a=["cut", "horse"], b=["meow", "neighs"])[0]["recalled"] == 0.5


def test_cues_on_both_sides_add_their_edits():
    a, b = ["abcdefgh", "xbcdefgz"], ["ijklmnop", "ijklmnyz"]
    bam = robam.BAM(coding="text").fit(a, b)
    found = bam.recall(["xabcdefgh", "bcdefgh", ""], ["ijklmnyz", "ijklmnyp", "jklmnop"])
    assert found.distance.tolist() == [2, 2, 9]
    assert found.index.tolist() == [1, 0, 0]


def test_long_strangers_are_kept_whole():
    bam = robam.BAM(coding="text").fit(["Germany", "Norway", "Peru"])
    bam.calibrate(["Germany and more", "Chile", "Perugia"]).save("m")
    assert len(robam.load("m").add(["Germany and more"]).pairs_) == 4
    assert bam.recall(["Germany and more"]).distance[0] == 9


@pytest.mark.parametrize("kind", KINDS)
def test_a_typo_is_one_edit_of_its_kind(kind):
    lines = random_lines(LATIN, 8, 8, 50, random.Random(2))
    found = robam.BAM(coding="text").fit(lines).attack(f"typo:kind={kind}")
    assert found.index.tolist() == list(range(50))
    assert set(found.distance) == {1}


@pytest.fixture
def names(root):
    path = Path(os.environ.get("ROBAM_DATA", root.parent / "shared/data")) / "real/names.txt"
    if not path.exists():
        pytest.skip("the real data has no names.txt")
    return path.read_text().splitlines()


def test_real_names_are_measured_as_rapidfuzz_does(names):
    assert_as_rapidfuzz(names[:1200], damaged(names, LATIN, 2000, random.Random(0)))


def test_typos_in_real_names_pass_and_other_names_do_not(names):
    bam, rng = robam.BAM(coding="text").fit(names[:1200]), random.Random(0)
    for kind in KINDS:
        index = bam.recall([mistyped(x, kind, LATIN, rng) for x in names[:1200]]).index
        right = index == np.arange(1200)
        assert right.mean() >= 0.97
        assert (~right & (index >= 0)).mean() <= 0.005
    assert (bam.recall(names[1200:]).index >= 0).mean() <= 0.08
