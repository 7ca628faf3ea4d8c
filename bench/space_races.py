"""The races on vectors, grey levels and text. A time through Python is for one cue."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from contender import CONTENDERS, Process, Resident
from data import FOLDER, Data
from rapidfuzz.distance import DamerauLevenshtein, Hamming
from rows import KEEP_FREED_MEMORY, PROCESS_LIMIT_SECONDS, Check, Row, job, same_rows
from space_data import Lines, Pictures, Vectors
from workshop import Workshop


def per_cue(shop: Workshop, name: str, data: Data, **more: object) -> Resident:
    files = "model cues" if name.startswith("robam.") else "a cues"
    return job(shop, name, data, files, units=data.cues, **more)


def same_if_accepted(ours: np.ndarray, theirs: np.ndarray) -> tuple[bool, str]:
    accepted = ours >= 0
    agreed, seen = same_rows(accepted.sum(), 0.999)(ours[accepted], theirs.ravel()[accepted])
    return agreed and accepted.any(), f"of those accepted, {seen}"


def by_command(
    shop: Workshop, data: Data, work: str, peer: str, name: str, check: Check, *flags: str, **more
) -> Row:
    """The peer starts from the patterns, and robam from its model."""
    ours, theirs = shop.scratch / "ours.npy", shop.scratch / "theirs.npy"
    cues, model = shop.file(data, "cues"), shop.file(data, "model")
    command = [shop.command, "recall", model, "--a", cues, "-o", ours, "--threads=1", *flags]
    given = more | {"job": name, "clock": "cpu", "a": shop.file(data, "a"), "cues": cues}
    script = [*KEEP_FREED_MEMORY, sys.executable, CONTENDERS / "serve.py", f"once={theirs}"]
    script += [f"{key}={value}" for key, value in given.items()]
    process = partial(Process, clock=shop.clock, limit_seconds=PROCESS_LIMIT_SECONDS)
    return Row(
        f"`{' '.join(['robam recall', *flags])}`, file to file, {data.cues:,} cues, {work}",
        process(command, read=lambda: np.load(ours)),
        {peer: process(script, read=lambda: np.load(theirs))},
        check,
    )


def vectors(shop: Workshop, data: Vectors) -> Iterator[Row]:
    kind = "embedded names" if data.source == "names" else f"{data.source} vectors"
    work, check = f"{data.pairs:,} {kind} of {data.width}", same_rows(data.cues, 0.998)
    peers = {
        "FAISS flat": per_cue(shop, "faiss.unit_vectors", data),
        "FAISS Panorama": per_cue(shop, "faiss.panorama", data),
        "NumPy": per_cue(shop, "numpy.unit_vectors", data),
    }
    yield Row(f"`predict`, {work}", per_cue(shop, "robam.predict", data), peers, check)
    yield Row(f"`recall`, {work}", per_cue(shop, "robam.nearest", data), peers, check)
    yield by_command(shop, data, work, "NumPy", "numpy.unit_vectors", same_if_accepted)


def one_vector(shop: Workshop, data: Vectors) -> Iterator[Row]:
    data = replace(data, cues=50)
    ours = per_cue(shop, "robam.one_by_one", data)
    peers = {"FAISS flat": per_cue(shop, "faiss.unit_vectors", data, singly=True)}
    work = f"`predict` of one cue, {data.pairs:,} {data.source} vectors of {data.width}"
    yield Row(work, ours, peers, same_rows(data.cues))


def greys(shop: Workshop, data: Pictures) -> Iterator[Row]:
    kind = "digits" if data.source == "digits" else "pictures"
    work = f"{data.pairs:,} {kind} of {data.width} pixels at 256 levels"
    ours = per_cue(shop, "robam.predict", data, plain=True)
    peers = {
        "FAISS flat": per_cue(shop, "faiss.l1", data),
        "SciPy": per_cue(shop, "scipy.l1", data),
    }
    yield Row(f"`predict(plain=True)`, {work}", ours, peers, same_rows(data.cues))
    yield by_command(shop, data, work, "FAISS flat", "faiss.l1", same_if_accepted, "--plain")


def text(shop: Workshop, data: Lines) -> Iterator[Row]:
    lines, cues = (np.load(shop.file(data, name)).tolist() for name in ("a", "cues"))
    distance = (DamerauLevenshtein if data.distance == "edits" else Hamming).distance

    # The peers count a swap as two, so they may name another line, but never a nearer one.
    def none_nearer(*answers: np.ndarray) -> tuple[bool, str]:
        both = [
            (distance(cue, lines[int(ours)]), distance(cue, lines[int(theirs)]))
            for cue, ours, theirs in zip(cues, *answers, strict=False)
            if min(ours, theirs) >= 0
        ]
        ours, theirs = np.array(both).T
        seen = (
            f"{(ours == theirs).sum():,} of {len(both):,} as near, {(ours < theirs).sum():,} nearer"
        )
        return (ours <= theirs).all(), seen

    work = f"{data.pairs:,} {data.source}, {data.distance}"
    peers = {
        title: per_cue(shop, f"{title.lower()}.lines", data, distance=data.distance)
        for title in ("symscan", "RapidFuzz")
    }
    for call, name in (("predict", "robam.predict"), ("recall", "robam.nearest")):
        ours = per_cue(shop, name, data)
        for title, peer in peers.items():
            yield Row(f"`{call}`, {work}", ours, {title: peer}, none_nearer)
    yield by_command(
        shop, data, work, "symscan", "symscan.lines", none_nearer, distance=data.distance
    )


RACES: dict[str, Callable[[Workshop], Iterator[Row]]] = {
    "vectors-random-small": partial(vectors, data=Vectors("random", 2000, cues=10_000)),
    "vectors-random-large": partial(vectors, data=Vectors("random", 100_000)),
    "vectors-clustered-small": partial(vectors, data=Vectors("clustered", 2000, cues=10_000)),
    "vectors-clustered-large": partial(vectors, data=Vectors("clustered", 100_000)),
    "vectors-one": partial(one_vector, data=Vectors("clustered", 100_000)),
    "greys-small": partial(greys, data=Pictures("grey", 500, cues=2000)),
    "greys-large": partial(greys, data=Pictures("grey", 5000, cues=500)),
    "text-words-small": partial(text, data=Lines("words", 2000, cues=10_000)),
    "text-words-large": partial(text, data=Lines("words", 60_000, cues=10_000)),
    "text-barcodes-edits": partial(text, data=Lines("barcodes", 100_000, cues=10_000)),
    "text-barcodes-places": partial(
        text, data=Lines("barcodes", 100_000, cues=10_000, distance="places")
    ),
    "text-sentences": partial(text, data=Lines("sentences", 5000, cues=200)),
}
if FOLDER:
    RACES["vectors-names"] = partial(vectors, data=Vectors("names", 1200, cues=10_000))
    RACES["greys-digits"] = partial(greys, data=Pictures("digits", 1500, cues=500))
