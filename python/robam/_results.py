"""What a memory answers. Each result draws itself in a notebook."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from robam import _core, _html
from robam._arrays import Path
from robam._options import Progress
from robam._pairs import Pairs


class Table(list[dict[str, Any]]):
    """A list of rows, which ``pandas.DataFrame`` takes as it is."""

    def _repr_html_(self) -> str:
        return _html.table(self[: _html.MOST_ROWS], len(self))


class HalfStep(NamedTuple):
    """One side's update during recall."""

    round: int
    updated: str
    field: NDArray[np.float64]
    state: NDArray[np.float32]
    energy: float | None


def _half_step(step: dict[str, Any]) -> HalfStep:
    values, state = np.array(step["field"], np.float64), np.array(step["state"], np.float32)
    return HalfStep(step["round"], step["updated"], values, state, step["energy"])


@dataclass(frozen=True, eq=False)
class Recall:
    """The results of recall. Each array has one entry for each cue."""

    outcome: NDArray[np.str_]
    """stored, inverted, no-match, ambiguous, spurious, cycle or limit."""
    index: NDArray[np.int64]
    """The pair, where the outcome is stored; otherwise -1."""
    distance: NDArray[np.float64]
    """From the cue to `nearest`: a flipped bit costs 1 and an unknown one a half.

    Grey levels count steps of one level, and text edits, or the places that are wrong or unknown.
    """
    guaranteed: NDArray[np.bool_]
    """Whether the cue lies within the certificate of its answer, whichever pair was meant."""
    doubt: NDArray[np.float64]
    """The share of strangers that look at least as good; NaN for plain recall and for a label."""
    nearest: NDArray[np.int64] = field(repr=False)
    """`index`, or else the pair nearest the cue: by its outlines, for a picture of another size."""
    runner_up: NDArray[np.int64] = field(repr=False)
    """The closest rival of `nearest`; -1 if it has none."""
    gap: NDArray[np.float64] = field(repr=False)
    """How much farther from the cue the runner-up lies."""
    rounds: NDArray[np.int32] = field(repr=False)
    shift: NDArray[np.int32] = field(repr=False)
    """[down, right] for each cue: how far `nearest` was found to have moved."""
    turns: NDArray[np.int32] = field(repr=False)
    """Its quarter turns before that shift, as `numpy.rot90` counts them."""
    scale: NDArray[np.float64] = field(repr=False)
    """For a picture, how many times larger than `nearest` it is."""
    degrees: NDArray[np.float64] = field(repr=False)
    """How far it is turned from `nearest`, anticlockwise, as far as its outlines show."""
    top_index: NDArray[np.int64] = field(repr=False)
    """With `top`, a row of the nearest pairs for each cue; -1 where `within` leaves too few."""
    top_distance: NDArray[np.float64] = field(repr=False)
    """Their distances, or infinity. These two are far quicker to read than `neighbours`."""
    names: list[str] = field(repr=False)
    """The cues' own names, such as those of their files; empty if they have none."""
    _pairs: Pairs = field(repr=False)
    _traced: bool = field(repr=False)
    _records: _core.RecalledBatch | Table = field(repr=False)
    """The library makes each on request."""
    _cues: dict[str, _core.CueSet] = field(repr=False)

    @cached_property
    def bits_a(self) -> NDArray[Any]:
        """Where side A ended: -1, +1, or 0 for still unknown.

        Here and in the cues, a pixel is its level from 0, a character its place in the alphabet
        from 1, and either is NaN if unknown.
        """
        return self._states("a")

    @cached_property
    def bits_b(self) -> NDArray[Any]:
        """Side B likewise."""
        return self._states("b")

    @cached_property
    def cues_a(self) -> NDArray[np.float32] | None:
        """The cues as they were read, on the scale of -1..+1; None for a side without any."""
        return self._cue_values("a")

    @cached_property
    def cues_b(self) -> NDArray[np.float32] | None:
        """Side B likewise."""
        return self._cue_values("b")

    @property
    def a(self) -> NDArray[Any]:
        """Side A in the coding, shape and type of the training data, whatever the outcome.

        A bit that is still unknown is 0 among -1 and +1, and otherwise NaN in an array of floats.
        """
        return self._pairs._decoded("a", self.bits_a)

    @property
    def b(self) -> NDArray[Any]:
        """Side B likewise. A side of labels gives labels, with "?" or NaN for none."""
        return self._pairs._decoded("b", self.bits_b)

    @property
    def label(self) -> list[str | None]:
        """The pair's label, where the outcome is stored; otherwise None."""
        label = self._pairs._pairs.label
        return [None if pair < 0 else label(pair) for pair in self.index.tolist()]

    @cached_property
    def neighbours(self) -> list[Table]:
        """For each cue, the ``index``, ``label`` and ``distance`` of its nearest pairs."""
        if "neighbours" not in self._records[0]:
            raise AttributeError("there are no neighbours. Give recall top or within")
        if isinstance(self._records, Table):
            return [Table(row["neighbours"]) for row in self._records]
        return [Table(self._records.neighbours(cue)) for cue in range(len(self))]

    @cached_property
    def trace(self) -> list[list[HalfStep]]:
        """Each cue's updates; empty unless it was asked for."""
        return [
            list(map(_half_step, row.get("trace", ())))
            for row in (self.rows if self._traced else ())
        ]

    @property
    def start(self) -> list[dict[str, Any]]:
        """Where each trace begins: ``a``, ``b`` and their ``energy``; empty without a trace."""
        return [row["start"] for row in (self.rows if self._traced else ())]

    @property
    def rows(self) -> Table:
        """One row for each cue: the ``results`` of ``robam recall --json``."""
        return Table(self._records[cue] for cue in range(len(self)))

    def save(self, path: Path) -> None:
        """Write the far side, as ``robam recall -o`` does. The name picks the format."""
        side, bits = ("b", self.bits_b) if "a" in self._cues else ("a", self.bits_a)
        self._pairs._pairs.write(side, path, bits.reshape(len(self), -1), self.names)

    def __len__(self) -> int:
        return len(self.outcome)

    def __getstate__(self) -> dict[str, Any]:
        arrays = {name: getattr(self, name) for name in ("bits_a", "bits_b", "cues_a", "cues_b")}
        return vars(self) | arrays | {"_records": self.rows, "_cues": dict.fromkeys(self._cues)}

    def _states(self, side: str) -> NDArray[Any]:
        assert not isinstance(self._records, Table)  # A pickle has the arrays.
        return self._pairs._shaped(side, self._records.states(side))

    def _cue_values(self, side: str) -> NDArray[np.float32] | None:
        if side not in self._cues:
            return None
        return self._pairs._shaped(side, self._pairs._pairs.cue_values(side, self._cues[side]))

    def _repr_html_(self) -> str:
        drawn = {"cue A": self.cues_a, "cue B": self.cues_b, "A": self.bits_a, "B": self.bits_b}
        if self._pairs._pairs.holds_labels("b"):
            del drawn["cue B"], drawn["B"]
        rows = (
            {
                name: self._pairs._drawn(name[-1].lower(), side[cue])
                for name, side in drawn.items()
                if side is not None
            }
            | {key: value for key, value in self._records[cue].items() if key not in ("a", "b")}
            for cue in range(min(len(self), _html.MOST_PICTURES))
        )
        traced = range(min(len(self), 3) if self._traced else 0)
        return _html.table(rows, len(self)) + "".join(map(self._trace_html, traced))

    def _trace_html(self, cue: int) -> str:
        """A column for the start, and for each half-step."""
        record, pairs = self._records[cue], self._pairs
        steps = {"start": record["start"]} | {
            f"round {step['round']}, {step['updated'].upper()}": step
            | {step["updated"]: step["state"]}
            for step in record["trace"]
        }
        rows = [
            {"": side.upper()}
            | {
                name: pairs._drawn(side, pairs._shaped(side, np.array([step[side]]))[0])
                for name, step in steps.items()
                if side in step
            }
            for side in "ab"
        ]
        energies = {"": "energy"} | {name: step["energy"] for name, step in steps.items()}
        ordered = [dict.fromkeys(energies) | row for row in (*rows, energies)]
        return _html.table(ordered, len(ordered), f"cue {cue}")


