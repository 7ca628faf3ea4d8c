"""The tensors that a module computes with, which need not be its parameters."""

from collections.abc import Iterator

from torch import Tensor, nn
from torch.nn.utils import parametrize
from torch.nn.utils.prune import BasePruningMethod
from torch.nn.utils.spectral_norm import SpectralNorm
from torch.nn.utils.weight_norm import WeightNorm

# PyTorch's hooks that do nothing but work out a tensor before a pass, from parameters that have its
# name and one of these endings.
WEIGHT_HOOKS = (BasePruningMethod, SpectralNorm, WeightNorm)
_ENDINGS = ("_orig", "_g", "_v")


def refresh_weights(module: nn.Module) -> None:
    """Runs those hooks, as PyTorch does only when the part that has them is called."""
    for part in module.modules():
        for hook in part._forward_pre_hooks.values():
            if isinstance(hook, WEIGHT_HOOKS):
                hook(part, ())


def weights_in_use(module: nn.Module) -> list[Tensor]:
    """Each parameter once, or in its place what pruning or a parametrization makes of it."""
    refresh_weights(module)
    return list({id(tensor): tensor for tensor in _weights_within(module)}.values())


def _weights_within(module: nn.Module) -> Iterator[Tensor]:
    hooked = [
        hook._tensor_name if isinstance(hook, BasePruningMethod) else hook.name
        for hook in module._forward_pre_hooks.values()
        if isinstance(hook, WEIGHT_HOOKS)
    ]
    raw = {name + ending for name in hooked for ending in _ENDINGS}
    names = [name for name, _ in module.named_parameters(recurse=False)] + hooked
    parts = dict(module.named_children())
    if parametrize.is_parametrized(module):
        names += [name for name, _ in parts.pop("parametrizations").named_children()]
    yield from (getattr(module, name) for name in names if name not in raw)
    for part in parts.values():
        yield from _weights_within(part)
