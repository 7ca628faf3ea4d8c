"""Lookup, which is attention over the stored pairs."""

import math

import torch
from torch import Tensor, nn

from robam.torch._memory import FAR_SIDE, Memory
from robam.torch._precision import widened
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
        Whether side B holds partners, such as labels, that several patterns share. Recall then goes
        from a partner to that one of its patterns which is nearest side A's state.
    distances : pair, optional
        For each side that holds vectors, ``"cosine"`` or ``"euclidean"``. The cosine, or minus half
        the squared distance, then takes the place of ``cue a^T``, over the values that are not NaN.
    learn_beta : bool, default False
        Make the logarithm of `beta` a parameter.
    """

    def __init__(
        self,
        a: Tensor,
        b: Tensor,
        beta: float = math.inf,
        *,
        shared_labels: bool = False,
        distances: tuple[str | None, str | None] = (None, None),
        learn_beta: bool = False,
    ) -> None:
        if min(a.ndim, b.ndim) < 2 or len(a) != len(b) or len(a) == 0:
            raise ValueError(
                f"a is {tuple(a.shape)} and b is {tuple(b.shape)} in shape. Give one pair a row"
            )
        if not beta > 0:
            raise ValueError(f"beta is {beta}, but must be above 0")
        if learn_beta and beta == math.inf:
            raise ValueError("lookup has no beta to learn. Give one to start from")
        if not set(distances) <= {None, "cosine", "euclidean"}:
            raise ValueError(f"distances is {distances}, but each is cosine, euclidean or None")
        super().__init__(a.shape[1:], b.shape[1:])
        dtype = a.dtype if a.is_floating_point() else torch.get_default_dtype()
        self.a, self.b = (nn.Parameter(side.detach().to(dtype, copy=True)) for side in (a, b))
        self.log_beta = nn.Parameter(self.a.new_tensor(math.log(beta))) if learn_beta else None
        self._beta, self.shared_labels = float(beta), shared_labels
        self.distances = dict(zip("ab", distances, strict=True))

    @property
    def beta(self) -> float:
        """As it is now, if it is being learned."""
        return self._beta if self.log_beta is None else math.exp(self.log_beta.item())

    @beta.setter
    def beta(self, value: float) -> None:
        self._beta = float(value)
        if self.log_beta is not None:
            self.log_beta.data.fill_(math.log(value))

    # Not a buffer, which `to` would round, and which a compiled pass could not branch on.
    def get_extra_state(self) -> Tensor:
        return torch.tensor(self._beta, dtype=torch.float64, device="cpu")

    def set_extra_state(self, state: Tensor) -> None:
        self._beta = float(state)

    def extra_repr(self) -> str:
        return f"pairs={len(self.a)}, a={self.shapes['a']}, b={self.shapes['b']}, beta={self.beta}"

    def _field(self, rows: Tensor, side: str) -> Tensor:
        return self._attend(widened(rows), side).to(rows.dtype)

    def _attend(self, rows: Tensor, side: str) -> Tensor:
        values = self._patterns(FAR_SIDE[side])
        overlaps = self._overlaps(rows, side)
        gaps = overlaps.detach().amax(1, keepdim=True) - overlaps
        if self._beta < math.inf:
            beta = self._beta if self.log_beta is None else widened(self.log_beta).exp()
            return torch.softmax(-beta * gaps, 1) @ values

        best, signs = values.detach()[gaps.argmin(1)], values.detach().sign()
        nearest = self._nearest(overlaps, side)
        exact = torch.where(_agreed(nearest, signs), best, 0)
        if not torch.is_grad_enabled():
            return exact
        rival = (best.sign() @ signs.T < best.count_nonzero(1)[:, None]) & ~nearest
        lead = torch.where(rival, gaps.detach(), math.inf).amin(1, keepdim=True)
        return with_slope_of(torch.softmax(-gaps / lead, 1) @ values, exact)

    def _overlaps(self, rows: Tensor, side: str) -> Tensor:
        keys = self._patterns(side)
        if self.distances[side] is None:
            return rows @ keys.T
        known, rows = (~rows.isnan()).to(rows.dtype), rows.nan_to_num()
        products, squares = rows @ keys.T, known @ keys.square().T
        tiny = torch.finfo(rows.dtype).tiny
        if self.distances[side] == "euclidean":
            return (products - squares / 2) / known.mean(1, keepdim=True).clamp(min=tiny)
        return products * (squares * rows.square().sum(1, keepdim=True)).clamp(min=tiny).rsqrt()

    def _holds_vectors(self, side: str) -> bool:
        return self.distances[side] is not None

    def _field_in_recall(self, states: dict[str, Tensor], side: str) -> Tensor:
        fields = self._field(states[side], side)
        if side == "a" or not self.shared_labels:
            return fields
        a, b = (self._patterns(each).detach() for each in "ab")
        at_a, at_b = (widened(states[each].detach()) for each in "ab")
        members = self._nearest(at_b @ b.T, "b")
        one_label = _agreed(members, b.sign()).all(1, keepdim=True)
        nearest = a[torch.where(members, at_a @ a.T, -math.inf).argmax(1)].to(fields.dtype)
        return torch.where(one_label, with_slope_of(fields, nearest), fields)

    def _patterns(self, side: str) -> Tensor:
        return widened((self.a if side == "a" else self.b).flatten(1))

    def _nearest(self, overlaps: Tensor, side: str) -> Tensor:
        """For each cue, which patterns of `side` have its largest overlap."""
        largest, first = overlaps.detach().max(1, keepdim=True)
        if side == "a" or not self.shared_labels:
            return overlaps == largest
        # BLAS rounds a product according to its place, so the copies of a code need not tie.
        codes = self._patterns("b").detach().sign()
        return (overlaps == largest) | (codes[first[:, 0]] @ codes.T == codes.shape[1])


def _agreed(chosen: Tensor, signs: Tensor) -> Tensor:
    """For each row of `chosen`, the bits on which the patterns that it marks have one sign."""
    return (chosen.to(signs.dtype) @ signs).abs() == chosen.sum(1, keepdim=True)
