"""No edit is lost to another thread, another process or a save."""

import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import robam

BITS = np.random.default_rng(0).choice(np.int8([-1, 1]), (12, 400))


def at_once(edits):
    start = threading.Barrier(len(edits))
    with ThreadPoolExecutor(len(edits)) as pool:
        list(pool.map(lambda edit: (start.wait(), edit()), edits))


def test_edits_of_one_memory_by_several_threads_all_land():
    bam = robam.BAM("sra").fit(BITS[:4], labels="abcd")
    adds = [lambda k=k: bam.add(BITS[k], labels=[f"new {k}"]) for k in range(4, 8)]
    at_once([*adds, lambda: bam.remove("a"), lambda: bam.remove("b")])
    assert sorted(bam.pairs_.a.tolist()) == sorted(BITS[2:8].tolist())
    assert len(pickle.loads(pickle.dumps(bam)).pairs_) == 6


def test_edits_of_one_file_by_threads_and_the_command_all_land(command):
    robam.BAM("sra").fit(BITS[:4]).save("m")
    np.save("more.npy", BITS[7:8])

    def add(pair):
        with robam.edit("m") as bam:
            bam.add(BITS[pair])

    adds = [lambda k=k: add(k) for k in range(4, 7)]
    at_once([*adds, lambda: command("add", "m", "more.npy", "-o", "m")])
    assert sorted(robam.load("m").pairs_.a.tolist()) == sorted(BITS[:8].tolist())
    with pytest.raises(KeyError), robam.edit("m") as bam:
        bam.remove(0)
        raise KeyError
    assert len(robam.load("m").pairs_) == 8


def test_saving_does_not_undo_an_edit_made_since_loading():
    robam.BAM().fit(BITS[:4]).save("m")
    first, second = robam.load("m"), robam.load("m")
    first.add(BITS[4]).save("m")
    first.add(BITS[5]).save("m")
    with pytest.raises(ValueError, match=r"robam\.edit"):
        second.add(BITS[6]).save("m")
    assert np.array_equal(robam.load("m").pairs_.a, BITS[:6])
    second.save("elsewhere")
    second.fit(BITS[:2]).save("m")
    assert len(robam.load("m").pairs_) == 2


def test_saving_replaces_only_a_model_or_an_empty_file():
    np.save("mine.npy", BITS)
    with pytest.raises(ValueError, match="not a robam model"):
        robam.BAM().fit(BITS).save("mine.npy")
    assert np.array_equal(np.load("mine.npy"), BITS)
