"""No edit is lost to another thread, another process or a save."""

import fcntl
import os
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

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


def is_locked(path):
    with open(path) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def test_an_edit_holds_its_file_to_the_end_of_the_block():
    robam.BAM().fit(BITS[:4]).save("m")
    os.symlink("m", "link")
    os.mkdir("elsewhere")
    path = Path("m").absolute()
    with robam.edit("m") as bam:
        for pair, name in enumerate(["m", "link", path, "copy"], 4):
            bam.add(BITS[pair]).save(name)
            assert is_locked(path)
        assert not is_locked("copy")
        os.chdir("elsewhere")
    assert not is_locked(path) and os.listdir() == []
    assert np.array_equal(robam.load(path).pairs_.a, BITS[:8])


FORKED_EDIT = """
import fcntl, os, sys, robam
def state():
    try:
        fcntl.flock(open("m"), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return "locked"
    return "free"
robam.BAM().fit("110000,001100").save("m")
with robam.edit("m") as bam:
"""


@pytest.mark.parametrize(("leaving", "status"), [("sys.exit()", "0"), ("bam.remove(0)", "1")])
def test_a_child_that_leaves_the_block_neither_unlocks_nor_saves(python, leaving, status):
    block = f"""
    if os.fork() == 0:
        {leaving}
    else:
        print(os.waitstatus_to_exitcode(os.wait()[1]), state(), len(robam.load("m").pairs_))
"""
    assert python("-c", FORKED_EDIT + block).split() == [status, "locked", "2"]


@pytest.mark.parametrize(("parent", "pairs"), [("bam.add('000011')", 4), ("os._exit(0)", 3)])
def test_a_forked_child_waits_its_turn_and_keeps_no_lock_alive(python, parent, pairs):
    block = f"""
    import signal, time
    if os.fork() == 0:
        signal.alarm(60)
        with robam.edit("m") as own:
            own.add("101010")
        os._exit(0)
    time.sleep(0.3)
    {parent}
"""
    python("-c", FORKED_EDIT + block)  # This also waits for the child, which shares its output.
    assert len(robam.load("m").pairs_) == pairs


def test_only_a_model_replaces_a_model():
    bam = robam.BAM("hebbian").fit(BITS[:3])
    rows = robam.compare(BITS[:3], methods=["hebbian"], attacks=["flip:count=1,9"], seeds=1)
    bam.export("chip")
    exported = next(Path("chip").glob("*.npy"))
    exported.unlink()
    for path, write in (
        (Path("page.html"), lambda: rows.report("page.html")),
        (Path(f"{next(iter(rows.figures()))}.svg"), lambda: rows.figures(".")),
        (exported, lambda: bam.export("chip")),
    ):
        bam.save(path)
        before = path.read_bytes()
        with pytest.raises(ValueError, match=path.name):
            write()
        assert path.read_bytes() == before


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_an_edit_keeps_the_owner_and_the_group():
    robam.BAM().fit(BITS[:4]).save("m")
    os.chown("m", 61001, 61000)
    with robam.edit("m") as bam:
        bam.add(BITS[4])
    assert (os.stat("m").st_uid, os.stat("m").st_gid) == (61001, 61000)
