"""Loads the extension without the threads that its OpenBLAS would start, which robam never uses."""

import importlib
import os

import numpy  # noqa: F401  First, so that its own OpenBLAS does not see the setting.

_NAME = "OPENBLAS_NUM_THREADS"
_before = os.environ.get(_NAME)
os.environ[_NAME] = "1"
try:
    importlib.import_module("robam._core")
finally:
    if _before is None:
        del os.environ[_NAME]
    else:
        os.environ[_NAME] = _before
