"""Hands the process over to another program."""

import os
import signal
import subprocess
import sys
from typing import NoReturn


def become(program: str, arguments: list[str]) -> NoReturn:
    """Runs the program with this process's input and output, and ends with its status."""
    if sys.platform != "win32":
        os.execv(program, [program, *arguments])
    # There, `execv` would return to the shell at once, and split the arguments that hold spaces.
    signal.signal(signal.SIGINT, lambda *_: None)  # The child hears Ctrl-C too, and decides.
    sys.exit(subprocess.call([program, *arguments]))
