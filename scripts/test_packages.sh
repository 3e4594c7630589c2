#!/usr/bin/env bash
# Installs the project as its users do, outside the checkout, and runs examples against the installed files
# with any CUDA toolkit hidden. It takes the wheel from the last commit, and the rest from the `dev` build.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
source "$checkout/scripts/expect_output.sh"
commit=$(git -C "$checkout" rev-parse HEAD)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp "$checkout"/examples/* .
cp "$checkout"/tests/package/* .

# Runs a command with a bare environment, in a mount namespace whose toolkit folders are empty.
without_toolkit() {
  unshare --map-root-user --mount bash -euc '
    for toolkit in /usr/local/cuda* /opt/cuda*; do
      if [[ -d $toolkit ]]; then mount -t tmpfs none "$toolkit"; fi
    done
    exec env -i PATH=/usr/bin:/bin HOME="$PWD" "$@"' - "$@"
}

# Expects the command to print some text, whether or not it succeeds.
expect_message() {
  local output
  output=$(without_toolkit "${@:2}" 2>&1) || true
  [[ $output == *"$1"* ]] || { echo "${*:2} printed '$output' instead of '$1'" && exit 1; }
}

# Expects the command to succeed, and to print some text.
expect() { expect_output "$1" without_toolkit "${@:2}"; }

# These settings match the `dev` preset's, so that ccache, where it is in use, has the library's objects.
python3 -m venv environment
cached() { sed -n "s/^$1:[A-Z]*=//p" "$checkout/build/dev/CMakeCache.txt"; }
CXX=$(cached CMAKE_CXX_COMPILER) CMAKE_EXECUTABLE=$(cached CMAKE_COMMAND) \
  environment/bin/pip install --quiet "git+file://$checkout@$commit" \
  --config-settings build-dir=build/dev \
  --config-settings cmake.define.CMAKE_CXX_FLAGS_RELEASE=-O2 \
  --config-settings cmake.define.CUTWATER_WERROR="$(cached CUTWATER_WERROR)"
python=environment/bin/python
expect "1.0 + 2.0 = 3.0" $python embedded_ptx.py
expect "[400. 400. 400. 400. 400.   0.]" $python add_and_square.py
expect "2 launches" $python strided_copies.py

expect 8.14 $python -c 'import cutwater as cw
out = cw.zeros(1)
cw.compile("""#include <algorithm>
#include <iostream>
#include <thrust/complex.h>
__global__ void k(double* o) { *o = thrust::abs(thrust::complex<double>(3, std::min(uint(4), 9u))) + M_PI; }""").kernel("k")(out, threads=1)
print(out.item())'

environment/bin/pip install --quiet pytest
expect cutwater_device $python -m pytest --fixtures strided_copies.py

without_toolkit environment/bin/cutwater info --json >info.json
installed() { $python -c "import json; print(json.load(open('info.json'))$1)"; }
nvrtc=CUTWATER_NVRTC=$(installed "['nvrtc']['path']")

expect libcudart.so.13 environment/bin/cutwater exec printenv LD_PRELOAD

cp "$(installed "['vector_library']")" Vector.dll
expect "400.0 400.0 400.0 400.0 400.0" $python vector_ctypes.py

library=$(installed "['c_library']")
cc -std=c11 add_and_square.c -I"$(installed "['include_dir']")" "$library" -Wl,-rpath,"${library%/*}" -o from_wheel
expect "400 400 400 400 400" ./from_wheel
[[ $(echo "$library"*) == "$library" ]] || { echo "The wheel has its C library twice: $library*" && exit 1; }

# The static library finds the wheels' NVRTC with no setting.
cmake -B on_wheel -G Ninja -Dcutwater_DIR="$(installed "['cmake_dir']")" >/dev/null
cmake --build on_wheel --target strided_copies >/dev/null
expect "2 launches" on_wheel/strided_copies

cmake --install "$checkout/build/dev" --prefix prefix >/dev/null
cmake -B found -G Ninja -DCMAKE_PREFIX_PATH="$scratch/prefix" "-D$nvrtc" >/dev/null
cmake --build found >/dev/null
expect "2 launches" "$nvrtc" found/strided_copies
expect 314 found/embedded

export PKG_CONFIG_PATH=$scratch/prefix/lib/pkgconfig
read -ra flags < <(pkg-config --cflags --libs cutwater_c)
cc add_and_square.c "${flags[@]}" -o from_pkg_config
expect "400 400 400 400 400" "$nvrtc" LD_LIBRARY_PATH=prefix/lib ./from_pkg_config

# As a subproject it is only configured, since building it again would take minutes.
cmake -B fetched -G Ninja -DFETCH_FROM="$checkout" -DFETCH_TAG="$commit" >/dev/null 2>fetch.log || { cat fetch.log && exit 1; }

# With the wheel's library, since building the crate's own would take minutes. scripts/release.sh does that.
if command -v cargo >/dev/null; then
  cargo new --quiet --vcs none rust_user
  mv add_and_square.rs rust_user/src/main.rs
  echo "cutwater = { git = \"file://$checkout\", rev = \"$commit\" }" >>rust_user/Cargo.toml
  CARGO_HOME=$scratch/cargo CUTWATER_LIB_DIR=${library%/*} cargo build --quiet --manifest-path rust_user/Cargo.toml
  expect "[400.0, 400.0, 400.0, 400.0, 400.0]" rust_user/target/debug/rust_user
fi

if [[ -f prefix/share/cutwater/cutwater.jar ]]; then
  java=("${JAVA_HOME:+$JAVA_HOME/bin/}java" --enable-native-access=ALL-UNNAMED -cp prefix/share/cutwater/cutwater.jar)
  expect "[400.0, 400.0, 400.0, 400.0, 400.0]" "$nvrtc" "${java[@]}" AddAndSquare.java
  expect_message "pip install nvidia-cuda-nvrtc" "${java[@]}" AddAndSquare.java
fi
