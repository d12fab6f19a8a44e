"""The `lookdev` command."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    # The program would inherit Python's choice to ignore these.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    program = str(Path(__file__).parent / "bin/lookdev")
    os.execv(program, [program, *sys.argv[1:]])


if __name__ == "__main__":
    main()
