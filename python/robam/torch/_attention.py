"""Lookup, which is attention over the stored pairs."""

import math

import torch
from torch import Tensor, nn

from robam.torch._memory import Memory
from robam.torch._units import with_slope_of


class Attention(Memory):
    """The field from A is ``softmax(beta * cue a^T) b``, and from B the two change places.

    Parameters
    ----------
    a, b : Tensor
        One pattern a row, of any shape. They become the parameters.
    beta : float, default infinity
        Infinity is nearest-neighbour lookup. Where patterns are equally near, the field is zero on
        the bits that their partners disagree about. Its gradient is that of a softmax in which the
        best pair leads its best rival by 1, as in the library's attacks.
    shared_labels : bool, default False
        Whether side B holds labels that several patterns share. Recall then goes from a label to
        the pattern of that label that is nearest side A's state.
    """

    def __init__(
        self, a: Tensor, b: Tensor, beta: float = math.inf, *, shared_labels: bool = False
    ) -> None:
        if min(a.ndim, b.ndim) < 2 or len(a) != len(b) or len(a) == 0:
            raise ValueError(
                f"a is {tuple(a.shape)} and b is {tuple(b.shape)} in shape. Give one pair a row"
            )
        if not beta > 0:
            raise ValueError(f"beta is {beta}, but must be above 0")
        super().__init__(a.shape[1:], b.shape[1:])
        dtype = a.dtype if a.is_floating_point() else torch.get_default_dtype()
        self.a, self.b = (nn.Parameter(side.detach().to(dtype, copy=True)) for side in (a, b))
        self.beta, self.shared_labels = float(beta), shared_labels

    # Not a buffer, which `to` would round, and which a compiled pass could not branch on.
    def get_extra_state(self) -> Tensor:
        return torch.tensor(self.beta, dtype=torch.float64, device="cpu")

    def set_extra_state(self, state: Tensor) -> None:
        self.beta = float(state)

    def extra_repr(self) -> str:
        return f"pairs={len(self.a)}, a={self.shapes['a']}, b={self.shapes['b']}, beta={self.beta}"

    def _field(self, rows: Tensor, side: str) -> Tensor:
        keys, values = self.a.flatten(1), self.b.flatten(1)
        if side == "b":
            keys, values = values, keys
        overlaps = rows @ keys.T
        gaps = overlaps.detach().amax(1, keepdim=True) - overlaps
        if self.beta < math.inf:
            return torch.softmax(-self.beta * gaps, 1) @ values

        best = values.detach()[gaps.argmin(1)]
        # Counts, which a narrow type would round, are kept in single precision.
        signs, nearest = values.detach().sign().float(), (gaps == 0).float()
        agreed = (nearest @ signs).abs() == nearest.sum(1, keepdim=True)
        exact = torch.where(agreed, best, 0)
        if not torch.is_grad_enabled():
            return exact
        rival = (best.sign().float() @ signs.T < best.count_nonzero(1)[:, None]) & (gaps > 0)
        lead = torch.where(rival, gaps.detach(), math.inf).amin(1, keepdim=True)
        return with_slope_of(torch.softmax(-gaps / lead, 1) @ values, exact)

    def _field_in_recall(self, states: dict[str, Tensor], side: str) -> Tensor:
        fields = self._field(states[side], side)
        if side == "a" or not self.shared_labels:
            return fields
        a, b = self.a.detach().flatten(1), self.b.detach().flatten(1)
        overlaps = states["b"].detach() @ b.T
        members = overlaps == overlaps.amax(1, keepdim=True)
        one_label = (members.float() @ b.sign().float()).abs() == members.sum(1, keepdim=True)
        nearest = torch.where(members, states["a"].detach() @ a.T, -math.inf).argmax(1)
        return torch.where(
            one_label.all(1, keepdim=True), with_slope_of(fields, a[nearest]), fields
        )
