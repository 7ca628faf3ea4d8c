"""No lost work and no wrong answer in Python, and a process that ends cleanly."""

import fcntl
import importlib.util
import json
import os
import pickle
import subprocess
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


def test_a_cue_that_matches_nothing_gets_no_answer():
    bam = robam.BAM().fit(BITS[:3], BITS[3:6, :30])
    recalled = bam.recall(a=BITS[[1, 9]])
    assert recalled.outcome.tolist() == ["stored", "no-match"]
    recalled.save("x.npy")
    for answers in recalled.b, bam.predict(BITS[[1, 9]], max_distance=9), np.load("x.npy"):
        assert answers.tolist() == [BITS[4, :30].tolist(), [0] * 30]
    assert np.array_equal(
        bam.predict(BITS[9])[0], BITS[3 + (BITS[:3] == BITS[9]).sum(1).argmax(), :30]
    )
    assert robam.BAM().fit(BITS[:3], list("pqr")).recall(BITS[[1, 9]]).b.tolist() == ["q", "?"]


def test_labels_take_no_part_in_a_guarantee():
    distances = (BITS[:, None] != BITS).sum(2) + 400 * np.eye(12, dtype=int)
    bam = robam.BAM().fit(BITS, np.arange(12))
    certificate = bam.certify(attack=True)
    assert certificate.guaranteed_flips == (distances.min() - 1) // 2
    assert certificate.from_b is None
    assert {row["from"] for row in certificate.rows} == {"a"}
    assert f"the ceiling is {certificate.guaranteed_flips}." in certificate._repr_html_()
    with pytest.raises(ValueError, match="holds labels"):
        bam.witness(0, "b")


PRELUDE = """
import os, signal, threading, time, joblib, robam, numpy as np
bam, bits = robam.BAM().fit("letters"), np.random.default_rng(0).random((300, 900)) < 0.5
bam.save("m")
def endless(**options):
    robam.BAM("bp", epochs=10**7, hidden=64).fit("letters", **options)
"""


@pytest.mark.parametrize(
    "work",
    [
        "endless()",
        "endless(progress=lambda *_: time.sleep(0.1))",
        "bam.recall(a=bam.pairs_.a)",
        "robam.load('m').save('copy')",
        "robam.BAM('pseudo-inverse').fit(bits)",
    ],
)
def test_python_exits_while_a_daemon_thread_is_inside(python, work):
    script = f"""{PRELUDE}
def work():
    while True:
        {work}
for _ in range(2):
    threading.Thread(target=work, daemon=True).start()
time.sleep(0.3)
class SlowToGo:
    def __del__(self, sleep=time.sleep):
        sleep(0.2)  # So that the threads ask for the GIL while Python is exiting.
slow = SlowToGo()
raise SystemExit(7)
"""
    python("-c", script, statuses=[7])


def test_ctrl_c_under_joblibs_threads_is_a_keyboard_interrupt(python):
    script = f"""{PRELUDE}
threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    joblib.Parallel(2, backend="threading")(
        joblib.delayed(bam.evaluate)("noise:sigma=1", trials=5) for _ in range(10**6))
except KeyboardInterrupt:
    raise SystemExit(7)
"""
    python("-c", script, statuses=[7])


def test_importing_starts_no_thread_and_leaves_the_environment(python):
    script = """
import os, numpy
before = len(os.listdir("/proc/self/task")), dict(os.environ)
import robam
assert (len(os.listdir("/proc/self/task")), dict(os.environ)) == before
"""
    python("-c", script)


def test_the_installed_command_starts_no_thread(python):
    script = """
import os, sys, _robam_command
sys.argv = ["robam", "--version"]
print(_robam_command.main(), len(os.listdir("/proc/self/task")))
"""
    assert python("-c", script).endswith("\n0 1\n")


@pytest.fixture
def licences(root):
    path = root / "scripts/add_wheel_licences.py"
    spec = importlib.util.spec_from_file_location("licences", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    Path("wheel/robam-1.dist-info").mkdir(parents=True)
    Path("wheel/robam-1.dist-info/METADATA").write_text("Name: robam\n\nThe manual\n")
    return module


@pytest.mark.skipif(
    not Path("/usr/share/doc/libfmt-dev/copyright").exists(), reason="needs Debian's notices"
)
def test_a_wheel_gets_the_licences_of_what_is_in_it(licences):
    Path("main.cc").write_text("#include <fmt/core.h>\nint main() {}")
    Path("build").mkdir()
    archive = subprocess.check_output(["c++", "-print-file-name=liblapacke.a"], text=True).strip()
    Path("build/build.ninja").write_text(
        "rule cxx\n"
        f"  command = c++ -MD -MF d -x c++ - <../main.cc -x none {archive}"
        " -Wl,--no-as-needed -lz -o $out\n  deps = gcc\n  depfile = d\nbuild robam_python: cxx\n"
    )
    subprocess.run(["ninja", "-C", "build"], check=True)
    Path("wheel/robam.libs").mkdir()
    Path("wheel/robam.libs/libz-0123abcd.so.1").touch()
    files = licences.copied_libraries(Path("wheel"), Path("build/robam_python"))
    licences.add_licences(Path("wheel"), files | licences.built_in_files(Path("build")))
    head, description = Path("wheel/robam-1.dist-info/METADATA").read_text().split("\n\n")
    assert description == "The manual\n"
    for package in "zlib1g", "libfmt-dev", "liblapacke-dev":
        assert f"License-File: third-party/{package}/copyright" in head
        copy = Path("wheel/robam-1.dist-info/licenses/third-party", package, "copyright")
        assert copy.read_bytes() == Path("/usr/share/doc", package, "copyright").read_bytes()


def test_a_wheel_is_refused_if_a_licence_cannot_be_found(licences, monkeypatch):
    library = Path("env/lib/libx.so").resolve()
    with pytest.raises(SystemExit, match="libx.so"):
        licences.add_licences(Path("wheel"), {library})
    for folder in "env/conda-meta", "x-1/info/licenses":
        os.makedirs(folder)
    Path("x-1/info/licenses/COPYING").write_text("terms")
    record = {"name": "x", "files": ["lib/libx.so"], "extracted_package_dir": "x-1"}
    Path("env/conda-meta/x-1.json").write_text(json.dumps(record))
    monkeypatch.setenv("CONDA_PREFIX", "env")
    licences.add_licences(Path("wheel"), {library})
    assert Path("wheel/robam-1.dist-info/licenses/third-party/x/COPYING").read_text() == "terms"
