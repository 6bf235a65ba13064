"""The `toolkit` command."""

import signal
import sys

from . import _native


def main() -> None:
    # Python's own handler would never run, as the command does not return to it.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.toolkit(["toolkit", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
