"""What every kind of memory does in PyTorch: one pass, and recall."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn

from robam._options import whole_number
from robam.torch._in_use import refresh_weights
from robam.torch._precision import widened, without_autocast
from robam.torch._units import soft_sign, with_slope_of

FAR_SIDE = {"a": "b", "b": "a"}
_ON_TIE = {"keep": None, "plus": 1.0, "minus": -1.0}


class States(NamedTuple):
    """Where recall ended: -1, +1, or 0 for still unknown."""

    a: Tensor
    b: Tensor


class Memory(nn.Module):
    """The base of `Network` and `Attention`.

    Cues are on the scale of -1..+1, with 0 or NaN for unknown, and are cast to the module's type.
    They end in the axes of one pattern, after any number of batch axes. Flattened pictures give
    flat results. `torch.autocast` has no effect, since its rounding would change what is recalled.
    """

    def __init__(self, shape_a: Sequence[int], shape_b: Sequence[int]) -> None:
        super().__init__()
        self.shapes = {"a": tuple(shape_a), "b": tuple(shape_b)}

    def forward(self, cues: Tensor, side: Literal["a", "b"] = "a") -> Tensor:
        """One pass: the field on the far side for cues on `side`, as `BAM.field` gives it."""
        rows, shapes = self._rows(cues, side)
        refresh_weights(self)
        with without_autocast(rows):
            return self._field(rows, side).reshape(shapes[FAR_SIDE[side]])

    def recall(
        self,
        a: Tensor | None = None,
        b: Tensor | None = None,
        *,
        rounds: int = 100,
        tie: Literal["keep", "plus", "minus"] = "keep",
    ) -> States:
        """Give each side in turn the signs of its field, until they stand still or repeat.

        It is the memory alone, which refuses no cue and repairs no picture. With both cues, both
        orders of updating run and the result nearer the cues is kept. Gradients pass through the
        signs as they do through `Sign`.
        """
        rounds = whole_number(rounds, "rounds", least=1)
        if any(map(self._holds_vectors, "ab")):
            raise ValueError("recall takes signs, which vectors lack. Call the module for one pass")
        if tie not in _ON_TIE:
            raise ValueError(f"tie is {tie!r}, but must be keep, plus or minus")
        given = {
            side: self._rows(cues, side) for side, cues in (("a", a), ("b", b)) if cues is not None
        }
        if not given:
            raise ValueError("there are no cues. Give a, b or both")
        if len({len(rows) for rows, _ in given.values()}) > 1:
            raise ValueError("a and b hold different numbers of cues. Give the same number of each")
        rows, shapes = next(iter(given.values()))
        start = {side: rows.new_zeros(len(rows), math.prod(self.shapes[side])) for side in "ab"}
        for side, (rows, own_shapes) in given.items():
            start[side], shapes[side] = rows, own_shapes[side]

        refresh_weights(self)
        with without_autocast(rows):
            ends = [self._settle(start, first, rounds, _ON_TIE[tie]) for first in given]
            changes = [torch.cat([end[side] - start[side] for side in "ab"], 1) for end in ends]
        moved = [widened(change).abs().sum(1, keepdim=True) for change in changes]
        first, last = ends[0], ends[-1]
        return States(
            *(
                torch.where(moved[0] <= moved[-1], first[side], last[side]).reshape(shapes[side])
                for side in "ab"
            )
        )

    def _field(self, rows: Tensor, side: str) -> Tensor:
        raise NotImplementedError

    def _holds_vectors(self, side: str) -> bool:  # noqa: ARG002
        return False

    def _field_in_recall(self, states: dict[str, Tensor], side: str) -> Tensor:
        return self._field(states[side], side)

    def _settle(
        self, start: dict[str, Tensor], first: str, rounds: int, on_tie: float | None
    ) -> dict[str, Tensor]:
        states, visited = dict(start), list[Tensor]()
        # A row that has ended is left alone, so that its result does not depend on its batch.
        active = torch.ones_like(states[first][:, :1], dtype=torch.bool)
        for half in range(2 * rounds):
            side = FAR_SIDE[first] if half % 2 else first
            field, old = self._field_in_recall(states, side), states[FAR_SIDE[side]]
            new = torch.where(field == 0, old if on_tie is None else on_tie, field.sign())
            new = with_slope_of(new + soft_sign(field), new)
            states[FAR_SIDE[side]] = torch.where(active, new, old)
            if half > 0:
                active = active & (new != old).any(1, keepdim=True)
            if half % 2 and half > 1:
                end = torch.cat([states["a"], states["b"]], 1).sign().to(torch.int8)
                for earlier in visited:
                    active = active & (end != earlier).any(1, keepdim=True)
                visited.append(end)
            if active.is_meta or not active.any():  # A meta tensor has no values to ask about.
                break
        return {side: with_slope_of(state, state.sign()) for side, state in states.items()}

    def _rows(self, cues: Tensor, side: str) -> tuple[Tensor, dict[str, tuple[int, ...]]]:
        """The cues as a matrix, and the shape of a result on each side."""
        if side not in FAR_SIDE:
            raise ValueError(f"side is {side!r}, but must be 'a' or 'b'")
        shapes = self.shapes
        width = math.prod(shapes[side])
        if tuple(cues.shape[-len(shapes[side]) :]) != shapes[side]:
            if tuple(cues.shape[-1:]) != (width,):
                raise ValueError(
                    f"the cues have the shape {tuple(cues.shape)}, but a pattern of side "
                    f"{side.upper()} has the shape {shapes[side]}"
                )
            shapes = {key: (math.prod(shape),) for key, shape in shapes.items()}
        batch = tuple(cues.shape[: -len(shapes[side])])
        rows = cues.reshape(-1, width).to(next(self.parameters()).dtype)
        return (
            rows if self._holds_vectors(side) else torch.where(rows.isnan(), 0, rows),
            {key: batch + shape for key, shape in shapes.items()},
        )
