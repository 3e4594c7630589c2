# Sourced in the checkout's root: makes .venv with what builds and tests need, and puts it in use.

[[ -x .venv/bin/pip ]] || python3 -m venv .venv
export PATH="$PWD/.venv/bin:$PATH"
pip install --quiet "pip>=25.1"
pip install --quiet --group build --group nvrtc --group test

# The Python package finds NVIDIA's wheels by itself; the C++ tests have to be told.
wheels=$(python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')/nvidia
export CUTWATER_NVRTC="${CUTWATER_NVRTC:-$wheels/cu13/lib}"
