"""Times robam beside its peers, and each of its features. docs/speed.md quotes its tables.

The exit status is 1 if some answers disagree or a feature fails.
ROBAM_DATA names a folder of real data, and ROBAM_PEERS where the peers are or should go.
ROBAM_BUILD names a folder that has robam, robam_worker and the package in site/; nothing is built.
"""

import argparse
import importlib.metadata
import os
import re
import sys
import tempfile
import time
from pathlib import Path

import data
import races
import space_races
import threadpoolctl
from contender import Failed, OutOfTime
from features import FEATURES, SCALE
from referee import Referee
from solo import Solo
from tables import show
from workshop import Workshop

import robam

RACES = races.RACES | space_races.RACES
GROUPS = {"peers": RACES, "features": FEATURES}
VECTOR_FLAGS = "avx2 avx512f avx512_vnni avx512_vpopcntdq avx512_bf16 amx_int8 asimd sve".split()
PEERS = ("torch", "faiss-cpu", "numkong", "numpy", "scipy", "rapidfuzz", "symscan")


def describe_setting(clock: str, avx2: bool) -> None:
    processor = dict(re.findall(r"(?m)^(.*?)\s*: (.*)", Path("/proc/cpuinfo").read_text()))
    name = processor.get("model name", os.uname().machine)
    name += "".join(
        f", {key} {processor[key]}" for key in ("cpu family", "model") if key in processor
    )
    flags = ["avx2"] if avx2 else processor.get("flags", processor.get("Features", "")).split()
    blas = next(x for x in threadpoolctl.threadpool_info() if x["user_api"] == "blas")
    script = (
        "those in ROBAM_DATA" if data.FOLDER else "the built-in hanzi, as ROBAM_DATA is not set"
    )
    print(f"- Processor: {name}; {len(os.sched_getaffinity(0))} cores")
    print(f"- Vector instructions: {', '.join(x for x in VECTOR_FLAGS if x in flags)}")
    print(f"- Peers: {', '.join(f'{x} {importlib.metadata.version(x)}' for x in PEERS)}")
    print(f"- Their OpenBLAS: {blas['version']}, {blas['architecture']} kernels")
    print(f"- Script pairs: {script}")
    print(f"- Clock: {clock}; load average at the start: {os.getloadavg()[0]:.2f}", flush=True)


def parse() -> tuple[argparse.Namespace, list[str]]:
    """The options, and the names of the rows to run."""
    names = [*RACES, *FEATURES, *SCALE]
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("build", type=Path, help=argparse.SUPPRESS)
    add("rows", nargs="*", help=f"peers, features, or beginnings of any of: {', '.join(names)}")
    add("--rounds", type=int, default=7, help="the most timed turns of each; default: 7")
    add("--limit", type=float, default=20, help="seconds after which a feature ends; default: 20")
    add("--avx2", action="store_true", help="hold robam and every peer to AVX2")
    add("--cpu-time", action="store_true", help="one thread and CPU time, for a busy machine")
    add("--keep", type=Path, help="keep the inputs and models in this folder, and reuse them")
    options = parser.parse_intermixed_args()
    if options.rounds < 1 or options.limit <= 0:
        parser.error("rounds and limit must be above 0")
    chosen = set()
    for row in options.rows or [""]:
        named = GROUPS.get(row) or [name for name in names if name.startswith(row)]
        if not named:
            parser.error(f"no row begins with '{row}'. The rows are {', '.join(names)}")
        chosen.update(named)
    return options, [name for name in names if name in chosen]


def main() -> int:
    options, names = parse()
    threads, clock = (1, "cpu") if options.cpu_time else (2, "wall")
    # This process only checks answers, and its idle threads must not disturb the contenders.
    threadpoolctl.threadpool_limits(1)
    robam.set_threads(1)
    describe_setting(clock, options.avx2)
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as scratch:
        inputs = options.keep or Path(scratch)
        inputs.mkdir(parents=True, exist_ok=True)
        shop = Workshop(options.build, inputs, Path(scratch), clock)
        referee, solo = Referee(options.rounds, threads), Solo(shop, options.rounds, options.limit)
        for name in names:
            print(f"{time.perf_counter() - start:4.0f} s  {name}", file=sys.stderr)
            if name in FEATURES:
                solo.grow(FEATURES[name])
            elif name in SCALE:
                solo.measure(SCALE[name])
            else:
                try:
                    referee.run(list(RACES[name](shop)))
                except (Failed, OutOfTime, FileNotFoundError) as error:
                    print(f"error: {name} failed: {error}", file=sys.stderr)
                    referee.agreed = False
    show("Against the peers", referee.against_peers)
    show("Threads", referee.scaling)
    show("Features", solo.features)
    show("Scale: lookup of 256-bit patterns with labels", solo.scale)
    return 0 if referee.agreed and solo.worked else 1


if __name__ == "__main__":
    sys.exit(main())
