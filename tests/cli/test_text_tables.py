"""Files of text, to store and as cues: lists, and tables laid out as any other."""

from pathlib import Path

import pytest
from inputs import MODEL, advice, file, recalled, refusal

SAMPLES, CODES = ["liver", "kidney", "spleen"], ["GATTACAG", "GATTACAT", "CCGTTGAC"]
WORDS, MOTS = ["cat", "dog", "big house"], ["chat", "chien", "grande maison"]
AMOUNTS = ["500", "1,500", "750", "2,750"]


def rows(form, first=SAMPLES, second=CODES):
    return "".join(form.format(*row, k) for k, row in enumerate(zip(first, second, strict=True)))


def train(robam, contents, *options):
    """Returns the warnings."""
    return robam("train", file("t.csv", contents), "--coding", "text", *options, "-o", MODEL).stderr


def assert_stores(robam, texts):
    assert robam.json("info", MODEL)["pairs"] == len(texts)
    cues = file("all.txt", "\n".join(texts))
    assert recalled(robam, "--a", cues, "--label-column", "none", key="index") == list(
        range(len(texts))
    )
    assert set(recalled(robam, "--a", cues, "--label-column", "none", key="distance")) == {0}


def read_as(robam, contents, *options):
    """The stored text that each cue is, or None."""
    found = robam.json("recall", MODEL, "--a", file("c.csv", contents), *options)["results"]
    return [r["a"] if r["distance"] == 0 else None for r in found]


@pytest.mark.parametrize(
    "table",
    [
        rows("{},{}\n"),
        rows("{} {}\n"),
        rows("{1}\t{0}\n"),
        "sample, barcode\n" + rows("{}, {}\n"),
        "sample,barcode,\n" + rows("{},{},\n"),
        "sample,barcode\n" + rows("{},{},\n"),
        "sample;index\r\n" + rows('"{}";"{}"\r\n') + ";\r\n",
        "# plate 4, left\nsample,barcode\n" + rows("{},{}\n# checked, twice\n"),
        "Plate four,\n,\nsample,barcode\n" + rows("{},{}\n\n"),
        "Plate four\nRun 7\nMonday\nAnn\nRoom 2\nsample,barcode\n" + rows("{},{}\n"),
        "Exported,2024\nsample,barcode\n" + rows("{},{}\n"),
        "sep=;\nsample;barcode\n" + rows("{};{}\n"),
        "barcode,sample,reads\n" + rows("{1},{0},1{2}\n") + "Total,,33\n",
        ",sample,barcode\n" + rows("{2},{0},{1}\n"),
        '"sample" "barcode"\n' + rows('"{2}" "{0}" "{1}"\n'),
        "```\n| sample | barcode |\n|---|---|\n" + rows("| {} | {} |\n") + "```\n",
    ],
)
def test_a_table_of_barcodes_however_it_was_saved(robam, table):
    assert "the text is taken from column" in train(robam, table)
    assert_stores(robam, CODES)
    assert recalled(robam, "--a", "t.csv") == SAMPLES
    assert robam.json("certify", MODEL)["guaranteed_flips"] == 0


@pytest.mark.parametrize(
    "table",
    [
        "id,word\n" + rows("w{2},{0}\n", WORDS),
        "word,class\n" + rows("{0},noun\n", WORDS),
        "id,name\n" + rows("w{2},{0}\n", WORDS),
        ",0\n" + rows("{2},{0}\n", WORDS),
        "image,caption\n" + rows("{2}.png,{0}\n", WORDS),
        rows("{2}\t{0}\n", WORDS),
        rows("{},\n", WORDS),
        "# from the shop\n" + rows('"{}"\n', WORDS),
    ],
)
def test_the_text_is_what_keys_and_labels_leave(robam, table):
    train(robam, table)
    assert_stores(robam, WORDS)
    assert read_as(robam, table) == WORDS


@pytest.mark.parametrize(
    ("table", "options", "texts"),
    [
        (rows("{},{}\n", WORDS, MOTS), ["columns"], WORDS),
        ("english;french\n" + rows("{};{}\n", WORDS, MOTS), ["columns", "header"], WORDS),
        ("Words,\n,\nen,fr\n" + rows("{},{}\n", WORDS, MOTS), ["columns", "header"], WORDS),
        ("name,count\nAnn,5551\nBo,5552\n", ["columns"], ["Ann", "Bo"]),
        ("sample,barcode\nblank,none\n" + rows("{},{}\n"), ["header"], ["none", *CODES]),
        ("Smith, Jo\nDoe, Jan\n", ["label-column"], ["Smith, Jo", "Doe, Jan"]),
        ("1,500\n2,750\n", ["label-column"], ["1,500", "2,750"]),
        ("a, b, c\nd, e\nf, g\n", ["label-column"], ["a, b, c", "d, e", "f, g"]),
        ("cat\n\ndog\ncow\nhen\n", ["header"], ["cat", "dog", "cow", "hen"]),
    ],
)
def test_a_doubt_is_refused_with_advice_that_works(robam, table, options, texts):
    message = refusal(robam, file("t.csv", table), "--coding", "text")
    train(robam, table, *advice(message, *options))
    assert_stores(robam, texts)


