import json

import numpy as np
import pytest

import robam


@pytest.fixture
def bam(ab):
    return robam.BAM("max-margin", weight_bits=1).fit(*ab)


@pytest.fixture
def faults():
    return np.where(np.random.default_rng(0).random((60, 48)) < 0.02, 0.0, np.nan)


def test_real_cells_give_what_the_command_gives(bam, faults, command):
    bam.save("m.st")
    np.save("faults.npy", faults)
    flags = "--tolerance 0.02 --variation 0.1 --chips 40 --seed 3 --faults faults.npy --json"
    expected = json.loads(command("certify", "m.st", *flags.split()))
    found = bam.certify(tolerance=0.02, variation=0.1, chips=40, random_state=3, faults=faults)
    assert found.from_a.flips.tolist() == expected["from_a"]["flips"]
    assert found.chip_flips.tolist() == expected["chip_flips"]
    assert found.yield_ == expected["yield"]
    assert found.stuck_cells == (faults == 0).sum()
    assert "lower_bound" in found._repr_html_()
    assert bam.certify().chip_flips is None

    flags = "--attack flip:fraction=0.2 --faults faults.npy --json"
    rows = json.loads(command("evaluate", "m.st", *flags.split()))["rows"]
    assert bam.evaluate("flip:fraction=0.2", faults="faults.npy") == rows


def test_a_witness_fails_on_its_weights(bam, ab, faults):
    flips = bam.certify(tolerance=0.05, faults=faults).from_b.flips[2]
    witness = bam.witness(2, "b", tolerance=0.05, faults=faults)
    nominal = np.where(faults == 0, 0, bam.weights_[0])[witness.unit]
    assert np.all(abs(witness.weights - nominal) <= 0.05 * abs(nominal) + 1e-12)
    assert (witness.cue != ab[1][2]).sum() == flips + 1
    assert witness.cue @ witness.weights * ab[0][2, witness.unit] < 1e-9


def test_chips_need_a_variation(bam):
    with pytest.raises(ValueError, match="variation"):
        bam.certify(chips=10)


def test_verilog_is_an_export_format(bam, tmp_path):
    assert bam.export("chip", format="verilog")["weight_bits"] == 1
    assert "parameter A_BITS = 60," in (tmp_path / "chip/robam.v").read_text()
    bam.export("chip", format="verilog", lanes=4, name="tags", stream_bits=32)
    words = bam.export("words", format="verilog", core=tmp_path / "chip")
    assert (words["lanes"], words["name"], words["stream_bits"]) == (4, "tags", 32)
