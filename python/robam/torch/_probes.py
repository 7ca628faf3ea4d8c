"""Runs a module beside the memory that was read from it, since a certificate must hold of both."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from robam import _core
from robam.torch._memory import FAR_SIDE
from robam.torch._network import Network

_PROBES_OF_A_KIND = 32
# Shares of the largest field that rounding in float32 stays well within: at the end of a pass, and
# after one product.
_ROUNDING_OF_A_PASS = 1e-4
_ROUNDING_OF_A_LAYER = 1e-5


class Way(NamedTuple):
    """One direction of a module."""

    side: str
    run: Callable[[Tensor], Tensor]
    ending: nn.Module | None = None  # A last Tanh or Sign, which the memory leaves out.


def require_same_fields(model: _core.Model, way: Way, like: Tensor) -> None:
    """`like` has the module's type and device."""
    random = np.random.default_rng(0)
    chosen = np.resize(random.permutation(len(model.stored())), _PROBES_OF_A_KIND)
    patterns, partners = (model.pairs.bits(side)[chosen] for side in (way.side, FAR_SIDE[way.side]))
    kinds = _probes(patterns, random)
    probes = np.concatenate(kinds)
    shape = tuple(model.pairs.shape(way.side))
    got = torch.cat([_output(way, torch.tensor(cues).to(like), shape) for cues in kinds])
    fields = torch.tensor(_core.field(model, way.side, probes))

    slack = _ROUNDING_OF_A_PASS * fields.abs().max()
    low, high = fields - slack, fields + slack
    if way.ending is not None:
        low, high = way.ending(low) - _ROUNDING_OF_A_LAYER, way.ending(high) + _ROUNDING_OF_A_LAYER
    same = torch.zeros(len(probes), dtype=torch.bool)
    if got.shape == fields.shape:
        same = ((low <= got) & (got <= high)).all(1)
        # Rounding may move a damaged cue across a jump, but it must not lose a stored pair.
        own = len(patterns)
        same[own:] |= _near_a_jump(model, way.side, probes[own:])
        if not model.pairs.holds_labels(way.side):  # A label need not lead to one pattern.
            recalled = (got[:own] * torch.tensor(partners) > 0).all(1)
            same[:own] &= recalled | torch.tensor(model.stored()[chosen] == 0)
    if not same.all():
        raise ValueError(
            f"from side {way.side.upper()}, the module and the memory read from it differ on "
            f"{int((~same).sum())} of {len(probes)} trial cues, so a certificate would not hold of "
            "the module. Give one that computes only what its layers and weights say, or certify "
            "the weights alone with robam.from_weights"
        )


def _probes(patterns: NDArray[Any], random: np.random.Generator) -> list[NDArray[np.float32]]:
    """The patterns; the same flipped, half unknown and noisy; and strangers."""
    draws = random.random(patterns.shape)
    # Sixteenths add up exactly, so a lookup's nearest pattern is the same in any arithmetic.
    noise = np.rint(16 * random.normal(size=patterns.shape)) / 16
    kinds = [
        patterns,
        np.where(draws < 0.1, -patterns, patterns),
        np.where(draws < 0.5, 0, patterns),
        patterns + noise,
        np.where(draws < 0.5, -1, 1),
    ]
    return [cues.astype(np.float32) for cues in kinds]


def _output(way: Way, cues: Tensor, shape: tuple[int, ...]) -> Tensor:
    """A first Flatten may want rows, pictures, or pictures with a channel."""
    failures = []
    for form in (-1,), shape, (1, *shape):
        try:
            output = way.run(cues.reshape(len(cues), *form))
            return output.reshape(len(cues), -1).cpu().double()
        except (RuntimeError, IndexError, ValueError) as error:
            failures.append(error)
    raise ValueError(
        f"the module cannot be run on a batch of side {way.side.upper()}'s patterns, so it cannot "
        f"be checked: {failures[0]}"
    ) from failures[0]


def _near_a_jump(model: _core.Model, side: str, probes: NDArray[np.float32]) -> Tensor:
    """For each probe, whether rounding decides one of its sign or step units."""
    near = torch.zeros(len(probes), dtype=torch.bool)
    activation = model.attributes.get("activation")
    if activation not in ("sign", "step"):
        return near

    def note(_: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        sizes = inputs[0].abs()
        near.logical_or_((sizes < _ROUNDING_OF_A_LAYER * sizes.max()).any(1))

    twin = Network({name: torch.tensor(x) for name, x in model.tensors().items()}, activation)
    assert twin.activation is not None
    twin.activation.register_forward_pre_hook(note)
    twin(torch.tensor(probes), side)
    return near
