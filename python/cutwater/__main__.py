"""The `cutwater` command, which is a native program in this package."""

import os
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "bin", "cutwater")
    os.execv(program, [program, *sys.argv[1:]])


if __name__ == "__main__":
    main()