_OUTCOMES = np.array(_core.outcomes())


def recall_result(
    model: _core.Model,
    cues: dict[str, _core.CueSet],
    names: list[str],
    settings: dict[str, Any],
    progress: Progress | None,
) -> Recall:
    """Recalls from each side's cues."""
    batch = _core.recall(model, cues.get("a"), cues.get("b"), settings, names, progress)
    pairs, columns = Pairs(model.pairs), batch.columns(int(float(settings.get("top", 0))))
    columns["outcome"] = _OUTCOMES[columns["outcome"]]
    columns["guaranteed"] = columns["guaranteed"].astype(bool)
    columns["_traced"] = settings.get("trace") == "true"
    return Recall(**columns, names=names, _pairs=pairs, _records=batch, _cues=cues)


@dataclass(frozen=True, eq=False)
class Guarantee:
    """What one pass from one side is proved to repair. Each array has one entry for each pair."""

    flips: NDArray[np.int32]
    """Any cue with at most so many flipped bits gives the partner; -1 if the pair is not stored."""
    radius: NDArray[np.float64]
    """The same in the side's `unit`. For vectors it is not whole, and `flips` is 0."""
    eps: NDArray[np.float64] | None
    """So does any cue whose values each moved by less than this, on the scale of -1..+1."""
    lookup_flips: NDArray[np.int32]
    """`flips` for nearest-neighbour lookup."""
    ceiling: float
    """The least of those. No memory guarantees more for every pair."""
    closest_pairs: list[int]
    """The two pairs that set the ceiling."""
    closest_distance: float | None
    unit: str
    """What all these count: flip, step (of one grey level), character, degree or data unit."""
    lookup_radius: NDArray[np.float64] | None = None
    """For vectors, in place of `lookup_flips`."""
    broken_at_flips: NDArray[np.int32] | None = None
    """The fewest flips with which an attack made recall fail; -1 if none did."""
    broken_at_eps: NDArray[np.float64] | None = None


