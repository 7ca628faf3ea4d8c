"""Times the rows of a race in turns, and compares their answers."""

from contextlib import ExitStack
from dataclasses import dataclass, field
from statistics import median

import numpy as np
from rows import Contender, Row
from tables import Table, duration, figure, megabytes, timing

# A slow contender sits out once it has had so many timed turns, which took so many seconds in all.
ENOUGH = ((3, 2), (1, 6))


@dataclass
class Referee:
    rounds: int
    most_threads: int
    against_peers: Table = field(default_factory=list)
    scaling: Table = field(default_factory=list)
    agreed: bool = True

    def run(self, rows: list[Row]) -> None:
        turns = {}
        for row in rows:
            threads = min(row.threads, self.most_threads)
            # A peer is credited with its time on one thread, if that is better.
            turns |= {(peer, count): [] for peer in row.peers.values() for count in (threads, 1)}
            counts = (threads, 1, self.most_threads) if row.scaling else (threads,)
            turns |= {(row.ours, count): [] for count in counts}
        with ExitStack() as stack:
            contenders = [*dict.fromkeys(contender for contender, _ in turns)]
            for contender in contenders:
                stack.enter_context(contender)
            self._take_turns(turns)
            peaks = {contender: megabytes(contender.peak_bytes()) for contender in contenders}
            for row in rows:
                self._compare(row, turns, peaks)
                if row.scaling and self.most_threads > 1:
                    self._compare_threads(row, turns)

    def _take_turns(self, turns: dict[tuple[Contender, int], list[float]]) -> None:
        """Each list begins with the turn that warms up."""
        cache_filler = np.zeros(2**25, np.int32)
        for _ in range(self.rounds + 1):
            for (contender, threads), seconds in turns.items():
                timed = seconds[1:]
                if not any(len(timed) >= count and sum(timed) >= total for count, total in ENOUGH):
                    cache_filler += 1  # So that no turn finds its data in the caches.
                    seconds.append(contender.time(threads))

    def _compare(self, row: Row, turns: dict, peaks: dict[Contender, str]) -> None:
        threads = min(row.threads, self.most_threads)
        first, *ours = turns[row.ours, threads]
        rivals = [(name, turns[x, n][1:]) for name, x in row.peers.items() for n in (threads, 1)]
        title, theirs = min(rivals, key=lambda rival: median(rival[1]))
        beaten = "".join(f" (faster than {name})" for name in row.peers if name != title)
        ratio = median(theirs) / median(ours)
        agreed, seen = True, ""
        if row.check:
            answer = row.ours.answer(threads)
            agreed, seen = min(row.check(answer, x.answer(threads)) for x in row.peers.values())
        self.agreed &= bool(agreed)
        self.against_peers.append(
            {
                "Work": row.work + ", two threads" * (threads > 1),
                "Against": title + beaten,
                "robam": timing(ours),
                "First call": duration(first),
                "Peer": timing(theirs),
                "Ratio": f"{figure(ratio)}x",
                "Peak memory": f"{peaks[row.ours]} / {peaks[row.peers[title]]}",
                "Answers": seen if agreed else f"**disagree**: {seen}",
            }
        )

    def _compare_threads(self, row: Row, turns: dict) -> None:
        counts = (1, self.most_threads)
        one, more = (turns[row.ours, count][1:] for count in counts)
        gain = median(one) / median(more)
        identical = len({row.ours.answer(count).tobytes() for count in counts}) == 1
        self.agreed &= identical
        self.scaling.append(
            {
                "Work": row.work,
                "One thread": timing(one),
                "Gain on two": f"{gain:.2f}x",
                "Answers": "identical" if identical else "**differ**",
            }
        )
