"""Builds the manual as a site in build/manual. Any broken link is an error.

    python scripts/build_manual.py build/release/robam

The pages keep the repository's layout, so one link serves both the site and the repository.
"""

import ast
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGES = ROOT / "build/manual-pages"
LINKED = "README.md CHANGELOG.md LICENSE CITATION.cff bench data docs examples include src"


def command_reference(command):
    def help_of(*words):
        return subprocess.check_output([command, *words, "--help"], encoding="utf-8")

    overview = help_of()
    names = re.findall(r"^  ([a-z]+)  ", overview.partition("Subcommands:")[2], re.MULTILINE)
    sections = [f"## {name}\n\n```text\n{help_of(name)}```\n" for name in names]
    return "\n".join([f"# Commands\n\n```text\n{overview}```\n", *sections])


def exported(package):
    """Read without importing, which would need the compiled extension."""
    source = (ROOT / "python" / package.replace(".", "/") / "__init__.py").read_text()
    names = ast.literal_eval(re.search(r"^__all__ = (\[.*?\])", source, re.M | re.S)[1])
    return [f"{package}.{name}" for name in names]


def python_reference():
    names = [*exported("robam"), "robam.Classifier", *exported("robam.torch")]
    lead = (
        "# Python reference\n\n[Python](python.md) is the guide. Where a call takes `**options`, "
        "they are the flags of the [command](commands.md), as keywords.\n"
    )
    return "\n".join([lead, *(f"::: {name}\n" for name in names)])


def list_examples():
    """A site cannot show a folder, so each gets a page that links to its files."""
    for folder in (PAGES / "examples").iterdir():
        if folder.is_dir():
            files = sorted(path.relative_to(folder) for path in folder.rglob("*.*"))
            links = "".join(f"- [{path}]({path})\n" for path in files)
            (folder / "README.md").write_text(f"# examples/{folder.name}\n\n{links}")
    for page in PAGES.rglob("*.md"):
        text = page.read_text()
        page.write_text(re.sub(r"(\]\((?:\.\./)?examples/[\w-]+)\)", r"\1/README.md)", text))


def main(command):
    shutil.rmtree(PAGES, ignore_errors=True)
    PAGES.mkdir(parents=True)
    for name in LINKED.split():
        copy = shutil.copytree if (ROOT / name).is_dir() else shutil.copy
        copy(ROOT / name, PAGES / name)
    list_examples()
    (PAGES / "docs/commands.md").write_text(command_reference(command))
    (PAGES / "docs/python-reference.md").write_text(python_reference())
    return subprocess.call([sys.executable, "-m", "mkdocs", "build"], cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
