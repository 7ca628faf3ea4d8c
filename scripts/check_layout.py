"""Checks the layout of docs/architecture.md, and prints each line that breaks it.

    python scripts/check_layout.py [ROOT]

- A folder of src/ includes only itself and the folders before it. A public header counts as part of
  the folder that implements it.
- Public headers, the command and the bindings include no private header of another part.
- Nothing casts to a kind of memory outside that kind's folder, tests apart.
- Few lines ask whether a memory is lookup, or whether a side is bits, grey levels or text: see
  QUESTIONS. Only the kernels and the searches name the table of bits.
"""

import re
import sys
from pathlib import Path

FOLDERS = [
    "kernels", "core", "patterns", "search", "space", "coding", "memory", "verdict", "model",
    "recall", "attack", "train", "edit", "certify", "io", "exchange", "study", "report",
]  # fmt: skip
# A public header is implemented by the first source that begins by including it, or that has its
# name. These have no such source.
OTHER_HEADERS = {
    "error.h": "kernels",
    "matrix.h": "kernels",
    "neighbour.h": "kernels",
    "symbol_table.h": "core",
    "cells.h": "patterns",  # Patterns are spelled by it, though each kind's code lies in space/.
    "pose.h": "patterns",
    "source.h": "patterns",
    "memory_kinds.h": "memory",
    "support/lists.h": "core",
    "support/model_contents.h": "core",
    "chips.h": "attack",
    "media/pattern_files.h": "io",
    "media/picture_grid.h": "report",
    "media/report.h": "report",
    "media/results.h": "report",
}
# Each is what is asked, the places that may ask it freely, and the most lines that may elsewhere.
# Asking by another name is asking, so a new name for a question belongs here too.
QUESTIONS = {
    "the table of bits": (r"\b(BitTable)\b", ("src/kernels", "src/search"), 0),
    "whether a memory is lookup": (
        r"([.>]is_lookup\(|\bIsPlainLookup\(\*?[a-z]\w*[.)])",
        ("src/memory/lookup",),
        5,
    ),
    "whether a side is bits, grey or text": (
        r"([.>](?:plain|grey|ordered|has_symbols)\(\)|Medium::kText|\bgrey_levels *(?:[<>]|[=!]=)"
        r"|symbols\([\w.]*\)\.empty\(\))",
        ("src/space", "src/coding", "src/io"),
        15,
    ),
    "what a side's distance allows": (
        r"[.>](is_spelled|is_metric|has_blends|has_parts)\(\)",
        ("src/space",),
        8,
    ),
    "whether a side is vectors": (
        r"([.>](?:has_bits|angles)\(\)|\bHasBits\([\w.>-]+[()]|Medium::kVector)",
        ("src/space", "src/search/vector_search.cc", "src/coding", "src/io", "src/memory/lookup"),
        17,
    ),
}
CAST = re.compile(r"_cast<[^<>]*?\b(\w+Memory)\b")


def lines_matching(pattern, path):
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if found := re.search(pattern, line):
            yield number, found[1]


def includes(path):
    return list(lines_matching(r'^\s*#\s*include\s*(?:"|<(?=robam/))([^">]+)', path))


def sources(folder):
    return sorted(path for path in folder.rglob("*") if path.suffix in (".h", ".cc"))


def implementing_folders(root):
    """For each public header, as it is included, a folder within src/; None if there is none."""
    units = [unit for name in FOLDERS for unit in sorted((root / "src" / name).rglob("*.cc"))]
    leading = {unit: unit.read_text().partition("#include ")[2].split("\n\n")[0] for unit in units}
    homes = {}
    for header in sources(root / "include"):
        name = str(header.relative_to(root / "include"))
        own = [unit for unit in units if leading[unit] == f'"{name}"']
        own = own or [unit for unit in units if unit.stem == header.stem]
        found = str(own[0].parent.relative_to(root / "src")) if own else None
        homes[name] = OTHER_HEADERS.get(name.removeprefix("robam/"), found)
    return homes


def rank(folder):
    return FOLDERS.index(Path(folder).parts[0])


def include_faults(root, homes):
    for path in sources(root / "include") + sources(root / "src"):
        part, name = str(path.relative_to(root)).split("/", 1)
        home = homes[name] if part == "include" else name
        if home is None or Path(home).parts[0] not in FOLDERS:
            yield path, 1, "belongs to no folder. List it in scripts/check_layout.py"
            continue
        for number, included in includes(path):
            private = (root / "src" / included).exists()
            other = included if private else homes.get(included)
            if ".." in included or (private and part == "include"):
                yield path, number, f"includes the private {included}"
            elif other and Path(other).parts[0] in FOLDERS and rank(other) > rank(home):
                yield path, number, f"{FOLDERS[rank(home)]} includes {included}, of a later folder"
    for part in (root / "cli", root / "python/bindings"):
        for path in sources(part):
            for number, included in includes(path):
                own = any((folder / included).exists() for folder in (part, path.parent))
                if included not in homes and (".." in included or not own):
                    yield path, number, f"includes {included}, which is not public"


def cast_faults(root, homes):
    kinds = {
        kind: root / "src" / homes[name]
        for name in filter(homes.get, homes)
        for _, kind in lines_matching(r"^class (\w+).*: public Memory\b", root / "include" / name)
    }
    for part in ("include", "src", "cli", "python", "bench", "examples"):
        for path in sources(root / part):
            for number, kind in lines_matching(CAST, path):
                if kinds.get(kind) not in path.parents:
                    yield path, number, f"casts to {kind}. Ask its traits() or Tensors()"


def question_faults(root):
    files = [p for part in ("include", "src", "cli", "python") for p in sources(root / part)]
    for what, (pattern, homes, most) in QUESTIONS.items():
        asking = [
            (path, number)
            for path in files
            if not any(path.is_relative_to(root / home) for home in homes)
            for number, _ in lines_matching(pattern, path)
        ]
        for path, number in asking if len(asking) > most else []:
            yield path, number, f"one of {len(asking)} lines on {what}, where {most} are allowed"


def main():
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1]
    homes = implementing_folders(root)
    faults = [*include_faults(root, homes), *cast_faults(root, homes), *question_faults(root)]
    for path, number, fault in faults:
        print(f"{path.relative_to(root)}:{number}: {fault}")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
