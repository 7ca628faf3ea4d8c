"""The licences that go into a wheel."""

import importlib.util
import json
import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def licences(root):
    path = root / "scripts/add_wheel_licences.py"
    spec = importlib.util.spec_from_file_location("licences", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    Path("wheel/robam-1.dist-info").mkdir(parents=True)
    Path("wheel/robam-1.dist-info/METADATA").write_text("Name: robam\n\nThe manual\n")
    return module


@pytest.mark.skipif(
    not Path("/usr/share/doc/libfmt-dev/copyright").exists(), reason="needs Debian's notices"
)
def test_a_wheel_gets_the_licences_of_what_is_in_it(licences):
    Path("main.cc").write_text("#include <fmt/core.h>\nint main() {}")
    Path("build").mkdir()
    archive = subprocess.check_output(["c++", "-print-file-name=liblapacke.a"], text=True).strip()
    Path("build/build.ninja").write_text(
        "rule cxx\n"
        f"  command = c++ -MD -MF d -x c++ - <../main.cc -x none {archive}"
        " -Wl,--no-as-needed -lz -o $out\n  deps = gcc\n  depfile = d\nbuild robam_python: cxx\n"
    )
    subprocess.run(["ninja", "-C", "build"], check=True)
    Path("wheel/robam.libs").mkdir()
    Path("wheel/robam.libs/libz-0123abcd.so.1").touch()
    files = licences.copied_libraries(Path("wheel"), Path("build/robam_python"))
    licences.add_licences(Path("wheel"), files | licences.built_in_files(Path("build")))
    head, description = Path("wheel/robam-1.dist-info/METADATA").read_text().split("\n\n")
    assert description == "The manual\n"
    for package in "zlib1g", "libfmt-dev", "liblapacke-dev":
        assert f"License-File: third-party/{package}/copyright" in head
        copy = Path("wheel/robam-1.dist-info/licenses/third-party", package, "copyright")
        assert copy.read_bytes() == Path("/usr/share/doc", package, "copyright").read_bytes()


def test_a_wheel_is_refused_if_a_licence_cannot_be_found(licences, monkeypatch):
    library = Path("env/lib/libx.so").resolve()
    with pytest.raises(SystemExit, match="libx.so"):
        licences.add_licences(Path("wheel"), {library})
    for folder in "env/conda-meta", "x-1/info/licenses":
        os.makedirs(folder)
    Path("x-1/info/licenses/COPYING").write_text("terms")
    record = {"name": "x", "files": ["lib/libx.so"], "extracted_package_dir": "x-1"}
    Path("env/conda-meta/x-1.json").write_text(json.dumps(record))
    monkeypatch.setenv("CONDA_PREFIX", "env")
    licences.add_licences(Path("wheel"), {library})
    assert Path("wheel/robam-1.dist-info/licenses/third-party/x/COPYING").read_text() == "terms"
