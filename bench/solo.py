"""Measurements of robam alone: latency, start-up, growth and training memory."""

import subprocess
import time
from collections.abc import Callable

import numpy as np
from races import deep_model, margin_model
from tables import Table, duration, megabytes, timing, verdict
from workshop import Workshop

MEMORY_TARGET = 2


def latency(shop: Workshop) -> Table:
    table = []
    for title, model, damage in [
        (
            f"`exponential`, {shop.most_characters} pairs",
            shop.model(shop.characters, "exponential"),
            "flips",
        ),
        ("`max-margin`, 100 pairs", margin_model(shop), "flips"),
        ("`same`, 100 pairs", deep_model(shop), "noise"),
    ]:
        cues = shop.cues(model, 2000, damage)
        with shop.start("latency", model=model.path, cues=cues) as robam:
            robam.time(shop.threads)
            median, tail = np.percentile(robam.time(shop.threads), [50, 99])

        one_cue = shop.folder / "cue.npy"
        np.save(one_cue, np.fromfile(cues, np.float32).reshape(2000, -1)[:1])
        command = [shop.command, "recall", model.path, "--a", one_cue, "--json"]
        runs = []
        for _ in range(15):
            start = time.perf_counter()
            subprocess.run([*command, f"--threads={shop.threads}"], capture_output=True, check=True)
            runs.append(time.perf_counter() - start)
        table.append(
            {
                "Model": title,
                "Median": duration(median),
                "99th percentile": duration(tail),
                "`robam recall`, start to exit": timing(runs),
            }
        )
    return table


def growth(shop: Workshop) -> Table:
    def lookup(source: list[str]) -> dict[str, object]:
        model = shop.model(source, "exponential")
        return {"job": "recall", "model": model.path, "cues": shop.cues(model, 2000, "flips")}

    def epoch(source: list[str]) -> dict[str, object]:
        model = shop.model(source, "exponential")
        return {"job": "same", "model": model.path, "hidden": 256, "epochs": 8}

    def certificate(source: list[str]) -> dict[str, object]:
        return {"job": "certify", "model": shop.model(source, "pseudo-inverse").path}

    table = []
    for title, prepare, pairs, bits in [
        ("`exponential` recall, 2000 cues", lookup, 1000, 2048),
        ("`same` epoch, 256 hidden", epoch, 50, 1024),
        ("exact certificate, `pseudo-inverse`", certificate, 20, 400),
    ]:
        row = {"Work": title, "Pairs x bits a side": f"{pairs} x {bits}"}
        for size, shape in [
            ("As given", (pairs, bits)),
            ("10x the pairs", (10 * pairs, bits)),
            ("10x the bits", (pairs, 10 * bits)),
        ]:
            with shop.start(**prepare(shop.random_pairs(*shape))) as robam:
                seconds = np.median([robam.time(shop.threads) for _ in range(3)])
                row[size] = f"{duration(seconds)}, {megabytes(robam.peak_bytes())}"
        table.append(row)
    return table


def training_memory(shop: Workshop) -> Table:
    model = shop.model(shop.characters, "exponential", pairs=100)
    bits = sum(model.tensors()[side].shape[1] for side in "ab")
    table = []
    for hidden in (256, 512):
        # The weights and Adam's two means; each direction's cues, hidden units and fields.
        needed = 4 * (3 * bits * hidden + 2 * 100 * (bits + hidden))
        row = {"Work": f"`same`, 100 pairs, {hidden} hidden", "Needed": megabytes(needed)}
        for title, job in ("25 epochs", "same"), ("Whole training, with the certificate", "train"):
            with shop.start(job, model=model.path, hidden=hidden, epochs=25) as robam:
                robam.time(shop.threads)
                used = robam.working_bytes()
            ratio = verdict(f"{used / needed:.2f}x", used <= MEMORY_TARGET * needed)
            row[title] = f"{megabytes(used)}, {ratio}"
        table.append(row)
    return table


MEASUREMENTS: dict[str, tuple[str, Callable[[Workshop], Table]]] = {
    "latency": ("One cue", latency),
    "growth": ("Growth", growth),
    "memory": ("Training memory, against twice what is needed", training_memory),
}
