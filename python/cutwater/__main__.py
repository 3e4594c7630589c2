"""The `cutwater` command, which is a native program in this package."""

import os
import sys

from ._programs import become


def main() -> None:
    name = "cutwater.exe" if sys.platform == "win32" else "cutwater"
    become(os.path.join(os.path.dirname(__file__), "bin", name), sys.argv[1:])


if __name__ == "__main__":
    main()
