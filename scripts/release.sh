#!/usr/bin/env bash
# Builds the last commit's packages into dist/, from a clean clone, and runs the main job from each outside the checkout.
# It needs Linux on x86-64, with micromamba, cargo, GCC 12 or later, and what scripts/windows.sh needs.
set -euo pipefail
cd "$(dirname "$0")/.."

usage() {
  cat >&2 <<END
Usage: $0 [PART...]     (all of them by default)
  sdist             The source package.
  x86_64, aarch64   Wheels for manylinux_2_28.
  windows           Wheels for Windows on x86-64.
  jar               One jar with the C library of each kind of wheel, which must be in dist/.
  crate             The Rust crate, with the C++ sources inside it.
PYTHONS lists the versions that get wheels: "$pythons".
END
  exit 2
}

# The extension reads Python's objects through macros, which the stable ABI would turn into calls in each small operation.
# So each version has a wheel of its own. They share the library's objects, through ccache.
pythons=${PYTHONS:-3.10 3.11 3.12 3.13 3.14}
(($#)) || set -- sdist x86_64 aarch64 windows jar crate
for part; do [[ $part =~ ^(sdist|x86_64|aarch64|windows|jar|crate)$ ]] || usage; done

dist=$PWD/dist
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
git diff --quiet HEAD || echo "Changes that are not committed are left out." >&2
git clone --quiet . "$scratch/clone"
cd "$scratch/clone"
source scripts/manylinux.sh
version=$(sed -n 's/^version = "\(.*\)"$/\1/p' pyproject.toml)
mkdir -p "$dist"

# Makes an empty folder for a user of the part $1, with copies of the other arguments, and goes there.
become_user() {
  mkdir "$scratch/$1"
  cp "${@:2}" "$scratch/$1"
  cd "$scratch/$1"
}

# Prints the path of the wheel for the platform $1, and for the version of Python $2 or else any.
wheel_for() {
  local python_tag=cp${2:-*}
  compgen -G "$dist/cutwater-$version-${python_tag/./}-*$1.whl" | tail -n 1 ||
    { echo "dist/ has no wheel for $1. Build that part first." >&2 && false; }
}

# Installs NVRTC, as a user of Java or Rust is told to.
use_nvrtc() {
  use_processor x86_64
  use_python "${pythons%% *}"
  install_packages "$scratch/nvrtc" nvidia-cuda-nvrtc
  export CUTWATER_NVRTC=$scratch/nvrtc/nvidia/cu13/lib
}

# Expects the Vector library in the wheel $1 to hold PTX of the version $2, since a later one needs a later driver.
check_embedded_ptx() {
  python -m zipfile --extract "$1" build/unpacked
  expect_output ".version $2" grep --recursive --text --include '*Vector.*' '^[.]version' build/unpacked
  rm -r build/unpacked
}

sdist() {
  use_processor x86_64
  use_python "${pythons%% *}"
  PYTHONPATH=$build_packages "$python" -c "from scikit_build_core.build import build_sdist; build_sdist('$dist')"
  # Its wheel is made as the others are, so ccache has the objects.
  become_user sdist examples/add_and_square.py
  tar --extract --strip-components 1 --file "$dist/cutwater-$version.tar.gz"
  build_wheel built
  check_wheel built/*.whl
}

# For the processor $1, with PTX of the version $2.
linux_wheels() {
  use_processor "$1"
  for each in $pythons; do
    use_python "$each"
    build_wheel "$dist"
    wheel=$(wheel_for "$1" "$each")
    check_wheel "$wheel"
    check_embedded_ptx "$wheel" "$2"
  done
}

x86_64() { linux_wheels x86_64 8.0; }
aarch64() { linux_wheels aarch64 8.3; }

windows() {
  use_processor x86_64
  for each in $pythons; do
    PYTHON_VERSION=$each scripts/windows.sh tools wheel "$dist"
    wheel=$(wheel_for win_amd64 "$each")
    PYTHON_VERSION=$each scripts/windows.sh check "$wheel"
    check_embedded_ptx "$wheel" 8.0
  done
}

jar() {
  use_nvrtc
  if [[ -z ${JAVA_HOME:-} ]]; then
    conda_environment "$tools/jdk" openjdk=22
    export JAVA_HOME=$tools/jdk
  fi
  for kind in x86_64 aarch64 win_amd64; do
    wheel=$(wheel_for $kind)
    python -m zipfile --extract "$wheel" "build/$kind"
  done
  java/jar.sh build/{x86_64,aarch64}/cutwater/native/libcutwater_c.so build/win_amd64/cutwater/bin/cutwater_c.dll \
    "$dist/cutwater-$version.jar"
  become_user jar examples/AddAndSquare.java
  expect_output "[400.0, 400.0, 400.0, 400.0, 400.0]" \
    "$JAVA_HOME/bin/java" --enable-native-access=ALL-UNNAMED -cp "$dist/cutwater-$version.jar" AddAndSquare.java
}

crate() {
  use_nvrtc
  mkdir rust/native
  cp -r CMakeLists.txt cmake include kernels src tools rust/native
  cargo package --quiet --manifest-path rust/Cargo.toml --allow-dirty --no-verify --target-dir build/crate
  cp "build/crate/package/cutwater-$version.crate" "$dist"
  become_user crate tests/package/add_and_square.rs
  tar --extract --file "$dist/cutwater-$version.crate"
  cargo init --quiet --vcs none --name user
  mv add_and_square.rs src/main.rs
  echo "cutwater = { path = \"cutwater-$version\" }" >>Cargo.toml
  expect_output "[400.0, 400.0, 400.0, 400.0, 400.0]" env CUTWATER_STATIC=1 cargo run --quiet
}

for part; do
  echo "== $part (at ${SECONDS}s)"
  ("$part")
done
ls -l "$dist"
