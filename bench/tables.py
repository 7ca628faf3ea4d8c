"""Figures as text, and tables in Markdown."""

import numpy as np

Table = list[dict[str, str]]


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= size:
            return f"{figure(seconds / size)} {unit}"
    return f"{figure(seconds * 1e6)} µs"


def timing(samples: list[float]) -> str:
    """The median, and half the distance between the quartiles."""
    low, median, high = np.percentile(samples, [25, 50, 75])
    return f"{duration(median)} ±{50 * (high - low) / median:.0f}%"


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB"


def show(title: str, table: Table) -> None:
    if not table:
        return
    print(f"\n### {title}\n")
    for cells in [table[0].keys(), ["---"] * len(table[0]), *(row.values() for row in table)]:
        print("|", " | ".join(cells), "|", flush=True)