@dataclass(frozen=True, eq=False)
class Certificate:
    """How much damage a memory is proved to repair."""

    guaranteed_flips: int
    """What every pair survives from either side, labels apart; -1 if some pair is not stored."""
    guaranteed_radius: float = field(repr=False)
    """The same, where it need not be whole."""
    exact: bool
    """Whether one more flip can fail. Otherwise the flips are lower bounds."""
    well_radius: int | None
    """Shen and Cruz's F, for one tied matrix without labels."""
    from_a: Guarantee = field(repr=False)
    from_b: Guarantee | None = field(repr=False)
    """None where side B holds labels, which are given whole."""
    labels: list[str] = field(repr=False)
    shifts: int = field(repr=False)
    """The flips are repaired after any shift of up to so many pixels."""
    turns: bool = field(repr=False)
    """And after any quarter turn."""
    tolerance: float | None = field(repr=False)
    """The flips hold with every weight off by up to this share of its size."""
    stuck_cells: int | None = field(repr=False)
    chip_flips: NDArray[np.int32] | None = field(repr=False)
    """With `variation`, each chip's `guaranteed_flips`."""
    chips_exact: bool | None = field(repr=False)
    """Otherwise some of those are lower bounds."""
    yield_: Table | None = field(repr=False)
    """For each number of ``flips``: the ``chips`` that repair so many, their share as ``yield``,
    and its ``lower_bound`` at 95% confidence."""
    duplicates: list[list[int]] = field(repr=False)
    """Each set of pairs that are the same."""

    @property
    def _sides(self) -> dict[str, Guarantee]:
        return {"a": self.from_a} | ({} if self.from_b is None else {"b": self.from_b})

    @property
    def stored(self) -> NDArray[np.bool_]:
        """For each pair, whether one pass gives every bit's strict sign in both directions."""
        return self.from_a.flips >= 0

    @property
    def rows(self) -> Table:
        """One row for each pair and side."""
        pairs = range(len(self.labels))
        return Table(self._row(pair, side) for pair in pairs for side in self._sides)

    def _row(self, pair: int, side: str) -> dict[str, Any]:
        return {"index": pair, "label": self.labels[pair], "from": side} | {
            name: values[pair].item()
            for name, values in vars(self._sides[side]).items()
            if isinstance(values, np.ndarray)
        }

    def _repr_html_(self) -> str:
        sides = self._sides
        weakest = np.argsort(
            np.min([side.radius for side in sides.values()], axis=0), kind="stable"
        )
        rows = [self._row(int(pair), side) for pair in weakest[:10] for side in sides]
        for row in rows:
            if "eps" in row:  # A guarantee is rounded down.
                row["eps"] = f"{np.floor(row['eps'] * 1e3) / 1e3:.3f}"
        units = " or ".join(dict.fromkeys(f"{side.unit}s" for side in sides.values()))
        units = units.replace("flips", "flipped bits")
        promise = (
            f"Any {self.guaranteed_radius:.9g} {units} are repaired"
            f" ({'exact' if self.exact else 'a lower bound'})"
            if self.guaranteed_flips >= 0
            else "There is no guarantee for the whole set"
        )
        caption = (
            f"{self.stored.sum()} of {len(self.labels)} pairs are stored. {promise}; the ceiling is"
            f" {min(side.ceiling for side in sides.values())}. Weakest first:"
        )
        table = _html.table(rows, len(sides) * len(self.labels), caption)
        return table + (self.yield_._repr_html_() if self.yield_ else "")


