"""The races on bits: lookup, and the memories of weights."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from contender import CONTENDERS, Process
from data import Data, characters
from rows import KEEP_FREED_MEMORY, PROCESS_LIMIT_SECONDS, Check, Contender, Row, job, same_rows
from workshop import Workshop

CUES = 10_000

SCRIPT = Data("script", len(characters()[0]), cues=CUES)
RANDOM = Data("random", 1000, cues=CUES)
LARGE = Data("random", 100_000, cues=CUES, share=0.08)
MARGIN = replace(SCRIPT, pairs=100, labels=False, method="max-margin")
DEEP = replace(MARGIN, method="same hidden=256", damage="noise")


def same_nearest(share: float = 1.0) -> Check:
    """An answer is each cue's index, and may go on with the distance of each runner-up."""

    def check(*answers: np.ndarray) -> tuple[bool, str]:
        both = min(map(len, answers))
        return same_rows(CUES, share)(*(x[:both].reshape(-1, CUES).T for x in answers))

    return check


def described(data: Data) -> str:
    kind = "script patterns" if data.source == "script" else f"random patterns of {data.width} bits"
    return f"{data.pairs:,} {kind}"


def lookup(shop: Workshop, data: Data, hashes: tuple[tuple[int, int], ...] = ()) -> Iterator[Row]:
    """`hashes` are the fastest tables and bits that we found for 99% and 99.9% of the answers."""
    mixed = data.damage == "mixed"
    damage = "0 to 25% flips or never stored" if mixed else f"{data.share:.0%} flips"
    what = f"{described(data)}, {damage}, {data.form}"
    peers = {"FAISS flat": job(shop, "faiss.flat", data, "a cues")}
    if data.pairs <= 1000:  # Beyond the cache NumKong falls far behind.
        peers["NumKong"] = job(shop, "numkong.lookup", data, "a cues")
    predict, recall = (job(shop, f"robam.{x}", data, "model a cues") for x in ("predict", "recall"))
    scaling = data.form == "packed" and not mixed
    for name, ours in (("predict", predict), ("recall", recall)):
        yield Row(f"`{name}`, {what}", ours, peers, same_nearest(), scaling=scaling)
    for tables, bits in hashes:
        peer = job(shop, "faiss.multi_hash", data, "a cues", tables=tables, bits=bits)
        title = f"FAISS multi-index, {tables} tables of {bits} bits (not exact)"
        yield Row(f"`predict`, {what}", predict, {title: peer}, same_nearest(0.98))


def top_ten(shop: Workshop, data: Data) -> Iterator[Row]:
    data = replace(data, form="packed")
    ours = job(shop, "robam.top_ten", data, "model cues")
    peers = {"FAISS flat": job(shop, "faiss.top_ten", data, "a cues")}
    yield Row(f"`recall(top=10)`, {described(data)}, half strangers", ours, peers, same_rows(CUES))


def packed_lookup(data: Data, **settings: object) -> Callable:
    return partial(lookup, data=replace(data, form="packed"), **settings)


def one_cue(shop: Workshop, data: Data) -> Iterator[Row]:
    data = replace(data, form="packed", cues=500)
    ours = job(shop, "robam.one_by_one", data, "model cues")
    peers = {"FAISS flat": job(shop, "faiss.one_by_one", data, "a cues")}
    yield Row(f"`predict` of one cue, {described(data)}", ours, peers, same_rows(500))


def noisy_lookup(shop: Workshop) -> Iterator[Row]:
    data = replace(SCRIPT, damage="noise")
    ours = job(shop, "robam.predict", data, "model cues")
    peers = {"PyTorch's product and argmax": job(shop, "torch.lookup", data, "a cues")}
    work = f"`predict`, {described(data)}, noise, float32"
    yield Row(work, ours, peers, same_nearest(0.999), scaling=True)


def file_to_file(shop: Workshop, data: Data, work: str, peer: str) -> Iterator[Row]:
    ours, theirs = shop.scratch / "ours.npy", shop.scratch / "theirs.npy"
    cues, model = shop.file(data, "cues"), shop.file(data, "model")
    stored = [shop.file(data, name) for name in ("a", "b", "weights")[: 2 if data.labels else 3]]
    command = [shop.command, "recall", model, "--a", cues, "-o", ours, "--threads=1"]
    script = [*KEEP_FREED_MEMORY, sys.executable, CONTENDERS / "numpy_recall.py", cues, theirs]
    process = partial(Process, clock=shop.clock, limit_seconds=PROCESS_LIMIT_SECONDS)
    yield Row(
        f"`robam recall`, file to file, {data.cues:,} {work}",
        process(command, read=lambda: np.load(ours)),
        {peer: process(script + stored, read=lambda: np.load(theirs))},
        same_rows(data.cues, 1 if data.labels else 0.999),
    )


def settling_peer(shop: Workshop, data: Data) -> dict[str, Contender]:
    peer = job(shop, "torch.recall", data, "a b weights cues")
    return {"PyTorch, stopping at a stored pattern": peer}


def deep_recall(shop: Workshop) -> Iterator[Row]:
    peers, check = settling_peer(shop, DEEP), same_rows(CUES, 0.999)
    library = job(shop, "recall", DEEP, "model cues", count=CUES)
    yield Row("Deep recall in the library, noise", library, peers, check, scaling=True)
    yield Row("Deep `predict`, noise", job(shop, "robam.predict", DEEP, "model cues"), peers, check)


def margin_recall(shop: Workshop) -> Iterator[Row]:
    ours, peers = job(shop, "robam.predict", MARGIN, "model cues"), settling_peer(shop, MARGIN)
    yield Row("`max-margin` `predict`, 10% flips", ours, peers, same_rows(CUES), scaling=True)


