"""Files of text and tables are read as the command reads them."""

from pathlib import Path

import numpy as np
import pytest

import robam
from robam import BAM


def file(name, text):
    Path(name).write_text(text)
    return Path(name)


def test_a_table_of_barcodes():
    table = file("t.csv", "# plate 4\nsample, barcode\nliver, GATTACAG\nlung, GATTACAT\n")
    with pytest.warns(robam.ReadingWarning) as notes:
        bam = BAM(coding="text").fit(table)
    assert "line 2 ('sample, barcode')" in str(notes[0].message)
    assert "column 2, 'barcode'" in str(notes[1].message)
    assert bam.pairs_.labels == ["liver", "lung"]
    assert bam.certify().guaranteed_flips == 0
    assert bam.predict(table).tolist() == ["GATTACAG", "GATTACAT"]


def test_a_column_in_doubt_is_refused():
    words = file("t.csv", "cat,chat\ndog,chien\n")
    with pytest.raises(ValueError, match="columns"):
        robam.read_pairs(words, coding="text")
    assert BAM().fit(robam.read_pairs(words, coding="text", columns=("1", "2"))).predict(
        ["dog"]
    ).tolist() == ["chien"]
    hashes = file("h.tsv", "00ff00ff00ff00ff\t7001\nff00ff00ff00ff00\t7004\n")
    with pytest.raises(ValueError, match="columns"):
        robam.read_pairs(hashes)
    assert BAM().fit(robam.read_pairs(hashes, columns="1")).certify().guaranteed_flips == 31


def test_each_cue_is_read_by_itself():
    bam = BAM(coding="text").fit(["500", "1,500", "750", "2,750"])
    assert bam.predict(file("c.txt", "1,500\n2,750\n")).tolist() == ["1,500", "2,750"]
    with pytest.warns(robam.ReadingWarning, match="line 2 is empty"):
        assert bam.recall(file("c.txt", "500\n\n750\n")).a[[0, 2]].tolist() == ["500", "750"]

    bam = BAM().fit(np.array([[0, 0, 0, 0], [1, 1, 1, 1]]))
    assert bam.predict([[0, 0, 0, 0]]).tolist() == [[0, 0, 0, 0]]
    with pytest.raises(ValueError, match="row 0 is in the coding"):
        bam.predict([[0, 0, 0, 0], [1, 1, -1, 1]])
