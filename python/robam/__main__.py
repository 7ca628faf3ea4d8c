"""The ``robam`` command, which is compiled into the extension."""

import os
import sys

from robam import _core


def main() -> int:
    return _core.main([os.fsencode(argument) for argument in sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
