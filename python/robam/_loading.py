"""Memories that were trained elsewhere."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal

from robam import _core
from robam._arrays import Path, Source
from robam._bam import BAM
from robam._editing import FileVersion, locked_file
from robam._pairs import Pairs, given_pairs
from robam._weights import import_weights

if TYPE_CHECKING:
    from torch import nn


def load(path: Path) -> BAM:
    """Open a model file. The result is fitted, with its method, options and seed as parameters.

    It reads cues and new pairs in the model's coding. `coding`, `threshold` and `levels` are left
    as None, so set them before another `fit`.
    """
    version = FileVersion.of(path)
    model = _core.load(os.fspath(path))
    bam = BAM(model.method, random_state=model.seed)
    bam._model, bam._read_from = model, version
    bam._take_parameters(model, {})
    return bam


@contextmanager
def edit(path: Path) -> Iterator[BAM]:
    """Open a model file, and save it again at the end of a ``with`` block that does not raise.

    Other threads, processes and commands that write the file wait meanwhile, so every edit lands.
    That includes a child that is forked in the block, which must not run to the block's end.
    """
    place, editor = os.path.realpath(path), os.getpid()  # The block may change folder, or fork.
    with locked_file(path):
        bam = load(path)
        yield bam
        if os.getpid() != editor:
            raise RuntimeError(
                f"this process was forked while its parent was editing {place}, so the block saves "
                "nothing here. Start another robam.edit, or leave the block with sys.exit"
            )
        bam.save(place)


def from_weights(
    weights: Any,
    A: Source | Pairs,
    B: Source | None = None,
    *,
    labels: Iterable[object] | None = None,
    activation: str | None = None,
    layout: str | None = None,
    matrices: Literal["layers", "directions"] | None = None,
    guard: bool = False,
    **reading: Any,
) -> BAM:
    """Make a memory of weights trained elsewhere, to certify, attack and compare.

    Parameters
    ----------
    weights : matrix, list, mapping or path
        They act on -1/+1 patterns. Give one matrix; or layers in order from A to B, and then any
        separate set for the way back. A mapping, such as PyTorch's ``state_dict()``, may also hold
        ``threshold_a``, ``threshold_b``, ``bias_a``, ``bias_b``, a bias named after each matrix,
        and matrices with ``backward`` in their names. Files are as for ``robam import``.
    A, B, labels, **reading
        The pairs that the weights should store, as for `read_pairs`.
    activation : {"tanh", "relu", "sign", "step"}, optional
        Of the hidden units. By default tanh, or what a model file records.
    layout : {"a-rows", "b-rows", "in-out", "out-in"}, optional
        How the matrices lie. By default, in the one way that fits or clearly stores the pairs.
    matrices : {"layers", "directions"}, optional
        Whether several matrices are one network, or a set from A and then a set from B.
    guard : bool, default False
        Add a detector for each pair beside a network's hidden units. That is lookup written as
        weights, and proves as many flips.

    Examples
    --------
    >>> import numpy as np
    >>> a, b = np.array([[1, -1, 1], [-1, 1, -1]]), np.array([[1, -1], [-1, 1]])
    >>> from_weights(a.T @ b, a, b).certify().from_a.flips.tolist()
    [1, 1]
    """
    pairs = given_pairs(A, B, labels, reading, needs_bits=True)
    options = {"activation": activation, "layout": layout, "matrices": matrices}
    model = import_weights(weights, pairs, {**options, "guard": guard or None})
    return BAM(model.method)._hold(model)


def from_torch(
    module: "nn.Module",
    A: Source | Pairs,
    B: Source | None = None,
    *,
    backward: "nn.Module | None" = None,
    labels: Iterable[object] | None = None,
    **reading: Any,
) -> BAM:
    """Make a memory of a PyTorch module, as it runs in evaluation, to certify and attack.

    It reads the weights in use, after any pruning or parametrization. It then runs the module
    beside the memory on trial cues, and raises ValueError if they differ. Trained keys of
    ``to_torch(learn=True)`` become vectors, in place of that side of the pairs.

    Parameters
    ----------
    module : torch.nn.Module
        One of `BAM.to_torch`; or a ``Sequential`` from A to B, on -1/+1 patterns, of ``Linear``
        layers with ``Tanh``, ``ReLU``, `robam.torch.Sign` or `robam.torch.Step` between them.
    A, B, labels, **reading
        The pairs that it should store, as for `read_pairs`.
    backward : torch.nn.Module, optional
        A ``Sequential`` from B to A, through the same widths. Without it that way uses the same
        matrices, with no biases.
    """
    from robam.torch._convert import model_of, needs_bits

    pairs = given_pairs(A, B, labels, reading, needs_bits=needs_bits(module))
    model = model_of(module, backward, pairs)
    bam = BAM(model.method)._hold(model)
    bam._take_parameters(model, {})
    return bam
