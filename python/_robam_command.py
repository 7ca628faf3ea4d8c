"""Where the installed ``robam`` command starts: before NumPy, and so outside the package."""

import os


def main() -> int:
    # NumPy's OpenBLAS would start a thread for each core, and the command uses none of them.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    from robam import __main__ as command

    return command.main()
