"""Puts into an unpacked wheel the licences of all the code of others that is in it.

Usage: add_wheel_licences.py UNPACKED_WHEEL NINJA_BUILD_FOLDER

That code is the shared libraries that auditwheel copied in, the archives that were linked, and the
headers that were compiled. Each is traced to its package of Debian, conda or pip. A file that no
package with a licence owns is an error.
"""

import importlib.metadata
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]

# A package's name, those of the files in question that it owns, and its licences.
Package = tuple[str, set[Path], list[Path]]


def output(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


def copied_libraries(wheel: Path, extension: Path) -> set[Path]:
    """Where they came from. auditwheel adds a hash to each name."""
    originals = {}
    for name, path in re.findall(r"(\S+) => (/.*) \(0x", output("ldd", extension)):
        originals[name] = originals[Path(path).resolve().name] = Path(path).resolve()
    return {originals[re.sub(r"-[0-9a-f]{8}\.", ".", copy.name)] for copy in wheel.glob("*.libs/*")}


def built_in_files(build: Path) -> set[Path]:
    """The headers, sources and archives that the build took from outside the project."""
    compiled = re.findall(r"^    (.+)$", output("ninja", "-C", build, "-t", "deps"), re.MULTILINE)
    words = shlex.split(output("ninja", "-C", build, "-t", "commands", "robam_python"))
    paths = {
        (build / name).resolve() for name in {*compiled, *(w for w in words if w[-2:] == ".a")}
    }
    ours = [build.resolve(), *(SOURCE / name for name in ("cli", "include", "python", "src"))]
    ours.append(Path(sysconfig.get_path("include")).resolve())  # Python is the wheel's host.
    return {path for path in paths if not any(map(path.is_relative_to, ours))}


def debian_packages(files: set[Path]) -> Iterator[Package]:
    for listing in sorted(Path("/var/lib/dpkg/info").glob("*.list")):
        # dpkg may know a file by its name from before /lib became a link to /usr/lib.
        names = set(listing.read_text(errors="replace").splitlines())
        owned = {file for file in files if {str(file), str(file).removeprefix("/usr")} & names}
        name = listing.stem.partition(":")[0]
        if owned and (notice := Path("/usr/share/doc", name, "copyright")).exists():
            cited = re.findall(r"/usr/share/common-licenses/[\w.-]*\w", notice.read_text())
            yield name, owned, [notice, *filter(Path.exists, map(Path, sorted(set(cited))))]


def conda_packages(files: set[Path]) -> Iterator[Package]:
    if prefix := os.environ.get("CONDA_PREFIX"):
        for path in Path(prefix, "conda-meta").glob("*.json"):
            record = json.loads(path.read_text())
            if owned := files & {Path(prefix, name).resolve() for name in record["files"]}:
                folder = Path(record["extracted_package_dir"], "info/licenses")
                yield record["name"], owned, sorted(filter(Path.is_file, folder.rglob("*")))


def pip_packages(files: set[Path]) -> Iterator[Package]:
    for package in importlib.metadata.distributions():
        paths = {Path(file.locate()).resolve() for file in package.files or []}
        if owned := files & paths:
            # nanobind carries a hash map whose licence stands only at the top of its headers.
            notices = {
                path for path in owned if b"Permission is hereby granted" in path.read_bytes()
            }
            notices |= {path for path in paths if path.name.startswith("LICENSE")}
            yield package.name, owned, sorted(notices)


def add_licences(wheel: Path, files: set[Path]) -> None:
    (info,) = wheel.glob("*.dist-info")
    fields, unlicensed = "", set(files)
    for packages in (debian_packages, conda_packages, pip_packages):
        for name, owned, licences in packages(files):
            for number, licence in enumerate(licences):
                relative = f"third-party/{name}/{licence.name}"
                if (info / "licenses" / relative).exists():
                    relative += f".{number}"
                (info / "licenses" / relative).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(licence, info / "licenses" / relative)
                fields += f"License-File: {relative}\n"
                unlicensed -= owned
    if unlicensed:
        sys.exit(f"error: no package gives a licence for {min(unlicensed)}, which is in the wheel")
    head, _, description = (info / "METADATA").read_text().partition("\n\n")
    (info / "METADATA").write_text(f"{head}\n{fields}\n{description}")


if __name__ == "__main__":
    unpacked, build_folder = map(Path, sys.argv[1:])
    (built_extension,) = build_folder.glob("python/_core.*.so")
    add_licences(
        unpacked, copied_libraries(unpacked, built_extension) | built_in_files(build_folder)
    )
