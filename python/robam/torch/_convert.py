"""Between the library's memories and modules."""

import inspect
import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeGuard, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.modules import module as every_module

from robam import _core
from robam._arrays import as_array
from robam._bam import BAM
from robam._pairs import Pairs, read_pairs
from robam._weights import import_weights
from robam.torch._attention import Attention
from robam.torch._in_use import WEIGHT_HOOKS, refresh_weights
from robam.torch._memory import Memory
from robam.torch._network import Network
from robam.torch._precision import without_autocast
from robam.torch._probes import Way, require_same_fields
from robam.torch._units import ACTIVATIONS

Kind = TypeVar("Kind", bound=nn.Module)

# In evaluation these pass each value on as it is.
_PASSIVE = (nn.Identity, nn.Dropout, nn.Flatten, nn.Unflatten)


def module_of(model: _core.Model, beta: float | None, learn: bool) -> Memory:
    pairs, attributes = Pairs(model.pairs), model.attributes
    if others := sorted(attributes.keys() - {"activation", "beta"}):
        raise ValueError(
            f"this memory was trained with {' and '.join(others)}, which a module does not have. "
            "Train it without"
        )
    if model.kind == "exponential":
        model.pairs.require_spelled()
        a, b = (torch.tensor(side, dtype=torch.float32) for side in (pairs.a, pairs.b))
        beta = float(attributes.get("beta", math.inf)) if beta is None else beta
        # Among -1 and +1 the Euclidean distance ranks as the overlap does. Unlike the overlap, the
        # library can take it back once the keys have moved.
        free = {side: learn and not model.pairs.holds_labels(side) for side in "ab"}
        on_a, on_b = (
            _distance_of(pairs, side) or ("euclidean" if free[side] else None) for side in "ab"
        )
        module = Attention(
            a,
            b,
            beta,
            shared_labels=model.pairs.many_to_one(),
            distances=(on_a, on_b),
            learn_beta=learn,
        )
        module.b.requires_grad_(free["b"] or not learn)
        return module
    if beta is not None or learn:
        name = "learn" if learn else "beta"
        raise ValueError(
            f"{name} is for an exponential memory, not a {model.kind} one. Leave it out"
        )
    arrays = model.tensors()
    single = model.kind == "deep" or _sums_exactly_in_single(list(arrays.values()))
    dtype = torch.float32 if single else torch.float64
    return Network(
        {name: torch.tensor(values, dtype=dtype) for name, values in arrays.items()},
        attributes.get("activation", "tanh"),
        (pairs.a.shape[1:], pairs.b.shape[1:]),
    )


def _distance_of(pairs: Pairs, side: str) -> str | None:
    return pairs._pairs.distance(side) if pairs._is_real(side) else None


def needs_bits(module: nn.Module) -> bool:
    return not isinstance(_uncompiled(module), Attention)


def _sums_exactly_in_single(arrays: list[NDArray[Any]]) -> bool:
    """Whether float32 holds every field of a cue of -1, 0 and +1, so that a tie stays a tie."""
    reach = sum(
        np.abs(values).max() * (max(values.shape) if values.ndim > 1 else 1) for values in arrays
    )
    return bool(reach <= 2**24) and all(np.array_equal(x, np.rint(x)) for x in arrays)


def model_of(module: nn.Module, backward: nn.Module | None, pairs: Pairs) -> _core.Model:
    """Probes cannot show that two functions agree everywhere, so only known layers are read."""
    given = {"a": module} if backward is None else {"a": module, "b": backward}
    for part in given.values():
        if not isinstance(part, nn.Module):
            raise ValueError(
                f"{type(part).__name__} is not a module. For a state_dict, use robam.from_weights"
            )
    whole = nn.ModuleDict(given)
    like = _checked_parameter(whole)
    with _evaluating(whole), without_autocast(like):
        refresh_weights(whole)
        memory = _uncompiled(module)
        if isinstance(memory, Memory) and backward is not None:
            raise ValueError("the module has a way back of its own. Leave out backward")
        ways = [Way(side, partial(module, side=side)) for side in "ab"]
        if _runs_as(memory, Attention):
            model = _lookup_of(memory, pairs)
            if any(memory.distances.values()):  # Probes are of bits, and it has no unknown layer.
                return model
        elif _runs_as(memory, Network):
            units = {_activation_of(memory.activation)} if memory.activation else set()
            model = _network_of(memory._tensors(), units, pairs)
        else:
            tensors, units, ways = dict[str, Tensor](), set(), []
            for side, network in given.items():
                more_tensors, more_units, ending = _read_chain(network, side)
                tensors, units = tensors | more_tensors, units | more_units
                ways.append(Way(side, network, ending))
            model = _network_of(tensors, units, pairs)
        for way in ways:
            require_same_fields(model, way, like)
    return model