def _guarantee(record: dict[str, Any], side: str) -> Guarantee | None:
    if side not in record:
        return None
    found: dict[str, Any] = {"eps": None} | record[side]
    for entry in sorted(record["weakest"], key=lambda entry: entry["index"]):  # All, or none.
        for key in ("broken_at_flips", "broken_at_eps"):
            found.setdefault(key, []).append(entry[side][key])
    for key, values in found.items():
        if values is not None and key.endswith(("flips", "eps", "radius")):
            found[key] = np.array(values, np.int32 if key.endswith("flips") else np.float64)
    return Guarantee(**found)


def certificate_result(record: dict[str, Any]) -> Certificate:
    """`record` is that of ``robam certify --json``."""
    found: dict[str, Any] = {entry.name: record.get(entry.name) for entry in fields(Certificate)}
    found |= {side: _guarantee(record, side) for side in ("from_a", "from_b")}
    found["labels"] = record["labels"] or list(map(str, range(record["pairs"])))
    if "yield" in record:
        found["chip_flips"] = np.array(record["chip_flips"], np.int32)
        found["yield_"] = Table(record["yield"])
    return Certificate(**found)


class Witness(NamedTuple):
    """A stored pattern with one flip more than is certified, which one pass gets wrong."""

    cue: NDArray[Any]
    """As -1 and +1, in the side's shape. With shifts or turns, the pattern has first been moved.

    Grey levels and text are in the terms of the training data. A vector has no flips: it lies just
    past half way to its nearest rival.
    """
    flipped: list[int]
    wrong_bits: list[int]
    """On the far side: a wrong sign, or a field of zero."""


class ChipWitness(NamedTuple):
    """A `Witness`, and weights within the tolerance on which one pass gets it wrong."""

    cue: NDArray[np.float32]
    flipped: list[int]
    wrong_bits: list[int]
    unit: int
    """The one unit whose weights are off: a bit on the far side, or a hidden unit."""
    weights: NDArray[np.float64]
    """Those weights, one for each bit of the cue."""


def chip_witness_result(
    record: dict[str, Any] | None, shape: Sequence[int]
) -> Witness | ChipWitness | None:
    if record is None:
        return None
    cue = np.array([1 if bit == "1" else -1 for bit in record["cue"]], np.float32).reshape(shape)
    witness = Witness(cue, record["flipped"], record["wrong_bits"])
    if "unit" not in record:
        return witness
    return ChipWitness(*witness, record["unit"], np.array(record["weights"], np.float64))


class Objective(NamedTuple):
    """Shen and Cruz's objective f, exactly. The lists start at distance 1."""

    value: int
    violations: list[int]
    penalties: list[int]


def objective_result(value: str, violations: list[str], penalties: list[str]) -> Objective:
    def whole(text: str) -> int:
        return int(Decimal(text))  # int() alone refuses text of more than 4300 digits.

    return Objective(whole(value), list(map(whole, violations)), list(map(whole, penalties)))
