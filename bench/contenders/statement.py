"""Times one statement of Python: statement.py STATEMENT REPORT CLOCK OPTIONS NAME=PATH...

Each NAME stands for what its file holds, but `out` and `path` stay paths. Reading those files and
importing are not timed. The seconds are written to REPORT.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np

import robam

statement, report, clock, options, *files = sys.argv[1:]
names = {"robam": robam, "options": json.loads(options)}
for name, path in (word.split("=", 1) for word in files):
    load = {"out": Path, "path": Path, "bam": robam.load}.get(name, np.load)
    names[name] = load(path)
for word, late_import in ("Classifier", "Classifier"), ("to_torch", "torch"):
    if word in statement:
        getattr(robam, late_import)

now = time.process_time if clock == "cpu" else time.perf_counter
code = compile(statement, "statement", "exec")
start = now()
exec(code, names)
Path(report).write_text(str(now() - start))
