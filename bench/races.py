"""The rows of the comparison: the work, who does it, and what it means to agree."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from workshop import Model, Workshop

CUES = 10_000

# Compares robam's answer with a peer's. Returns whether they agree, and what was seen.
Check = Callable[[np.ndarray, np.ndarray], tuple[bool, str]]


@dataclass
class Peer:
    title: str
    job: str
    target: float | None
    check: Check
    slow: bool = False  # It takes seconds, so it runs fewer times.


@dataclass
class Race:
    title: str
    job: str
    arguments: dict[str, object]
    peers: list[Peer] = field(default_factory=list)
    multiply_adds: float = 0  # That robam does, if the rate is to be set beside sgemm's.


def same_rows(count: int, share: float = 1.0) -> Check:
    """`share` is below 1 where float32 rounding can decide a sign or a near tie."""

    def check(ours: np.ndarray, theirs: np.ndarray) -> tuple[bool, str]:
        equal = (ours.reshape(count, -1) == theirs.reshape(count, -1)).all(axis=1).sum()
        return equal >= share * count, f"{equal} of {count} equal"

    return check


def relative_gap(ours: np.ndarray, theirs: np.ndarray) -> float:
    return float(np.linalg.norm(ours - theirs) / np.linalg.norm(ours))


def sra(shop: Workshop) -> Race:
    model = shop.model(shop.characters, "sra", pairs=100, hidden=256, epochs=1, attempts=1)
    tensors = model.tensors()
    a, b, size = tensors["a"], tensors["b"], tensors["weights.0"].size

    def hidden_fields(weights: np.ndarray) -> np.ndarray:
        first, second = weights[:size].reshape(-1, 256), weights[size:].reshape(256, -1)
        return np.concatenate([a @ first, b @ second.T])

    # The best rotation is not unique, but what it does to the stored patterns is.
    def same_effect(ours: np.ndarray, theirs: np.ndarray) -> tuple[bool, str]:
        gap = relative_gap(hidden_fields(ours), hidden_fields(theirs))
        return gap < 1e-2, f"hidden fields within {gap:.0e}"

    def same_weights(ours: np.ndarray, theirs: np.ndarray) -> tuple[bool, str]:
        gap = relative_gap(ours, theirs)
        return gap < 1e-2, f"weights within {gap:.0e}"

    return Race(
        "`sra` epoch, 100 pairs, 256 hidden",
        "sra",
        {"model": model.path, "epochs": 6},
        [
            Peer("PyTorch, full SVD", "torch.sra_in_full", 50, same_effect, slow=True),
            Peer("PyTorch, thin form", "torch.sra_thin", 1.5, same_weights),
        ],
    )


def same(shop: Workshop, hidden: int) -> Race:
    model = shop.model(shop.characters, "same", pairs=100, hidden=hidden, epochs=1)
    tensors = model.tensors()
    weights = tensors["weights.0"].size + tensors["weights.1"].size

    def same_losses(ours: np.ndarray, theirs: np.ndarray) -> tuple[bool, str]:
        gap = np.abs(theirs / ours[: len(theirs)] - 1).max()
        return gap < 1e-2, f"{len(theirs)} losses within {gap:.0e}"

    return Race(
        f"`same` epoch, 100 pairs, {hidden} hidden",
        "same",
        {"model": model.path, "epochs": 25},
        [Peer("PyTorch autograd", "torch.same", 1.7, same_losses)],
        # Three products with the pairs, half a Gram matrix, its gradient; ten in the hidden layer.
        weights * (3 * 100 + 1.5 * hidden) + 10 * 100 * hidden**2,
    )


def recall(shop: Workshop, title: str, model: Model, damage: str, *peers: Peer) -> Race:
    cues = shop.cues(model, CUES, damage)
    what = "10% flips" if damage == "flips" else "noise"
    return Race(f"{title}, {what}", "recall", {"model": model.path, "cues": cues}, [*peers])


def lookup(shop: Workshop, damage: str) -> Race:
    model = shop.model(shop.characters, "exponential")
    peer = Peer("FAISS", "faiss.lookup", 2, same_rows(CUES))
    if damage == "noise":
        peer = Peer("PyTorch product, argmax", "torch.lookup", 1, same_rows(CUES, 0.999))
    return recall(shop, f"`exponential` recall, {shop.most_characters} pairs", model, damage, peer)


def large_lookup(shop: Workshop) -> Race:
    model = shop.model(shop.random_pairs(100_000, 2048), "exponential")
    peer = Peer("FAISS", "faiss.lookup", 2, same_rows(CUES), slow=True)
    return recall(shop, "`exponential` recall, 100,000 random pairs", model, "flips", peer)


def margin_model(shop: Workshop) -> Model:
    return shop.model(shop.characters, "max-margin", pairs=100)


def deep_model(shop: Workshop) -> Model:
    return shop.model(shop.characters, "same", pairs=100, hidden=256)


def recall_loops(target: float, check: Check) -> list[Peer]:
    """robam stops a cue at a stored pattern, so the second peer shows what it gains beyond that."""
    return [
        Peer("PyTorch loop", "torch.recall", target, check, slow=True),
        Peer("PyTorch, stopping at a stored pattern", "torch.recall_until_stored", None, check),
    ]


def margin_recall(shop: Workshop) -> Race:
    peers = recall_loops(3, same_rows(CUES))
    return recall(shop, "`max-margin` recall, 100 pairs", margin_model(shop), "flips", *peers)


def deep_recall(shop: Workshop) -> Race:
    peers = recall_loops(1.5, same_rows(CUES, 0.999))
    return recall(shop, "`same` recall, 100 pairs", deep_model(shop), "noise", *peers)


def pgd(shop: Workshop) -> Race:
    model = deep_model(shop)
    tensors = model.tensors()

    # The random starts differ, so the cues do; their harm should not.
    def same_harm(*answers: np.ndarray) -> tuple[bool, str]:
        errors, within_budget = [], True
        for answer in answers:
            cues = answer.reshape(tensors["a"].shape)
            within_budget &= bool(np.abs(cues - tensors["a"]).max() < 0.8 + 1e-6)
            fields = np.tanh(cues @ tensors["weights.0"]) @ tensors["weights.1"]
            errors.append(np.mean((fields - tensors["b"]) ** 2))
        alike = abs(errors[0] / errors[1] - 1) < 0.05
        return within_budget and alike, "errors {:.3f} and {:.3f}".format(*errors)

    peer = Peer("PyTorch autograd", "torch.pgd", 1.2, same_harm)
    return Race("20-step PGD on `same`, 100 cues", "pgd", {"model": model.path}, [peer])


def certificate(shop: Workshop) -> Race:
    peer = Peer("NumPy sort", "numpy.certify", 200, same_rows(200), slow=True)
    arguments: dict[str, object] = {"model": margin_model(shop).path}
    return Race("exact certificate, `max-margin`, 100 pairs", "certify", arguments, [peer])


RACES: dict[str, Callable[[Workshop], Race]] = {
    "sra": sra,
    "same-256": lambda shop: same(shop, 256),
    "same-512": lambda shop: same(shop, 512),
    "lookup-flips": lambda shop: lookup(shop, "flips"),
    "lookup-large": large_lookup,
    "lookup-noise": lambda shop: lookup(shop, "noise"),
    "margin-recall": margin_recall,
    "deep-recall": deep_recall,
    "pgd": pgd,
    "certificate": certificate,
}
