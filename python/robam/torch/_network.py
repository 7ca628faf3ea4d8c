"""Matrix and deep memories."""

import itertools
import math
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from robam.torch._memory import FAR_SIDE, Memory
from robam.torch._units import ACTIVATIONS


class Network(Memory):
    """One matrix, or a chain of them with an activation between and linear ends.

    Parameters
    ----------
    tensors : mapping
        Under the model file's names, which `state_dict` keeps: ``weights.K`` from A to B with rows
        on the A side, and any of ``backward.K``, ``bias.K``, ``backward_bias.K``, ``threshold_a``
        and ``threshold_b``. Without ``backward.K`` one parameter serves both directions.
    activation : {"tanh", "relu", "sign", "step"}, default "tanh"
    shapes : pair of shapes, optional
        Of one pattern on A and on B. By default they are flat.
    """

    threshold_a: nn.Parameter | None
    threshold_b: nn.Parameter | None

    def __init__(
        self,
        tensors: Mapping[str, Tensor],
        activation: str = "tanh",
        shapes: Sequence[Sequence[int]] | None = None,
    ) -> None:
        if activation not in ACTIVATIONS:
            raise ValueError(f"activation is {activation!r}. Give one of {', '.join(ACTIVATIONS)}")
        left = {name: nn.Parameter(values.detach().clone()) for name, values in tensors.items()}
        depth = next(k for k in itertools.count() if f"weights.{k}" not in left)
        if depth == 0:
            raise ValueError("there are no weights. Give at least weights.0")
        widths = left["weights.0"].shape[0], left[f"weights.{depth - 1}"].shape[-1]
        super().__init__(*(shapes or [(width,) for width in widths]))
        if tuple(map(math.prod, self.shapes.values())) != widths:
            raise ValueError(f"the weights join {widths[0]} and {widths[1]} bits, not {shapes}")

        def take(stem: str) -> dict[str, nn.Parameter]:
            return {str(k): left.pop(f"{stem}.{k}") for k in range(depth) if f"{stem}.{k}" in left}

        self.weights = nn.ParameterList(take("weights").values())
        self.backward = nn.ParameterList(take("backward").values())
        self.bias = nn.ParameterDict(take("bias"))
        self.backward_bias = nn.ParameterDict(take("backward_bias"))
        for name in "threshold_a", "threshold_b":
            self.register_parameter(name, left.pop(name, None))
        self.activation = ACTIVATIONS[activation]() if depth > 1 else None
        if left:
            raise ValueError(f"a network of {depth} matrices has no place for {', '.join(left)}")
        if len(self.backward) not in (0, depth):
            raise ValueError("backward must have a matrix for each layer, or none")

    def _tensors(self) -> dict[str, Tensor]:
        """Those that a pass reads, under the model file's names."""
        tensors = {
            f"{stem}.{k}": getattr(getattr(self, stem), str(k), None)
            for stem in ("weights", "backward", "bias", "backward_bias")
            for k in range(len(self.weights))
        } | {f"threshold_{side}": self._threshold(side) for side in "ab"}
        return {name: tensor for name, tensor in tensors.items() if tensor is not None}

    def _field(self, rows: Tensor, side: str) -> Tensor:
        depth = len(self.weights)
        biases = self.bias if side == "a" else self.backward_bias
        for step in range(depth):
            layer = step if side == "a" else depth - 1 - step
            if step > 0 and self.activation is not None:
                rows = self.activation(rows)
            rows = rows @ self._matrix(layer, side)
            # Not `in`, which PyTorch before 2.9 traces as False.
            if (bias := getattr(biases, str(layer), None)) is not None:
                rows = rows + bias
        threshold = self._threshold(FAR_SIDE[side])
        return rows if threshold is None else rows - threshold

    def _field_in_recall(self, states: dict[str, Tensor], side: str) -> Tensor:
        rows = states[side]
        fields = self._field(rows, side)
        if len(self.weights) > 1 or fields.dtype != torch.float64:
            return fields
        # As in the library, rounding must not decide a tie between weights such as 0.1 + 0.2 - 0.3.
        matrix, threshold = self._matrix(0, side).detach(), self._threshold(FAR_SIDE[side])
        reach = rows.detach().abs().amax(1, keepdim=True) * matrix.abs().sum(0)
        if threshold is not None:
            reach = reach + threshold.detach().abs()
        error = 4 * (len(matrix) + 2) * torch.finfo(torch.float64).eps * reach
        error = error * matrix.frac().any()  # Whole weights sum exactly.
        return torch.where(fields.abs() <= error, fields - fields.detach(), fields)

    def _matrix(self, layer: int, side: str) -> Tensor:
        """With its rows on the side that the signal comes from."""
        own = self.backward if side == "b" and len(self.backward) else self.weights
        matrix: Tensor = own[layer]
        return matrix if side == "a" else matrix.T

    def _threshold(self, side: str) -> Tensor | None:
        return self.threshold_a if side == "a" else self.threshold_b
