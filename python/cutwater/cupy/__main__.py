"""`python -m cutwater.cupy`."""

import os
import sys

from . import install

USAGE = """usage: python -m cutwater.cupy script.py [argument ...]
       python -m cutwater.cupy -m module [argument ...]

Runs Python with the arguments. There, and in its children, `import cupy` and `import cupyx` give cutwater."""


def main() -> None:
    if sys.argv[1:] in ([], ["-h"], ["--help"]):
        print(USAGE, file=sys.stdout if sys.argv[1:] else sys.stderr)
        sys.exit(0 if sys.argv[1:] else 2)
    install()
    own_options = sys.orig_argv[1 : -len(sys.argv) - 1]
    os.execv(sys.executable, [sys.executable, *own_options, *sys.argv[1:]])


if __name__ == "__main__":
    main()
