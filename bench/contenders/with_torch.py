"""Training, recall and attack in PyTorch: batched, in float32, with gradients only where needed."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from serve import Job, Work, fastest
from torch import Tensor
from torch.nn.functional import mse_loss


def _load(job: Job) -> tuple[Tensor, Tensor, list[Tensor]]:
    a, b, weights = job.rows("a"), job.rows("b"), job.weights()
    a, b, *weights = (torch.from_numpy(array).float() for array in (a, b, *weights))
    return a, b, weights


def _back(weights: list[Tensor]) -> list[Tensor]:
    return [matrix.T for matrix in reversed(weights)]


def _fields(signal: Tensor, weights: list[Tensor]) -> Tensor:
    for matrix in weights[:-1]:
        signal = (signal @ matrix).tanh_()
    return signal @ weights[-1]


def _timed(job: Job, compute: Callable[[], Tensor]) -> Work:
    return job.timed(compute, torch.set_num_threads)


def sgemm(job: Job) -> Work:
    """The time for so many multiply-adds, at the rate of one large product."""
    size = 2048
    left, right, out = torch.randn(3, size, size)
    job.units = size**3 / float(job.arguments["multiply_adds"])
    return _timed(job, lambda: torch.mm(left, right, out=out))


def lookup(job: Job) -> Work:
    a, cues = (torch.from_numpy(job.rows(name)).float() for name in ("a", "cues"))

    def nearest(batch: int) -> np.ndarray:
        # NumPy's argmax has vector instructions, which PyTorch's lacks.
        return np.concatenate([(some @ a.T).numpy().argmax(1) for some in cues.split(batch)])

    return _timed(job, fastest(partial(nearest, batch) for batch in (1000, len(cues))))


def _settle(cues: Tensor, weights: list[Tensor], out: Tensor, stored: list[Tensor]) -> None:
    """Drops each cue once a pass changes nothing, or it reaches one of `stored`: B's, then A's."""
    ways = (weights, _back(weights))
    rows = torch.arange(len(cues))
    near, far = _fields(cues, weights).sign_(), cues
    out[:] = near
    for half in range(1, 200):
        overlap, pair = (near @ stored[1 - half % 2].T).max(dim=1)
        done = overlap == near.shape[1]
        if done.any():
            out[rows[done]] = stored[0].to(out.dtype)[pair[done]]
            rows, near, far = rows[~done], near[~done], far[~done]
        if len(rows) == 0:
            return
        # The addition keeps a bit whose field is zero.
        new = _fields(near, ways[half % 2]).sign_().add_(far, alpha=0.125).sign_()
        moving = (new != far).any(dim=1)
        if not moving.all():
            rows, new, near = rows[moving], new[moving], near[moving]
        if half % 2 == 0:
            out[rows] = new.to(out.dtype)
        near, far = new, near


def recall(job: Job) -> Work:
    a, b, weights = _load(job)
    cues = torch.from_numpy(job.rows("cues")).float()
    batch = 500  # Faster than all at once, as it stays in cache.

    @torch.inference_mode()
    def compute() -> Tensor:
        out = torch.empty(len(cues), b.shape[1], dtype=torch.int8)
        for some, theirs in zip(cues.split(batch), out.split(batch), strict=True):
            _settle(some, weights, theirs, [b, a])
        return out

    return _timed(job, compute)


def pgd(job: Job) -> Work:
    a, b, weights = _load(job)
    eps, alpha, steps = 0.8, 2.0, 20

    def compute() -> Tensor:
        least, most = a - eps, a + eps
        cues = torch.empty_like(a).uniform_(-eps, eps).add_(a).requires_grad_()
        for _ in range(steps):
            fields = _fields(cues, weights)
            (slope,) = torch.autograd.grad(fields, cues, fields.detach() - b)
            cues.data.add_(slope.sign_(), alpha=alpha).clamp_(least, most)
        return cues.detach()

    return _timed(job, compute)


def _error_and_alignment(cues: Tensor, targets: Tensor, weights: list[Tensor]) -> Tensor:
    error = mse_loss(_fields(cues, weights), targets)
    (slope,) = torch.autograd.grad(error, cues, create_graph=True)
    # Every pattern has the same length, which cosine_similarity would compute each time.
    cosines = (slope * cues.detach()).sum(dim=1) / slope.norm(dim=1)
    return torch.stack([error, 1 - cosines.mean() / cues.shape[1] ** 0.5])


def _gram_defect(matrix: Tensor) -> Tensor:
    gram = matrix @ matrix.T if matrix.shape[0] <= matrix.shape[1] else matrix.T @ matrix
    return mse_loss(gram, torch.eye(len(gram)), reduction="sum")


def same(job: Job) -> Work:
    """With robam's default rate, lambdas and schedule, so that the losses can be compared."""
    a, b, start = _load(job)
    cues_a, cues_b = a.clone().requires_grad_(), b.clone().requires_grad_()
    epochs = int(job.arguments["epochs"])

    def work():
        torch.set_num_threads(job.threads)
        weights = [matrix.clone().requires_grad_() for matrix in start]
        adam = torch.optim.Adam(weights, betas=(0.9, 0.9), fused=True)
        losses = []
        for epoch in range(epochs):
            error, misalignment = _error_and_alignment(cues_a, b, weights) + _error_and_alignment(
                cues_b, a, _back(weights)
            )
            plain = error + 1e-5 * sum(map(_gram_defect, weights))
            losses.append((plain + 0.7 * misalignment).item())
            ramp = min(max(8 * epoch / epochs - 1, 0.01), 1)
            adam.zero_grad()
            (plain + 0.7 * ramp * misalignment).backward(inputs=weights)
            adam.param_groups[0]["lr"] = 3e-3 * min(1, (epoch + 1) / 10) * 0.2 ** (epoch / epochs)
            adam.step()
            job.mark()
        return lambda: losses

    return work


