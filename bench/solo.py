"""Times a feature on one thread, in a new process each time."""

import json
import re
import shutil
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

from contender import CONTENDERS, Failed, OutOfTime, Process
from data import Data
from features import Feature
from tables import Table, duration, figure, megabytes
from workshop import Workshop, flags

FILES = {name: name for name in ("a", "b", "cues", "new_a", "new_b", "weights")}
MOST_RUNS = 3
ENOUGH_SECONDS = 0.3
UNITS = {"random": "bits", "grey": "pixels", "text": "characters"}


@dataclass
class Cost:
    seconds: float = float("inf")
    peak_bytes: int = 0
    file_bytes: int = 0
    trouble: str = ""

    def __str__(self) -> str:
        return self.trouble or f"{duration(self.seconds)}, {megabytes(self.peak_bytes)}"


@dataclass
class Solo:
    shop: Workshop
    rounds: int
    limit_seconds: float
    features: Table = field(default_factory=list)
    scale: Table = field(default_factory=list)
    worked: bool = True

    def grow(self, feature: Feature) -> None:
        data, grows = feature.data, feature.grows
        large = replace(feature, data=replace(data, **{grows: 10 * getattr(data, grows)}))
        row = {"Feature": feature.title, "Small input": _size(feature), "Ten times the": grows}
        for through in "Command", "Python":
            small_cost, large_cost = (self._cost(each, through) for each in (feature, large))
            row[f"{through}, small"], row[f"{through}, large"] = str(small_cost), str(large_cost)
            if not (small_cost.trouble or large_cost.trouble):
                row[f"{through}, large"] += f" ({figure(large_cost.seconds / small_cost.seconds)}x)"
        self.features.append(row)

    def measure(self, feature: Feature) -> None:
        for through in ["Command"] * bool(feature.command) + ["Python"]:
            cost = self._cost(feature, through)
            self.scale.append(
                {
                    "Work": feature.title,
                    "Pairs": f"{feature.data.pairs:,}",
                    "Through": through,
                    "Time and peak memory": str(cost),
                    "Model file": megabytes(cost.file_bytes) if cost.file_bytes else "",
                }
            )

    def _cost(self, feature: Feature, through: str) -> Cost:
        """The least of a few runs."""
        text = feature.command if through == "Command" else feature.statement
        if text is None:
            return Cost(trouble="-")
        folder = self.shop.scratch / "solo"
        out, report, runs = folder / "out", folder / "seconds", []
        try:
            make = self._command if through == "Command" else self._python
            process = Process(
                make(text, feature.data, out, report), self.shop.clock, self.limit_seconds
            )
            spent = 0.0
            while len(runs) < min(MOST_RUNS, self.rounds) and spent < ENOUGH_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                spent += (seconds := process.time(threads=1))
                runs.append(float(report.read_text()) if report.exists() else seconds)
        except OutOfTime as error:
            return Cost(trouble=f"**{error}**")
        except Failed as error:
            print(f"error: this failed: {error}", file=sys.stderr)
            self.worked = False
            return Cost(trouble="**failed**")
        return Cost(min(runs), process.peak_bytes(), out.stat().st_size if out.is_file() else 0)

    def _command(self, text: str, data: Data, out: Path, report: Path) -> list:
        files = self._files(text, data, FILES | {"model": "model"}) | {"out": out}
        words = [self.shop.command]
        for word in text.split():
            words += flags(data) if word == "{options}" else [word.format_map(files)]
        return [*words, "--threads=1"]

    def _python(self, text: str, data: Data, out: Path, report: Path) -> list:
        files = self._files(text, data, FILES | {"bam": "model", "path": "model"}) | {"out": out}
        program = [sys.executable, CONTENDERS / "statement.py", text, report, self.shop.clock]
        return [*program, json.dumps(data.options()), *(f"{k}={v}" for k, v in files.items())]

    def _files(self, text: str, data: Data, known: dict[str, str]) -> dict[str, Path]:
        named = set(re.findall(r"(?<![\w.-])\w+", text))
        return {name: self.shop.file(data, known[name]) for name in known if name in named}


def _size(feature: Feature) -> str:
    data = feature.data
    kind = "script pairs" if data.source == "script" else f"of {data.width} {UNITS[data.source]}"
    has_cues = "cues" in (feature.statement or "") and data.cues > 1
    return f"{data.pairs:,} {kind}" + (f", {data.cues:,} cues" if has_cues else "")
