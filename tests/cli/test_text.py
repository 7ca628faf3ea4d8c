"""--coding text."""

import itertools
import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from guides import ROOT, run_guide
from PIL import Image


@pytest.fixture
def animals(robam):
    robam("train", "cat,dog,cow", "meow,woof,moo", "--coding", "text", "-o", "m")
    return robam


def answers(robam, cues, side="a", *options):
    return robam.json("recall", "m", f"--{side}", cues, *options)["results"]


def test_words_recall_words(animals):
    found = answers(animals, "d?g,dig,dot,cot,ca,xyz,gtc")
    assert [(r["outcome"], r["distance"]) for r in found[:5]] == [
        ("stored", 1),
        ("stored", 1),
        ("stored", 1),
        ("ambiguous", 1),
        ("stored", 1),
    ]
    assert [r["b"] for r in found[:5]] == ["woof", "woof", "woof", "m?o?", "meow"]
    assert [r["outcome"] for r in found[5:]] == ["no-match"] * 2
    assert answers(animals, "mo?", "b")[0]["a"] == "cow"
    assert answers(animals, "dot", "a", "--b", "wool")[0]["distance"] == 2
    assert answers(animals, "dot", "a", "--max-distance", 0.5)[0]["outcome"] == "no-match"
    assert [r["distance"] for r in answers(animals, "dogs,dog" + "x" * 2000)] == [1, 2000]
    assert "no such file" in animals.error("recall", "m", "--a", "cues.txt")
    assert "are text" in animals.error("recall", "m", "--a", "dog", "-o", "x.png")


@pytest.mark.parametrize("method", ["exponential", "hebbian", "max-margin", "max-tolerance", "sra"])
def test_the_certificate_holds_for_every_cue(robam, method):
    words, partners = ["aaaaa", "bbbbb", "ccca"], ["xyzxyz", "yzxyzx", "zxyzx"]
    sides = ",".join(words), ",".join(partners)
    robam(
        "train", *sides, "--coding", "text", "--distance", "places", "--method", method, "-o", "m"
    )
    flips = robam.json("certify", "m", "--weakest", 0)["from_a"]["flips"]
    cues = ["".join(cue) for size in (3, 4, 5, 6) for cue in itertools.product("abc?", repeat=size)]
    Path("cues.txt").write_text("\n".join(cues))
    for cue, result in zip(cues, answers(robam, "cues.txt"), strict=True):
        apart = [sum(p != q for p, q in itertools.zip_longest(cue, word)) for word in words]
        assert result["distance"] == apart[result["nearest"]]
        within = [k for k in range(3) if apart[k] <= flips[k]]
        assert result["guaranteed"] == bool(within)
        assert all(result["b"] == partners[k] for k in within)
    if method == "exponential":
        assert flips == [1, 2, 1]


@pytest.mark.parametrize("output", ["out.txt", "out.csv", "out.npy"])
def test_results_read_back(robam, output):
    lines = ["Smith, Jo", "=1+1", "né 猫 e\u0301", "# 007", 'a "b" c,']
    Path("a.txt").write_text("\n".join(lines))
    robam("train", "a.txt", "--coding", "text", "-o", "m")
    lines[2] = "né 猫 é"
    assert [r["b"] for r in answers(robam, "a.txt", "a", "-o", output)] == lines
    assert [(r["a"], r["distance"]) for r in answers(robam, output)] == [(x, 0) for x in lines]


@pytest.mark.parametrize(
    ("head", "options"),
    [
        ("english,french\n", ["--columns", "english,french"]),
        ("english,french\n", ["--columns", "1,2", "--header", "yes"]),
        ("", ["--columns", "1,2"]),
    ],
)
def test_both_sides_come_from_one_table(robam, head, options):
    Path("t.csv").write_text(head + 'cat,chat\ndog,chien\nyes,"oui, si"\n')
    robam("train", "t.csv", "--coding", "text", *options, "-o", "m")
    assert [r["b"] for r in answers(robam, "cat,yez")] == ["chat", "oui, si"]
    assert robam.json("info", "m")["pairs"] == 3