def test_advice_is_for_one_side(robam):
    sides = (
        file("a.txt", "\n".join(SAMPLES)),
        file("b.csv", "en,fr\n" + rows("{},{}\n", WORDS, MOTS)),
    )
    options = advice(refusal(robam, *sides, "--coding", "text"), "columns", "header")
    robam("train", *sides, "--coding", "text", *options, "-o", MODEL)
    assert recalled(robam, "--a", "a.txt", key="b") == WORDS


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("sample,barcode\nliver,GATTACAG\nkidney\nspleen,CCGTTGAC\n", "line 3 has 1 cell"),
        ("name,barcode\nliver,\nkidney,GATTACAT\nspleen,CCGTTGAC\n", "line 2: the text is missing"),
        (rows("{},{},\n") + "left, lung,AAAACCCC,\n", "line 4 has 4 cells"),
        ('cat\n"dog\ncow"\nhen\n', "line 2: a quote runs past"),
        ("i7,i5\n" + rows("{},{}\n", CODES), "--columns"),
        ("cat\t412\ndog\t97\n", "--columns"),
    ],
)
def test_a_faulty_table_is_never_stored_as_lines(robam, table, cause):
    assert cause in refusal(robam, file("t.csv", table), "--coding", "text")


def test_training_says_what_it_left_out(robam):
    table = "name,nom\ncat,chat\ndog,chien\n"
    warning = train(robam, table, "--columns", "1,2")
    assert "line 1 ('name,nom')" in warning
    assert train(robam, table, "--columns", "1,2", *advice(warning, "header")) == ""
    assert recalled(robam, "--a", "name,dog", key="b") == ["nom", "chien"]
    assert train(robam, table, "--columns", "name,nom") == ""
    warning = train(robam, "Plate four\n\nbarcode\n" + "\n".join(CODES))
    assert "line 1 ('Plate four'), line 3 ('barcode')" in warning
    assert_stores(robam, CODES)


@pytest.mark.parametrize("table", [False, True])
def test_no_cue_changes_how_another_is_read(robam, table):
    if table:
        train(robam, rows("n{2};{0}\n", AMOUNTS, AMOUNTS), "--columns", 2)
    else:
        train(robam, "\n".join(AMOUNTS))
    for cues in [AMOUNTS, ["1,500", "2,750"], ["2,750"], ["500", "750"], ["500", "1,500", "2,750"]]:
        run = robam("recall", MODEL, "--a", file("c.csv", "\n".join(cues)), status=None)
        assert table or run.returncode == 0
        options = advice(run.stderr, "label-column") if run.returncode else []
        assert read_as(robam, "\n".join(cues), *options) == cues
    assert read_as(robam, 'x,"1,500"\ny,750\n', "--columns", 2) == ["1,500", "750"]


def test_cues_are_in_the_column_that_was_stored(robam):
    table = "english,french\n" + rows("{},{}\n", WORDS, MOTS)
    train(robam, table, "--columns", "english,french")
    robam("add", MODEL, "hen", "poule", "-o", MODEL)
    robam("remove", MODEL, "--pair", "hen", "-o", MODEL)
    for cues in [table, "FRENCH;note;English\n" + rows("{1};x;{0}\n", WORDS, MOTS)]:
        assert read_as(robam, cues) == WORDS
        assert recalled(robam, "--b", "c.csv", key="a") == WORDS
    assert read_as(robam, "english\ndog\n") == ["dog"]
    assert "--columns" in robam.error("recall", MODEL, "--a", file("c.csv", "dog,chien\n"))

    train(robam, rows("{},{}\n", WORDS, MOTS), "--columns", 1)
    assert read_as(robam, Path("t.csv").read_text()) == WORDS


@pytest.mark.parametrize(
    ("cues", "texts"),
    [
        ("cat\n\ndog\n", ["cat", None, "dog"]),
        ("\r\ncat\r\n  \r\n\r\ndog\r\n\r\n", [None, "cat", None, None, "dog"]),
        ('word\n""\ndog\n', [None, "dog"]),
        ("word\n\ndog\n", [None, "dog"]),
        ("id,word\n1,cat\n2,\n,\n\n4,dog\n", ["cat", None, None, "dog"]),
        ("```\n# today\ncat\n# later\ndog\n```\n", ["cat", "dog"]),
    ],
)
def test_an_empty_cue_keeps_its_row(robam, cues, texts):
    train(robam, "word\ncat\ndog\n", "--header", "yes")
    assert read_as(robam, cues) == texts
