"""The ``robam`` command, which is compiled into the extension's file."""

import ctypes
import os
import sys

from robam import _core


def main() -> int:
    words = [b"robam", *map(os.fsencode, sys.argv[1:])]
    argv = (ctypes.c_char_p * (len(words) + 1))(*words)
    return int(ctypes.CDLL(_core.__file__).RobamMain(len(words), argv))


if __name__ == "__main__":
    sys.exit(main())
