"""Models of every released format version still open whole, and give the results they gave then.

Never regenerate the files under models/. A new format version gets a new folder, which
freeze_models.py fills.
"""

import json
from pathlib import Path

import pytest
from safetensors import safe_open

MODELS = sorted((Path(__file__).parent / "models").glob("format-*/*.safetensors"))


def assert_holds(found, expected):
    """Later releases may add keys to an object, but may not drop or change one."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(found[key], value)
    elif isinstance(expected, list):
        for item, expected_item in zip(found, expected, strict=True):
            assert_holds(item, expected_item)
    elif isinstance(expected, float):
        # A deep memory's last bits depend on the machine's vector instructions.
        assert found == pytest.approx(expected, rel=1e-4, abs=1e-5)
    else:
        assert found == expected


@pytest.mark.parametrize("version", [1, 2, 3])
def test_there_is_a_model_of_each_kind(robam, version):
    models = [model for model in MODELS if model.parent.name == f"format-{version}"]
    kinds = {robam.json("info", model)["kind"] for model in models}
    assert kinds == {"matrix", "deep", "exponential"}


def test_the_format_that_is_written_has_its_models(robam):
    robam("train", "shen-cruz", "-o", "m")
    version = safe_open("m", "np").metadata()["robam_format"]
    assert f"format-{version}" in {model.parent.name for model in MODELS}


@pytest.mark.parametrize("model", MODELS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_stored_model_gives_the_same_results(robam, model):
    for run in json.loads(model.with_suffix(".json").read_text()):
        assert_holds(robam.json(run["command"], model, *run["arguments"]), run["output"])