def test_a_heading_over_dna_is_noticed(robam):
    Path("t.csv").write_text("barcode\nACGTAC\nTTGACA\nGGCATT\nCAGTCG\n")
    assert "heading" in robam("train", "t.csv", "--coding", "text", "-o", "m").stderr
    assert robam.json("info", "m")["pairs"] == 4
    assert len(answers(robam, "t.csv")) == 4
    Path("reads.txt").write_text("NNNNNN\nACGTAC\nTTGACA\nGGCATT\nCAGTCG\n")
    assert [r["index"] for r in answers(robam, "reads.txt")] == [None, 0, 1, 2, 3]


def test_a_foreign_name_is_no_heading(robam):
    names = ["李白"] + [x + y for x in "ABCDEFGHIJKL" for y in "mnopqrstuvwx"]
    Path("a.txt").write_text("\n".join(names))
    assert robam.json("train", "a.txt", "--coding", "text", "-o", "m")["pairs"] == len(names)


def test_one_coding_leaves_a_table_of_numbers_alone(robam):
    Path("b.csv").write_text("1,0,1\n0,1,1\n")
    robam("train", "cat,dog", "b.csv", "--coding", "text", "-o", "m")
    assert answers(robam, "dot")[0]["b"] == "011"


@pytest.mark.parametrize("method", ["exponential", "max-margin"])
def test_a_misspelt_name_recalls_its_picture(robam, method):
    names = ["Alice", "Bob", "Charlotte", "Dmitri", "Eve"]
    pictures = 255 * np.random.default_rng(0).integers(0, 2, (5, 12, 12), np.uint8)
    Path("faces").mkdir()
    for name, picture in zip(names, pictures, strict=True):
        Image.fromarray(picture).save(f"faces/{name}.png")
    robam("train", "faces", "names", "--coding", "text", "--method", method, "-o", "m")
    cues = [(x[:k] + c + x[k + 1 :], x) for x in names for k in range(len(x)) for c in "ex"]
    found = answers(robam, ",".join(cue for cue, _ in cues), "b")
    assert [r["label"] for r in found] == [name for _, name in cues]
    answers(robam, "Alise", "b", "-o", "out.png")
    assert np.array_equal(Image.open("out.png"), pictures[0])


@pytest.mark.parametrize("method", ["exponential", "max-margin"])
def test_new_pairs_bring_letters_and_length(robam, method):
    robam("train", "cat,dog", "meow,woof", "--coding", "text", "--method", method, "-o", "m")
    robam("add", "m", "sheep,horse", "baa,neigh", "-o", "m")
    robam("remove", "m", "--pair", "dog", "-o", "m")
    assert [r["b"] for r in answers(robam, "cat,sheep,horse")] == ["meow", "baa", "neigh"]


def test_a_tolerance_counts_characters_too(robam):
    robam("train", "aaaaaaa,bbbbbbb", "--coding", "text", "--method", "hebbian", "-o", "m")
    plain, within = (robam.json("certify", "m", *more) for more in ([], ["--tolerance", 0]))
    assert within["from_a"]["flips"] == plain["from_a"]["flips"]
    assert 0 < plain["guaranteed_flips"] <= 3


def test_attacks_count_characters(robam):
    robam("train", "aaaaaaa,bbbbbbb,ccccccc", "--coding", "text", "-o", "m")
    found = robam.json("certify", "m", "--witness")
    assert (found["guaranteed_flips"], found["witness"]["text"]) == (3, "bbbbaaa")
    rows = robam.json("evaluate", "m", "--attack", "worst:flips=3,4")["rows"]
    assert [row["recalled"] for row in rows] == [1, 1, 0, 0]


def test_bad_text_is_refused(robam):
    assert "unknown" in robam.error("train", "c?t,dog", "--coding", "text", "-o", "m")
    assert "--coding text" in robam.error("train", "cat,dog", "meow,woof", "-o", "m")
    Path("t.csv").write_text("a,b,c\nd,e,f\n")
    assert "--columns" in robam.error("train", "t.csv", "--coding", "text", "-o", "m")
    Path("t.txt").write_bytes(b"caf\xe9\n")
    assert "UTF-8" in robam.error("train", "t.txt", "--coding", "text", "-o", "m")


