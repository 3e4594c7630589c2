"""Runs Python in a process of its own."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import cutwater

ROOT = Path(__file__).parents[3]
BUILD = Path(cutwater.__file__).parents[2]

not_under_sanitizer = pytest.mark.skipif(
    "CUTWATER_TEST_SANITIZED" in os.environ, reason="compute-sanitizer changes what this test looks at"
)

ON_WINDOWS = sys.platform == "win32"


def needs_linux(what):
    return pytest.mark.skipif(ON_WINDOWS, reason=f"Windows has no {what}")


def run(*arguments, device=None, **variables):
    if device is not None:
        variables["CUTWATER_DEVICE"] = device
    return subprocess.run(
        [sys.executable, "-W", "error", *map(str, arguments)],
        env=os.environ | {name: str(value) for name, value in variables.items()},
        capture_output=True,
        text=True,
        timeout=300,
    )


def output_of(*arguments, **variables):
    """What the process prints. It must succeed, and write nothing to stderr."""
    result = run(*arguments, **variables)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout.strip()


def output_of_code(code, **variables):
    return output_of("-c", "import cutwater as cw\n" + textwrap.dedent(code), **variables)
