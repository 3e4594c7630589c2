"""`python -m cutwater.cupy`."""

import sys

from .._programs import become
from . import install

USAGE = """usage: python -m cutwater.cupy script.py [argument ...]
       python -m cutwater.cupy -m module [argument ...]

Runs Python with the arguments. There, and in its children, `import cupy` and `import cupyx` give cutwater."""


def _own_options() -> list[str]:
    """Those before `-m`, which may be joined to other letters and to the module's name."""
    options = sys.orig_argv[1 : 1 - len(sys.argv)]
    if not options[-1].startswith("-"):
        options.pop()
    letters = options.pop().partition("m")[0]
    return options if letters == "-" else [*options, letters]


def main() -> None:
    if sys.argv[1:] in ([], ["-h"], ["--help"]):
        print(USAGE, file=sys.stdout if sys.argv[1:] else sys.stderr)
        sys.exit(0 if sys.argv[1:] else 2)
    if sys.flags.ignore_environment:
        sys.exit("cutwater.cupy works through PYTHONPATH, which -E and -I ignore. Leave them out.")
    install()
    become(sys.executable, [*_own_options(), *sys.argv[1:]])


if __name__ == "__main__":
    main()
