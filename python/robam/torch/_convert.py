"""Between the library's memories and modules."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from robam import _core
from robam._arrays import as_array
from robam._bam import BAM
from robam._pairs import Pairs
from robam._weights import import_weights
from robam.torch._attention import Attention
from robam.torch._memory import Memory
from robam.torch._network import Network
from robam.torch._units import ACTIVATIONS

# In evaluation these pass each value on as it is.
_PASSIVE = (nn.Identity, nn.Dropout, nn.Flatten, nn.Unflatten)


def module_of(model: _core.Model, beta: float | None) -> Memory:
    pairs, attributes = Pairs(model.pairs), model.attributes
    if others := sorted(attributes.keys() - {"activation", "beta"}):
        raise ValueError(
            f"this memory was trained with {' and '.join(others)}, which a module does not have. "
            "Train it without"
        )
    if model.kind == "exponential":
        shared = model.pairs.holds_labels("b") and len(set(pairs.labels)) < len(pairs)
        a, b = (torch.tensor(side, dtype=torch.float32) for side in (pairs.a, pairs.b))
        beta = float(attributes.get("beta", math.inf)) if beta is None else beta
        return Attention(a, b, beta, shared_labels=shared)
    if beta is not None:
        raise ValueError(f"beta is for an exponential memory, not a {model.kind} one. Leave it out")
    arrays = model.tensors()
    single = model.kind == "deep" or _sums_exactly_in_single(list(arrays.values()))
    dtype = torch.float32 if single else torch.float64
    return Network(
        {name: torch.tensor(values, dtype=dtype) for name, values in arrays.items()},
        attributes.get("activation", "tanh"),
        (pairs.a.shape[1:], pairs.b.shape[1:]),
    )


def _sums_exactly_in_single(arrays: list[NDArray[Any]]) -> bool:
    """Whether float32 holds every field of a cue of -1, 0 and +1, so that a tie stays a tie."""
    reach = sum(
        np.abs(values).max() * (max(values.shape) if values.ndim > 1 else 1) for values in arrays
    )
    return bool(reach <= 2**24) and all(np.array_equal(x, np.rint(x)) for x in arrays)


def model_of(module: nn.Module, backward: nn.Module | None, pairs: Pairs) -> _core.Model:
    module = _uncompiled(module)
    if isinstance(module, Memory) and backward is not None:
        raise ValueError("the module has a way back of its own. Leave out backward")
    if _runs_as(module, Attention):
        assert isinstance(module, Attention)
        return _lookup_of(module, pairs)
    if _runs_as(module, Network):
        assert isinstance(module, Network)
        tensors = dict[str, Tensor](module.named_parameters(remove_duplicate=False))
        activations = {_activation_of(module.activation)} if module.activation else set()
    else:
        tensors, activations = _tensors_of(module, "a")
        if backward is not None:
            more_tensors, more_activations = _tensors_of(backward, "b")
            tensors, activations = tensors | more_tensors, activations | more_activations
    if len(activations) > 1:
        raise ValueError(
            f"the network has {' and '.join(sorted(activations))} units, but a memory has one kind"
        )
    activation = activations.pop() if activations else None
    options = {"layout": "a-rows", "matrices": "layers", "activation": activation}
    return import_weights(tensors, pairs, options)


def _lookup_of(module: Attention, pairs: Pairs) -> _core.Model:
    for side, patterns in ("a", module.a), ("b", module.b):
        if not np.array_equal(as_array(patterns.flatten(1), side), pairs._pairs.bits(side)):
            raise ValueError(
                f"module.{side} is not side {side.upper()} of the pairs, in their order. The "
                "library's attention holds only the pairs themselves, and no trained keys"
            )
    return BAM(beta=module.beta if module.beta < math.inf else None).fit(pairs)._fitted


def _tensors_of(network: nn.Module, side: str) -> tuple[dict[str, Tensor], set[str]]:
    """Those of a chain that starts on `side`, under the model file's names; and its activations."""
    layers = list(_layers_of(network))
    linears = [layer for layer in layers[::2] if isinstance(layer, nn.Linear)]
    if not layers or linears != layers[::2] or any(_runs_as(x, nn.Linear) for x in layers[1::2]):
        names = ", ".join(type(layer).__name__ for layer in layers)
        raise ValueError(f"the layers are [{names}], but Linear and an activation must take turns")
    activations = list(map(_activation_of, layers[1::2]))
    if len(activations) == len(linears) and activations.pop() not in ("tanh", "sign"):
        raise ValueError(
            f"the network ends in {type(layers[-1]).__name__}, which loses the signs that recall "
            "takes. Give it without that layer"
        )
    matrix, bias = ("weights", "bias") if side == "a" else ("backward", "backward_bias")
    tensors: dict[str, Tensor] = {}
    for k, linear in enumerate(linears if side == "a" else linears[::-1]):
        tensors[f"{matrix}.{k}"] = linear.weight.T if side == "a" else linear.weight
        if linear.bias is not None:
            tensors[f"{bias}.{k}"] = linear.bias
    return tensors, set(activations)


def _layers_of(module: nn.Module) -> Iterator[nn.Module]:
    module = _uncompiled(module)
    if _runs_as(module, nn.Sequential):
        assert isinstance(module, nn.Sequential)
        for layer in module:
            yield from _layers_of(layer)
    elif _runs_as(module, nn.Linear) or any(_runs_as(module, x) for x in ACTIVATIONS.values()):
        yield module
    elif not any(_runs_as(module, kind) for kind in _PASSIVE):
        raise ValueError(
            f"a memory has no place for {type(module).__name__}. Give a module of to_torch, or a "
            "Sequential of Linear layers with Tanh, ReLU, Sign or Step between them, and any way "
            "from B as backward"
        )


def _activation_of(layer: nn.Module) -> str:
    for name, kind in ACTIVATIONS.items():
        if _runs_as(layer, kind):
            return name
    raise ValueError(f"a memory has no {type(layer).__name__} units. Use Tanh, ReLU, Sign or Step")


def _runs_as(module: nn.Module, kind: type[nn.Module]) -> bool:
    """A certificate must be of what the module computes, which a subclass or hook may change."""
    if not isinstance(module, kind):
        return False
    if module._forward_hooks or module._forward_pre_hooks:
        raise ValueError(f"{type(module).__name__} has hooks, which may change it. Remove them")
    return all(
        getattr(getattr(module, name), "__func__", None) is getattr(kind, name)
        for name in ("forward", "_field")
        if hasattr(kind, name)
    )


def _uncompiled(module: nn.Module) -> nn.Module:
    return getattr(module, "_orig_mod", module)
