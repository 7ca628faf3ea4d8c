"""Tables: their headings, columns, labels and rows."""

import json

import numpy as np
import pytest
from inputs import ANIMALS, BITS, MODEL, advice, file, recalled, refusal, stored
from safetensors.numpy import load_file


def test_columns_go_by_their_headings(robam):
    stored(robam, file("train.csv", ANIMALS), "names")
    for cues in [
        "mane,wool,horn,hoof\n0,1,1,1\n1,0,0,1\n",
        "HOOF;Horn;mane;name;wool\n1;1;0;x;1\n1;0;1;y;0\n",
        "# mane,wool,horn,hoof\n0,1,1,1\n1,0,0,1\n",
        "1,1,1,0\n1,0,0,1\n",
    ]:
        assert recalled(robam, "--a", file("cues.csv", cues)) == ["ram", "pony"], cues
        assert recalled(robam, "--a", "cues.csv", key="distance") == [0, 0]
    for cues, cause in [
        ("hoof,horn,wool\n1,1,1\n", "lacks the model's column 'mane'"),
        ("hoof,horn,wool,mane,tusk\n1,1,1,0,0\n", "a column 'tusk' that the model does not"),
        ("hoof,horn,wool,wool\n1,1,1,0\n", "lacks the model's column 'mane'"),
    ]:
        assert cause in robam.error("recall", MODEL, "--a", file("cues.csv", cues))
    more = file("more.csv", "name,mane,wool,horn,hoof\ncow,0,0,1,1\n")
    robam("add", MODEL, more, "names", "-o", MODEL)
    assert load_file(MODEL)["a"][3].tolist() == [1, 1, -1, -1]
    assert recalled(robam, "--a", more, key="distance") == [0]


@pytest.mark.parametrize("separator", "\t,;|")
def test_a_cell_is_never_split_again(robam, separator):
    rows = [["name", "p", "q"], ["Bay 1", "1", "0"], ["Bay 2", "0", "1"], ["Bay 2 3", "1", "1"]]
    table = file("t.tsv", "".join(separator.join(row) + "\n" for row in rows))
    assert stored(robam, table, "names").tolist() == [[1, 0], [0, 1], [1, 1]]
    assert recalled(robam, "--a", table) == ["Bay 1", "Bay 2", "Bay 2 3"]


def test_a_row_of_separators_is_a_cue(robam):
    stored(robam, file("a.csv", "1,1,0,0\n,,,\n0,0,1,1\n"))
    for head, blanks in [("", []), ("p,q,r,s\n,,,\n", [None])]:
        cues = file("c.csv", head + "1,1,0,0\n,,,\n0,0,1,1\n,,,\n")
        assert recalled(robam, "--a", cues, key="index") == [*blanks, 0, None, 1]
    assert recalled(robam, "--a", file("c.tsv", "1\t1\t0\t0\n\t\t\t\n0\t0\t1\t1\n")) == [
        "0",
        None,
        "1",
    ]


def test_labels_stay_as_they_were_written(robam):
    for header in ["name,p,q\n", "# a remark\n", ""]:
        stored(robam, file("a.csv", header + "# x,1,0\ny,0,1\n# a remark\n#,1,1\n"), "names")
        assert recalled(robam, "--a", "10,01,11") == ["# x", "y", "#"]
    for labels in [["1.0", "1.00", "2.0"], ["1", "1.0", "01"], ["yes", "no", "yes"]]:
        table = "label,p,q\n" + "".join(
            f"{x},{r}\n" for x, r in zip(labels, ["1,0", "0,1", "1,1"], strict=True)
        )
        for sources in [
            (file("a.csv", table), "names"),
            ("10,01,11", file("b.txt", "\n".join(labels))),
        ]:
            stored(robam, *sources)
            assert recalled(robam, "--a", "10,01,11", "-o", "out.npy") == labels
            assert np.load("out.npy").tolist() == labels
            assert recalled(robam, "--b", labels[1]) == labels[1:2]


