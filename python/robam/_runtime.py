"""The library's threads."""

import os

from robam import _core
from robam._options import whole_number


def set_threads(count: int) -> None:
    """Set the number of threads for the whole process; 0 means one per core, within any CPU quota.

    It starts as ``OMP_NUM_THREADS``, or else 0. No result depends on it.
    """
    _core.set_threads(whole_number(count, "count", bits=31))


def get_threads() -> int:
    """The number of threads that robam uses."""
    return _core.threads()


# joblib and Dask set this in their workers, so that together they use each core once.
if (_limit := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
    set_threads(min(int(_limit), _core.threads()))