def _polar(matrix: Tensor) -> Tensor:
    u, _, vt = torch.linalg.svd(matrix)
    return u @ vt


def _rotate_in_full(targets: Tensor, sources: Tensor, matrix: Tensor) -> Tensor:
    return _polar(targets.T @ sources) @ matrix


def _rotate_thinly(targets: Tensor, sources: Tensor, matrix: Tensor) -> Tensor:
    count = len(targets)
    basis, coordinates = torch.linalg.qr(torch.cat([targets, sources]).T)
    # The targets use only the first coordinates.
    u, _, vt = torch.linalg.svd(coordinates[:count, :count] @ coordinates[:, count:].T)
    turn = torch.cat([u @ vt[:count], _polar(vt[count:, count:].T) @ vt[count:]])
    turn.diagonal().sub_(1)
    return torch.addmm(matrix, basis, turn @ (basis.T @ matrix))


def _sra(
    job: Job, rotate: Callable[[Tensor, Tensor, Tensor], Tensor], skipped: int, timed: int
) -> Work:
    """For two matrices. Unlike robam's, an epoch here does not measure the error that is left."""
    a, b, start = _load(job)

    @torch.inference_mode()
    def epoch(first: Tensor, second: Tensor) -> tuple[Tensor, Tensor]:
        first = rotate(a, _fields(b, [second.T, first.T]).tanh_(), first)
        return first, rotate(b, _fields(a, [first, second]).tanh_(), second.T).T

    def work():
        torch.set_num_threads(job.threads)
        weights = start
        for number in range(skipped + timed):
            if number >= skipped:
                job.mark()
            weights = epoch(*weights)
        job.mark()
        return lambda: torch.cat([matrix.flatten() for matrix in epoch(*start)])

    return work


def sra_in_full(job: Job) -> Work:
    return _sra(job, _rotate_in_full, skipped=0, timed=1)


def sra_thin(job: Job) -> Work:
    """The same epochs as robam's, which are timed from the end of the first."""
    return _sra(job, _rotate_thinly, skipped=1, timed=int(job.arguments["epochs"]) - 1)
