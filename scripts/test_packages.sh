#!/usr/bin/env bash
# Installs the project as its users do, outside the checkout, and runs examples against the installed files
# with any CUDA toolkit hidden. It takes the Python package from the last commit, and the C++ one from the
# `dev` build.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Runs a command with a bare environment, in a mount namespace whose toolkit folders are empty.
without_toolkit() {
  unshare --map-root-user --mount bash -euc '
    for toolkit in /usr/local/cuda* /opt/cuda*; do
      if [[ -d $toolkit ]]; then mount -t tmpfs none "$toolkit"; fi
    done
    exec env -i PATH=/usr/bin:/bin HOME="$PWD" "$@"' - "$@"
}

# These settings match the `dev` preset's, so that ccache, where it is in use, has the library's objects.
python3 -m venv environment
environment/bin/pip install --quiet "git+file://$checkout@$(git -C "$checkout" rev-parse HEAD)" \
  --config-settings build-dir=build/dev \
  --config-settings cmake.define.CMAKE_CXX_FLAGS_RELEASE=-O2 \
  --config-settings cmake.define.CUTWATER_WERROR=ON
cp "$checkout"/examples/*.py .
for example in *.py; do
  echo "$example"
  without_toolkit environment/bin/python "$example"
done

cmake --install "$checkout/build/dev" --prefix prefix >/dev/null
cp -r "$checkout/tests/package" project
cp "$checkout/examples/strided_copies.cpp" project
cmake -S project -B project/build -G Ninja -DCMAKE_PREFIX_PATH="$scratch/prefix" >/dev/null
cmake --build project/build
nvrtc=$(echo "$scratch"/environment/lib/python*/site-packages/nvidia/cu13/lib)
without_toolkit CUTWATER_NVRTC="$nvrtc" project/build/strided_copies
