import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import robam


def test_plot(python, root):
    printed = python(root / "examples/plot_noise.py", "plot.png")
    assert re.search(r"^0\.0 +1\.0+ +1\.0+ +1\.0+$", printed, re.MULTILINE), printed
    assert np.asarray(Image.open("plot.png")).std() > 0


def test_forward_pass(python, root):
    robam.BAM("bp").fit("letters").save("m")
    assert python(root / "examples/forward_pass.py", "m").startswith("26 of 26 ")


@pytest.mark.skipif("ROBAM_EXAMPLE" not in os.environ, reason="the C++ example is not built")
def test_cpp_gives_the_same_bytes(model_bytes):
    printed = subprocess.check_output([os.environ["ROBAM_EXAMPLE"], "m"], text=True)
    assert printed == "3 pairs are stored\nrecalled quarters at a distance of 1.5\n"
    bam = robam.BAM("max-margin", weight_bits=4)
    bam.fit(
        "11110000,11001100,10101010", "1100,1010,1001", labels=["halves", "quarters", "stripes"]
    )
    assert model_bytes(bam) == Path("m").read_bytes()


@pytest.mark.filterwarnings("ignore::robam.NotStoredWarning")
@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/pictures.md",
        "docs/python.md",
        "docs/pytorch.md",
        "docs/studies.md",
        "docs/names.md",
        "docs/embeddings.md",
    ],
)
def test_the_python_in_the_manual_runs(root, page):
    blocks = re.findall(
        r"^```python\n(.*?)^```", (root / page).read_text(), re.DOTALL | re.MULTILINE
    )
    assert blocks
    names = {}
    for block in blocks:
        if "distributed" not in block:  # test_compare.py starts a cluster.
            exec(block, names)


def test_a_missing_library_is_named_with_the_command_that_installs_it(root):
    hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("hwy", "PNG")]
    process = subprocess.run(
        ["cmake", "-S", root, "-B", "build", "-DROBAM_BUILD_TESTS=OFF", *hidden],
        capture_output=True,
        text=True,
    )
    assert process.returncode != 0
    assert "apt-get install libhwy-dev libpng-dev\n" in process.stderr
