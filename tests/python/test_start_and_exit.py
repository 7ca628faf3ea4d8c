"""A process that starts without threads and ends cleanly."""

import pytest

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
