"""The two regularisers of Lin, Yeap, Kiringa and Zhang (2025), as in their appendix A.1."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from robam.torch._in_use import weights_in_use
from robam.torch._precision import widened, without_autocast


def owm_penalty(module: nn.Module | Tensor | Iterable[Tensor]) -> Tensor:
    """Orthogonal weight matrices: the sum of |G - I|^2, G being a Gram matrix on the smaller side.

    It takes each weight of `module` that has two axes or more, after any pruning or
    parametrization, or the tensors given, with a row for each entry of the first axis. A tied
    matrix counts once. The paper's OWM, and a summary's ``owm_a``, is the square root of one
    matrix's term.
    """
    tensors = weights_in_use(module) if isinstance(module, nn.Module) else module
    terms = []
    for tensor in [tensors] if isinstance(tensors, Tensor) else tensors:
        if tensor.ndim < 2:
            continue
        matrix = widened(tensor).flatten(1)
        with without_autocast(matrix):
            gram = matrix @ matrix.T if matrix.shape[0] <= matrix.shape[1] else matrix.T @ matrix
        identity = torch.eye(len(gram), dtype=gram.dtype, device=gram.device)
        terms.append((gram - identity).square().sum())
    if not terms:
        raise ValueError("there is no matrix to keep orthogonal. Give a module that has weights")
    return torch.stack(terms).sum()


def gpa_penalty(loss: Tensor, inputs: Tensor | Iterable[Tensor], sign: int = 1) -> Tensor:
    """Gradient-pattern alignment: 1 - sign * GPA, summed over `inputs` if there are several.

    GPA is the mean cosine between a row of the inputs and the gradient of `loss` at that row, or 0
    where that vanishes. The result is differentiated through that gradient, so the inputs must have
    had ``requires_grad`` when the loss was computed. ``sign=-1`` turns the gradient away from the
    pattern, as the method ``diff`` does at side A.
    """
    batches = [inputs] if isinstance(inputs, Tensor) else list(inputs)
    if sign not in (1, -1):
        raise ValueError(f"sign is {sign}, but must be 1 or -1")
    if not (loss.requires_grad and batches and all(batch.requires_grad for batch in batches)):
        raise ValueError(
            "the loss has no gradient at the inputs. Call inputs.requires_grad_() before the pass"
        )
    terms = []
    with without_autocast(loss):
        gradients = torch.autograd.grad(loss.sum(), batches, create_graph=True)
    for batch, gradient in zip(batches, gradients, strict=True):
        cosines = (_directions(batch.detach()) * _directions(gradient)).sum(1)
        terms.append(1 - sign * cosines.mean())
    return torch.stack(terms).sum()


def _directions(batch: Tensor) -> Tensor:
    """Rows of length 1, however small they were. One that vanishes gives 0, and no gradient."""
    rows = widened(batch).reshape(len(batch) if batch.ndim > 1 else 1, -1)
    largest = rows.detach().abs().amax(1, keepdim=True)
    # Below this, the reciprocal in the gradient would soon overflow.
    present = largest > torch.finfo(rows.dtype).tiny ** 0.5
    scaled = torch.where(present, rows / torch.where(present, largest, 1), 1)
    directions: Tensor = present * scaled / scaled.norm(dim=1, keepdim=True)
    return directions