def test_a_mistyped_label_gets_the_nearest(robam):
    robam("train", "1100,0110,0011", "horse,giraffe,goat", "-o", "m")
    message = robam.error("recall", "m", "--b", "Girafe")
    assert "nearest is 'giraffe'" in message
    assert "--coding text" in message


def test_chance_agreement_is_no_match(robam):
    robam("train", "Alice,Bob,Carol,Dave", "a,b,c,d", "--coding", "text", "-o", "m")
    outcomes = [r["outcome"] for r in answers(robam, "Luke,June,Cxxxx,Alicx,Dove")]
    assert outcomes == ["no-match"] * 3 + ["stored"] * 2
    reads = ["".join(row) for row in np.random.default_rng(0).choice(list("ACGT"), (1012, 8))]
    robam("train", ",".join(reads[:12]), "--coding", "text", "-o", "m")
    accepted = [r["outcome"] == "stored" for r in answers(robam, ",".join(reads[12:]))]
    assert np.mean(accepted) < 0.1


def test_removed_text_leaves_no_characters_behind(robam):
    for method in ["exponential", "pseudo-inverse"]:
        options = ["--coding", "text", "--method", method]
        robam("train", "cat,dog,cow", "meow,woof,moo", *options, "-o", "never")
        robam("train", "cat,elephant,dog,cow", "meow,trumpet,woof,moo", *options, "-o", "m")
        robam("remove", "m", "--pair", "elephant", "-o", "m")
        assert Path("m").read_bytes() == Path("never").read_bytes()


def test_the_guide_to_names(robam):
    shutil.copytree(ROOT / "examples/names", ".", dirs_exist_ok=True)
    assert run_guide(robam, "names.md") == 5


def test_a_shared_first_name_is_no_match(robam):
    people = "Hanna Lindgren,Piet Okoro,Marta Ruiz,Tomas Weber,Aiko Brandt,Emil Novak"
    robam("train", people, "--coding", "text", "-o", "m")
    found = answers(robam, "Hanna Schwartz,Piet Evans,Hana Lindgern")
    assert [r["outcome"] for r in found] == ["no-match", "no-match", "stored"]


@pytest.mark.parametrize("distance", ["edits", "places"])
def test_every_witness_fails_as_it_is_shown(robam, distance):
    lines = ["Mali", "Mali X", "Malikovo, Old", "it's", "it's over", "Chad"]
    robam("train", json.dumps(lines), "--coding", "text", "--distance", distance, "-o", "m")
    for pair in range(len(lines)):
        shown = robam("certify", "m", "--witness", "--pair", f"#{pair}").stdout
        again = shlex.split(shown.split("robam ")[-1])
        assert robam.json(*again)["results"][0]["index"] != pair


def test_only_lookup_counts_edits(robam):
    def distance():
        return answers(robam, "Grmany")[0]["distance"]

    words = "train", "Germany,Netherlands", "--coding", "text", "-o", "m"
    for options in (["--method", "hebbian"], ["--beta", 1]):
        assert "--distance places" in robam.error(*words, *options, "--distance", "edits")
        robam(*words, *options)
        assert distance() == 6
    for name, apart in (("places", 6), ("edits", 1)):
        robam(*words, "--distance", name)
        robam("add", "m", "Liechtenstein", "-o", "m")
        robam("remove", "m", "--pair", "Netherlands", "-o", "m")
        assert distance() == apart
    robam("add", "m", "Switzerland", "--method", "max-margin", "-o", "m")
    assert distance() == 6


def test_typos_are_saved_as_text(robam):
    robam("train", "abcdef,ghijkl", "--coding", "text", "-o", "m")
    rows = robam.json("evaluate", "m")["rows"]
    assert [row["accepted"] for row in rows if row["attack"].startswith("typo")] == [1] * 8
    for kind, length in (("change", 6), ("insert", 8), ("delete", 4)):
        robam("evaluate", "m", "--attack", f"typo:kind={kind},count=2", "--save-cues", kind)
        assert [len(x) for x in np.load(min(Path(kind).iterdir()))] == [length] * 2