def _checked_parameter(module: nn.Module) -> Tensor:
    """One that shows the module's type and device, unless its arithmetic is in doubt."""
    hooks = [
        *every_module._global_forward_pre_hooks.values(),
        *every_module._global_forward_hooks.values(),
    ]
    for part in module.modules():
        hooks += [*part._forward_pre_hooks.values(), *part._forward_hooks.values()]
    if not all(isinstance(hook, WEIGHT_HOOKS) for hook in hooks):
        raise ValueError("the module has forward hooks, which may change it. Remove them")
    for parameter in module.parameters():
        if parameter.is_meta:
            raise ValueError("the module is on the meta device, so it has no weights. Load them")
        if parameter.is_floating_point() and parameter.element_size() < 4:
            raise ValueError(
                f"the module is in {parameter.dtype}, whose rounding no certificate allows for. "
                "Give module.float(), and run it so"
            )
    return next(module.parameters(), torch.empty(0))


@contextmanager
def _evaluating(module: nn.Module) -> Iterator[None]:
    training = {part: part.training for part in module.modules()}
    try:
        module.eval()
        with torch.no_grad():
            yield
    finally:
        for part, was_training in training.items():
            part.training = was_training


def _network_of(tensors: dict[str, Tensor], activations: set[str], pairs: Pairs) -> _core.Model:
    if len(activations) > 1:
        raise ValueError(
            f"the network has {' and '.join(sorted(activations))} units, but a memory has one kind"
        )
    activation = activations.pop() if activations else None
    options = {"layout": "a-rows", "matrices": "layers", "activation": activation}
    return import_weights(tensors, pairs, options)


def _lookup_of(module: Attention, pairs: Pairs) -> _core.Model:
    for side, patterns in ("a", module.a), ("b", module.b):
        keys, own = as_array(patterns, side), pairs._patterns(side)
        distance = module.distances[side]
        same = np.array_equal(keys.reshape(len(keys), -1), own.reshape(len(own), -1))
        alike = {_distance_of(pairs, side)} if pairs._is_real(side) else {None, "euclidean"}
        if same and distance in alike:
            continue
        if distance is None or len(keys) != len(own):
            raise ValueError(
                f"module.{side} is not side {side.upper()} of the pairs, in their order. To take "
                "back trained keys, make the module with to_torch(learn=True)"
            )
        vectors = read_pairs(keys, coding="vector", distance=distance)
        pairs = Pairs(pairs._pairs.with_side(side, vectors._pairs))
    return BAM(beta=module.beta if module.beta < math.inf else None).fit(pairs)._fitted


def _read_chain(
    network: nn.Module, side: str
) -> tuple[dict[str, Tensor], set[str], nn.Module | None]:
    """Its tensors under the model file's names, its hidden activations, and any last one."""
    layers = list(_layers_of(network))
    linears = [layer for layer in layers[::2] if isinstance(layer, nn.Linear)]
    if not layers or linears != layers[::2] or any(_runs_as(x, nn.Linear) for x in layers[1::2]):
        names = ", ".join(type(layer).__name__ for layer in layers)
        raise ValueError(f"the layers are [{names}], but Linear and an activation must take turns")
    activations = list(map(_activation_of, layers[1::2]))
    ending = layers[-1] if len(activations) == len(linears) else None
    if ending is not None and activations.pop() not in ("tanh", "sign"):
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
    return tensors, set(activations), ending


def _layers_of(module: nn.Module) -> Iterator[nn.Module]:
    module = _uncompiled(module)
    if _runs_as(module, nn.Sequential):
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


def _runs_as(module: nn.Module, kind: type[Kind]) -> TypeGuard[Kind]:
    """Whether it is of that kind, with none of the methods that compute replaced."""
    own = [vars(base) for base in kind.__mro__ if issubclass(base, Memory)]
    methods = {name for names in own for name in names if inspect.isfunction(names[name])}
    return isinstance(module, kind) and all(
        getattr(getattr(module, name), "__func__", None) is getattr(kind, name)
        for name in {"__call__", "forward"} | methods - {"__init__", "extra_repr"}
    )


def _uncompiled(module: nn.Module) -> nn.Module:
    return getattr(module, "_orig_mod", module)
