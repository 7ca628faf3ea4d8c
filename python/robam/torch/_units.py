"""The library's activations. Those that jump have the slopes that its attacks follow."""

import torch
from torch import Tensor, nn


def with_slope_of(smooth: Tensor, exact: Tensor) -> Tensor:
    """The values of `exact`, with the gradient of `smooth`."""
    return exact.detach() + (smooth - smooth.detach())


def soft_sign(fields: Tensor) -> Tensor:
    """x / (w + |x|), where w is a quarter of the mean size of the row, or 1 for a row of zeros."""
    width = fields.detach().abs().mean(-1, keepdim=True) / 4
    return fields / (torch.where(width > 0, width, 1) + fields.abs())


class Sign(nn.Module):
    """-1 or +1, and 0 at zero. Its gradient is that of a smooth curve."""

    def forward(self, fields: Tensor) -> Tensor:
        return with_slope_of(soft_sign(fields), fields.sign())


class Step(nn.Module):
    """1 above zero, else 0. Its gradient is that of `Sign`."""

    def forward(self, fields: Tensor) -> Tensor:
        return with_slope_of(soft_sign(fields), (fields > 0).to(fields.dtype))


ACTIVATIONS: dict[str, type[nn.Module]] = {
    "tanh": nn.Tanh,
    "relu": nn.ReLU,
    "sign": Sign,
    "step": Step,
}