def test_text_art_in_other_marks(robam):
    art = "3 3 2\n\n###\n.#.\n.#.\n\n#..\n#..\n###\n"
    expected = stored(robam, file("a.txt", art))
    assert expected.shape == (2, 3, 3)
    for mark in "Xx*O@1":
        np.testing.assert_array_equal(
            stored(robam, file("a.txt", art.replace("#", mark))), expected
        )
    on_spaces = art[7:].replace("#", "1").replace(".", " ")
    assert "drawn with '1' on spaces" in refusal(robam, file("a.txt", on_spaces))


def test_words_as_values(robam):
    words = ANIMALS.replace("1", "Yes").replace("0", "no")
    np.testing.assert_array_equal(
        stored(robam, file("a.csv", words)), stored(robam, file("b.csv", ANIMALS))
    )
    for yes, no in [("oui", "non"), ("x", "")]:
        words = ANIMALS.replace("1", yes).replace("0", no)
        assert f"line 2, column 2: '{yes}'" in refusal(robam, file("a.csv", words))
    assert "--label-column last" in refusal(robam, file("a.csv", "p,q,ill\n1,0,yes\n0,1,no\n"))
    noted = file("a.csv", "name,p,q,ill\nx,1,0,Y\ny,0,1,N\n")
    assert "column 4 holds words" in robam("train", noted, "-o", MODEL).stderr


def test_columns_make_both_sides_of_one_table(robam):
    both = np.hstack([BITS[:, :9], np.eye(5, dtype=bool)])
    np.savetxt("t.data", both, "%d")
    for table in ["t.data", file("t.npy", both)]:
        np.testing.assert_array_equal(stored(robam, table, "--columns", "1-9,10-14"), BITS[:, :9])
        np.testing.assert_array_equal(load_file(MODEL)["b"] > 0, np.eye(5))
        assert recalled(robam, "--a", table, "--columns", "1-9", key="index") == list(range(5))
        assert "not among the 14 columns" in refusal(robam, table, "--columns", "1-15")
    stored(robam, file("a.csv", ANIMALS), "--columns", "hoof-horn+5,name")
    assert recalled(robam, "--a", "110,001") == ["ram", "lion"]
    assert stored(
        robam, file("b.txt", "1010 110\n0110 011\n"), "--columns", "1,2", side="b"
    ).shape == (2, 3)


def test_the_advice_for_bitmaps_with_labels_works(robam):
    message = refusal(robam, file("a.txt", "1111\n0110\n0110\n 7\n1000\n1000\n1111\n 2\n"))
    assert "line 4: '7'" in message
    assert "remove lines that are labels" in message
    assert "--size" in message
    cleaned = file("a.txt", "1111\n0110\n0110\n1000\n1000\n1111\n")
    assert stored(robam, cleaned, "--size", "3x4").shape == (2, 3, 4)


def test_options_that_contradict_a_table_are_refused(robam):
    assert "'hoof' is not a number" in refusal(robam, file("a.csv", ANIMALS), "--header", "no")
    assert "--decimal" in refusal(robam, file("a.csv", "0,9;0\n0;1\n"), "--decimal", "point")
    assert "--pair-by" in refusal(robam, "10,01", "--pair-by", "position")
    shuffled = file("b.csv", "id,label\n2,dog\n1,cat\n")
    assert "--pair-by position" in refusal(robam, "10,01", shuffled)


def test_numbers_as_headings(robam):
    rows = "\nx,1,1,0,0\ny,0,0,1,1\n"
    for corner, headings in [
        ("name", "1,2,3,4"),
        ("city", "2001,2002,2003,2004"),
        ("id", "9,5,7,3"),
    ]:
        assert len(stored(robam, file("a.csv", f"{corner},{headings}{rows}"), "names")) == 2
        backwards = ",".join(headings.split(",")[::-1])
        assert recalled(robam, "--a", file("c.csv", f"{corner},{backwards}{rows}")) == ["y", "x"]
    for first in ["x,9,5,7,3", "x,Y,Y,N,N"]:
        assert "--header" in refusal(robam, file("a.csv", first + rows))


