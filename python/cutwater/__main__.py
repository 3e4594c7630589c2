"""The `cutwater` command, which is a native program in this package."""

import os
import sys

from ._programs import become


def main() -> None:
    # So that it finds the same NVIDIA wheels as `import cutwater`, even those outside this package's folder.
    os.environ["CUTWATER_PYTHON_PATH"] = "\n".join(map(os.path.abspath, filter(None, sys.path)))
    name = "cutwater.exe" if sys.platform == "win32" else "cutwater"
    become(os.path.join(os.path.dirname(__file__), "bin", name), sys.argv[1:])


if __name__ == "__main__":
    main()
