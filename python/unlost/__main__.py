"""Becomes the `unlost` command, which is a native program inside the package."""

import os
import signal
import sys
from typing import NoReturn

from . import _backend


def main() -> NoReturn:
    # The wheel has no backend of its own.
    if sys.argv[1:2] == ["info"] and not os.environ.get("UNLOST_BACKEND"):
        os.environ["UNLOST_BACKEND"] = _backend.own_library()
    # Python ignores these, and the program would inherit that.
    for number in [signal.SIGPIPE, signal.SIGXFSZ]:
        signal.signal(number, signal.SIG_DFL)
    os.execv(_backend.COMMAND, [_backend.COMMAND, *sys.argv[1:]])


if __name__ == "__main__":
    main()