def test_training_says_which_rows_it_left_out(robam):
    def train(table):
        run = robam("train", file("a.csv", table), "--json", "-o", MODEL)
        return json.loads(run.stdout)["pairs"], run.stderr

    pairs, warning = train("add,1,0,0\nsub,0,1,0\nsum,1,1,0\n")
    assert (pairs, "line 3: 'sum' is left out" in warning) == (2, True)
    # These add up to the sum of all above, but not column by column.
    assert train("add,1,0,0\nnop,0,0,0\nsum,0,0,1\n") == (3, "")
    assert train("x,1,-1,1,-1\ny,1,1,-1,-1\ntotal,-1,1,1,-1\n") == (3, "")
    pairs, warning = train("0,1,2\n1,0,1\n0,1,1\n")
    assert (pairs, "line 1 ('0,1,2')" in warning) == (2, True)
    assert train(ANIMALS) == (3, "")


def test_advice_on_one_table_leaves_the_other_alone(robam):
    sides = file("a.csv", "1,0,1\n0,1,1\n"), file("b.csv", "7,1,0,0\n2,0,1,0\n")
    options = advice(refusal(robam, *sides), "label-column")
    assert stored(robam, *sides, *options).tolist() == [[1, 0, 1], [0, 1, 1]]
    assert (load_file(MODEL)["b"] > 0).tolist() == [[1, 0, 0], [0, 1, 0]]


@pytest.mark.parametrize(
    ("rows", "faulty"),
    [
        (["10101100", "01010011"], ["1O1O11OO", "xxxx1100", "1xxxxxxx", "1O1O1100O"]),
        (["deadbeefcafe0123", "0123456789abcdef"], ["deadbeefcafeO12", "0x0123456789abcdeg"]),
    ],
)
def test_a_mistyped_first_string_is_no_header(robam, rows, faulty):
    below = "".join(f"\n{row}" for row in rows)
    for heading in ["pattern", "sha256", "Batch 2010 of 101"]:
        assert len(stored(robam, file("a.csv", heading + below))) == 2
    for first in faulty:
        message = robam.error("recall", MODEL, "--a", file("c.csv", first + below))
        assert "line 1: neither a row" in message
        assert recalled(robam, "--a", "c.csv", *advice(message, "header"), key="index") == [0, 1]
        assert "line 1: neither a row" in refusal(robam, "c.csv")


def test_recall_names_a_first_line_that_could_have_been_a_cue(robam):
    stored(robam, file("a.csv", "1,1,0,0\n0,0,1,1\n"))
    for first, rest in [
        ("None", "1100\n0011\n"),
        ("<NA>,<NA>,<NA>,<NA>", "1,1,0,0\n0,0,1,1\n"),
        ("None,None,None,1", "1,1,0,0\n0,0,1,1\n"),
    ]:
        cues = file("c.csv", f"{first}\n{rest}")
        assert f"line 1 ('{first}')" in robam("recall", MODEL, "--a", cues).stderr
    for header in ["p,q,r,s", "0,1,2,3"]:
        cues = file("c.csv", f"{header}\n1,1,0,0\n0,0,1,1\n")
        assert robam("recall", MODEL, "--a", cues).stderr == ""


def test_a_missing_string_does_not_move_later_cues_up(robam):
    stored(robam, file("a.csv", "1100\n0011\n"))
    for gap, found in [('""', [0, None, 1]), ("", [0, 1])]:
        cues = file("c.csv", f'1100\n{gap}\n0011\n""\n')
        assert recalled(robam, "--a", cues, key="index") == found
    stored(robam, file("a.csv", "deadbeef\n0123abcd\n"))
    cues = file("c.csv", 'hash\n""\n0123abcd\n')
    assert recalled(robam, "--a", cues, key="index") == [None, 1]
