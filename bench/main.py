"""Runs robam and its peers side by side, and prints the tables of docs/speed.md.

The exit status is 1 if some answers disagree. A missed target is only reported.
"""

import argparse
import importlib.metadata
import os
import re
import sys
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import numpy as np
import threadpoolctl
from races import RACES, Race
from solo import MEASUREMENTS
from tables import Table, figure, megabytes, show, timing, verdict
from workshop import Workshop

SGEMM_SIZE = 2048
SCALING_TARGET = 1.7
SGEMM_SHARE_TARGET = 0.8


@dataclass
class Results:
    against_peers: Table = field(default_factory=list)
    scaling: Table = field(default_factory=list)
    rates: Table = field(default_factory=list)
    agreed: bool = True


def run_race(shop: Workshop, race: Race, rounds: int, results: Results) -> None:
    threads = shop.threads
    with ExitStack() as stack:
        jobs = [race.job, *(peer.job for peer in race.peers)]
        jobs += ["torch.sgemm"] if race.multiply_adds else []
        contenders = {
            job: stack.enter_context(shop.start(job, size=SGEMM_SIZE, **race.arguments))
            for job in jobs
        }
        robam = contenders[race.job]
        slow = {peer.job for peer in race.peers if peer.slow}
        # A quick peer also runs on one thread, which can be faster.
        quick = [peer.job for peer in race.peers if not peer.slow]
        turns = [(job, threads) for job in jobs]
        turns += [(job, 1) for job in (race.job, *quick) if threads > 1]
        seconds = defaultdict(list)
        cache_filler = np.zeros(2**25, np.int32)
        # Round 0 warms up.
        for number in range(rounds + 1):
            for job, count in turns:
                if job in slow and number % 3 > 0 and number < rounds:
                    continue
                cache_filler += 1  # So that no turn finds its data in the caches.
                taken = contenders[job].time(count)
                seconds[job, count] += taken if number > 0 else []
        peaks = {job: megabytes(contender.peak_bytes()) for job, contender in contenders.items()}

        ours, answer = seconds[race.job, threads], robam.answer(threads)
        for peer in race.peers:
            agreed, seen = peer.check(answer, contenders[peer.job].answer(threads))
            results.agreed &= bool(agreed)
            theirs = min(filter(None, (seconds[peer.job, n] for n in (threads, 1))), key=median)
            ratio = median(theirs) / median(ours)
            results.against_peers.append(
                {
                    "Work": race.title,
                    "Peer": peer.title,
                    "robam": timing(ours),
                    "Peer's time": timing(theirs),
                    "Ratio": f"{figure(ratio)}x",
                    "Target": verdict(f"{peer.target}x", ratio >= peer.target)
                    if peer.target
                    else "",
                    "Peak memory": f"{peaks[race.job]} / {peaks[peer.job]}",
                    "Answers": seen if agreed else f"**disagree**: {seen}",
                }
            )
        if threads > 1:
            same_bits = answer.tobytes() == robam.answer(1).tobytes()
            results.agreed &= same_bits
            gain = median(seconds[race.job, 1]) / median(ours)
            results.scaling.append(
                {
                    "Work": race.title,
                    "1 thread": timing(seconds[race.job, 1]),
                    f"Gain on {threads}": f"{gain:.2f}x",
                    "Target": verdict(f"{SCALING_TARGET}x", gain >= SCALING_TARGET),
                    "Answers": "identical" if same_bits else "**differ**",
                }
            )
    if race.multiply_adds:
        rate = 2 * race.multiply_adds / median(ours)
        limit = 2 * SGEMM_SIZE**3 / median(seconds["torch.sgemm", threads])
        results.rates.append(
            {
                "Work": race.title,
                "robam": f"{rate / 1e9:.0f} GFLOP/s",
                "sgemm": f"{limit / 1e9:.0f} GFLOP/s",
                "Share": f"{rate / limit:.0%}",
                "Target": verdict(f"{SGEMM_SHARE_TARGET:.0%}", rate >= SGEMM_SHARE_TARGET * limit),
            }
        )


def describe_setting(shop: Workshop, clock: str) -> None:
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    versions = [f"{x} {importlib.metadata.version(x)}" for x in ("torch", "faiss-cpu", "numpy")]
    blas = next(x for x in threadpoolctl.threadpool_info() if x["user_api"] == "blas")
    print(f"- Machine: {', '.join(set(processor))}; threads: {shop.threads}; clock: {clock}")
    print(f"- Load average at the start: {os.getloadavg()[0]:.2f}")
    print(f"- Peers: {', '.join(versions)}")
    print(f"- Their OpenBLAS: {blas['version']}, {blas['architecture']} kernels")
    print(f"- Data: {shop.data_note}", flush=True)


def main() -> int:
    names = [*RACES, *MEASUREMENTS]
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("rows", nargs="*", help=f"beginnings of any of: {', '.join(names)}")
    parser.add_argument("--threads", type=int, default=2, help="default: 2")
    parser.add_argument("--rounds", type=int, default=9, help="timed turns of each; default: 9")
    parser.add_argument(
        "--cpu-time", action="store_true", help="one thread and CPU time, for a busy machine"
    )
    parser.add_argument("--keep", type=Path, help="keep the models in this folder, and reuse them")
    options = parser.parse_intermixed_args()
    for row in options.rows:
        if not any(name.startswith(row) for name in names):
            parser.error(f"no row begins with '{row}'. The rows are {', '.join(names)}")
    if min(options.threads, options.rounds) < 1:
        parser.error("threads and rounds must be at least 1")
    chosen = [name for name in names if name.startswith(tuple(options.rows) or "")]
    threads, clock = (1, "cpu") if options.cpu_time else (options.threads, "wall")

    # This process only checks answers, and its idle threads must not disturb the contenders.
    threadpoolctl.threadpool_limits(1)
    results = Results()
    with tempfile.TemporaryDirectory(dir=options.build) as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        shop = Workshop(options.build, folder, threads, clock)
        describe_setting(shop, clock)
        for name in filter(RACES.__contains__, chosen):
            print(f"timing {name}", file=sys.stderr)
            run_race(shop, RACES[name](shop), options.rounds, results)
        show("Against the peers", results.against_peers)
        show("Against the sgemm rate", results.rates)
        show("Threads", results.scaling)
        for name in filter(MEASUREMENTS.__contains__, chosen):
            title, measure = MEASUREMENTS[name]
            show(title, measure(shop))
    return 0 if results.agreed else 1


if __name__ == "__main__":
    sys.exit(main())
