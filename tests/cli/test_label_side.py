"""Guarantees where side B holds labels."""

import json

import numpy as np
import pytest
from running import save_bits


@pytest.mark.parametrize("labels", ["pqrst", "pqrsp"])
def test_labels_take_no_part_in_a_guarantee(robam, labels):
    a = save_bits("a.npy", 5, 600)
    a[3] = np.where(np.arange(600) < 229, -a[2], a[2])
    np.save("a.npy", a), np.save("b.npy", list(labels))
    assert "114 flipped bits" in robam("train", "a.npy", "b.npy", "-o", "m").stdout
    assert robam.json("info", "m")["guaranteed_flips"] == 114
    found = robam.json("certify", "m", "--witness", "--weakest", 2)
    assert found["guaranteed_flips"] == 114
    assert [pair["index"] for pair in found["weakest"]] == [2, 3]
    assert (found["witness"]["from"], len(found["witness"]["flipped"])) == ("a", 115)
    assert "from_b" not in json.dumps(found)
    assert "from B" not in robam("certify", "m").stdout
    assert "labels" in robam.error("certify", "m", "--from", "b")
    rows = robam.json("compare", "a.npy", "b.npy", "--method", "exponential", "--attack", "clean")
    assert {(row["flips"], row["ceiling"], row["from"]) for row in rows["rows"]} == {
        (114, 114, "a")
    }
