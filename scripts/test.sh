#!/usr/bin/env bash
# Builds everything and runs every test. It needs a C++20 compiler and Python; the rest goes into .venv.
# The Java tests also run where there are JDK 22 or later and JUnit, and the Rust tests where there is
# cargo. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."

source scripts/environment.sh
jobs=$(nproc)
cmake --preset dev -DCUTWATER_PYTHON=ON -DPython_EXECUTABLE="$PWD/.venv/bin/python" "$@"
cmake --build --preset dev --parallel "$jobs"
ctest --preset dev --parallel "$jobs"
if command -v cargo >/dev/null; then rust/check.sh test; fi
PYTHONPATH="$PWD/build/dev/python" pytest --numprocesses "$jobs"