def pgd(shop: Workshop) -> Iterator[Row]:
    a, b = (DEEP.array(side).reshape(DEEP.pairs, -1) for side in "ab")
    weights = np.load(shop.file(DEEP, "weights"))

    # The random starts differ, so the cues do; their harm should not.
    def same_harm(*answers: np.ndarray) -> tuple[bool, str]:
        errors, within_budget = [], True
        for answer in answers:
            cues = answer.reshape(a.shape)
            within_budget &= bool(np.abs(cues - a).max() < 0.8 + 1e-6)
            fields = np.tanh(cues @ weights["weights.0"]) @ weights["weights.1"]
            errors.append(np.mean((fields - b) ** 2))
        alike = abs(errors[0] / errors[1] - 1) < 0.05
        return within_budget and alike, "errors {:.3f} and {:.3f}".format(*errors)

    ours = job(shop, "pgd", DEEP, "model")
    peers = {"PyTorch": job(shop, "torch.pgd", DEEP, "a b weights")}
    yield Row("20-step PGD, 100 cues", ours, peers, same_harm, threads=2, scaling=True)


def sra(shop: Workshop) -> Iterator[Row]:
    data = replace(DEEP, method="sra hidden=256 epochs=1 attempts=1")
    a, b = (data.array(side).reshape(data.pairs, -1) for side in "ab")

    def hidden_fields(weights: np.ndarray) -> np.ndarray:
        first, second = np.split(weights, [256 * a.shape[1]])
        return np.concatenate([a @ first.reshape(-1, 256), b @ second.reshape(256, -1).T])

    def alike(name: str, part: Callable, *answers: np.ndarray) -> tuple[bool, str]:
        ours, theirs = map(part, answers)
        gap = np.linalg.norm(ours - theirs) / np.linalg.norm(ours)
        return gap < 1e-2, f"{name} within {gap:.0e}"

    work, ours = "`sra` epoch, 256 hidden", job(shop, "sra", data, "model", epochs=6)
    thin = {"PyTorch, thin form": job(shop, "torch.sra_thin", data, "a b weights", epochs=6)}
    full = {"PyTorch, full SVD": job(shop, "torch.sra_in_full", data, "a b weights")}
    yield Row(work, ours, thin, partial(alike, "weights", np.asarray), threads=2, scaling=True)
    # The best rotation is not unique, but what it does to the stored patterns is.
    yield Row(work, ours, full, partial(alike, "hidden fields", hidden_fields), threads=2)


def same(shop: Workshop, hidden: int) -> Iterator[Row]:
    data = replace(DEEP, method=f"same hidden={hidden} epochs=1")
    weights = hidden * sum(side[0].size for side in characters())
    # Three products with the pairs, half a Gram matrix, its gradient; ten in the hidden layer.
    multiply_adds = weights * (3 * data.pairs + 1.5 * hidden) + 10 * data.pairs * hidden**2

    def same_losses(ours: np.ndarray, theirs: np.ndarray) -> tuple[bool, str]:
        gap = np.abs(theirs / ours[: len(theirs)] - 1).max()
        return gap < 1e-2, f"{len(theirs)} losses within {gap:.0e}"

    work = f"`same` epoch, {hidden} hidden"
    ours = job(shop, "same", data, "model", epochs=25)
    sgemm = job(shop, "torch.sgemm", None, multiply_adds=multiply_adds)
    autograd = job(shop, "torch.same", data, "a b weights", epochs=25)
    yield Row(work, ours, {"as many multiply-adds at the sgemm rate": sgemm}, None, threads=2)
    yield Row(work, ours, {"PyTorch": autograd}, same_losses, threads=2, scaling=True)


def certificate(shop: Workshop) -> Iterator[Row]:
    ours = job(shop, "robam.certify", MARGIN, "model")
    peers = {"NumPy's sort": job(shop, "numpy.certify", MARGIN, "a b weights")}
    yield Row("`max-margin` `certify`", ours, peers, same_rows(2 * MARGIN.pairs), scaling=True)


# The rows of one race take turns with each other, and may share a contender.
RACES: dict[str, Callable[[Workshop], Iterator[Row]]] = {
    "lookup-script": packed_lookup(SCRIPT),
    "lookup-random": packed_lookup(RANDOM, hashes=((16, 15), (18, 12))),
    "lookup-large": packed_lookup(LARGE, hashes=((14, 18), (16, 15))),
    "mixed-random": packed_lookup(replace(RANDOM, damage="mixed")),
    "mixed-large": packed_lookup(replace(LARGE, damage="mixed")),
    "top-random": partial(top_ten, data=replace(RANDOM, damage="mixed")),
    "top-large": partial(top_ten, data=replace(LARGE, damage="mixed")),
    "one-script": partial(one_cue, data=SCRIPT),
    "one-random": partial(one_cue, data=RANDOM),
    "one-large": partial(one_cue, data=LARGE),
    "int8-script": partial(lookup, data=SCRIPT),
    "int8-random": partial(lookup, data=RANDOM),
    "int8-large": partial(lookup, data=LARGE),
    "noisy-lookup": noisy_lookup,
    "file-lookup": partial(
        file_to_file,
        data=replace(SCRIPT, cues=20_000),
        work="script cues as int8",
        peer="NumPy's product and argmax",
    ),
    "file-deep": partial(
        file_to_file,
        data=DEEP,
        work="noisy cues, deep memory",
        peer="a NumPy loop, stopping at a stored pattern",
    ),
    "deep-recall": deep_recall,
    "pgd": pgd,
    "sra": sra,
    "same-256": partial(same, hidden=256),
    "same-512": partial(same, hidden=512),
    "margin-recall": margin_recall,
    "margin-certificate": certificate,
}
