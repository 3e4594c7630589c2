#!/usr/bin/env bash
# Builds everything and runs every test. It needs a C++20 compiler and Python; the rest goes into .venv.
# The Java tests also run where there are JDK 22 or later and JUnit. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."

[[ -x .venv/bin/pip ]] || python3 -m venv .venv
export PATH="$PWD/.venv/bin:$PATH"
pip install --quiet "pip>=25.1"
pip install --quiet --group build --group nvrtc --group test

# The Python package finds NVIDIA's wheels by itself; the C++ tests have to be told.
wheels=$(python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')/nvidia
export CUTWATER_NVRTC="${CUTWATER_NVRTC:-$wheels/cu13/lib}"

jobs=$(nproc)
cmake --preset dev -DCUTWATER_PYTHON=ON -DPython_EXECUTABLE="$PWD/.venv/bin/python" "$@"
cmake --build --preset dev --parallel "$jobs"
ctest --preset dev --parallel "$jobs"
PYTHONPATH="$PWD/build/dev/python" pytest --numprocesses "$jobs"
