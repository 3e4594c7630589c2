# Sourced in the checkout's root: builds for any Linux with glibc 2.28, on x86-64 or aarch64, from an x86-64 machine that
# has micromamba. Call `use_processor` first.
#
# The tools lie outside the checkout, and ccache is given paths from the checkout's root. So a clone builds from the
# objects of the checkout that it came from.

source scripts/expect_output.sh

tools=${CUTWATER_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/cutwater-tools}

# Makes the conda environment $1 from the other arguments, unless it was already made from the same.
conda_environment() {
  local folder=$1
  shift
  [[ $(cat "$folder/made-from" 2>/dev/null) == "$*" ]] && return
  rm -rf "$folder"
  micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "$@" >/dev/null
  echo "$*" >"$folder/made-from"
}

# Installs the compiler for the processor $1, and sets `emulator` to what goes before the name of one of its programs.
# Whoever links the wheel's static library needs a GCC as new as this one, so it is the oldest that serves.
use_processor() {
  processor=$1
  conda_environment "$tools/common" "auditwheel>=6.4" ccache cmake ninja patchelf python=3.12 uv
  export PATH=$tools/common/bin:$PATH MANYLINUX_PROCESSOR=$processor MANYLINUX_TOOLCHAIN=$tools/$processor/toolchain
  if [[ $processor == aarch64 ]]; then
    platform=linux-aarch64
    conda_environment "$MANYLINUX_TOOLCHAIN" gxx_impl_$platform=14 sysroot_$platform=2.28 qemu-execve-aarch64
    export QEMU_LD_PREFIX=$MANYLINUX_TOOLCHAIN/aarch64-conda-linux-gnu/sysroot
    # Any real system has these two.
    cp --update "$MANYLINUX_TOOLCHAIN"/lib/gcc/*/*/{libgcc_s.so.1,libstdc++.so.6} "$QEMU_LD_PREFIX/lib64"
    qemu=$MANYLINUX_TOOLCHAIN/bin/qemu-execve-aarch64
    # With QEMU_EXECVE, an emulated program can start others of its kind, and none of this machine's.
    emulator=(env QEMU_EXECVE="$qemu" QEMU_LD_PREFIX="$QEMU_LD_PREFIX" "$qemu")
  else
    emulator=()
    platform=linux-64
    conda_environment "$MANYLINUX_TOOLCHAIN" gxx_impl_$platform=12 sysroot_$platform=2.28
  fi
  # Conda's GCC would have each binary look for libraries in the compiler's own folder.
  find "$MANYLINUX_TOOLCHAIN/lib/gcc" -name specs -exec sed -i 's/%{!static:-rpath [^}]*}//' {} +
}

# Installs the processor's own Python of version $1. Sets `python` to the interpreter, `build_python` to a command for it
# that this machine's programs can start, and `build_packages` to a folder with what pyproject.toml needs for a build.
use_python() {
  python_version=$1
  local folder=$tools/$processor/python$1 requirements
  CONDA_OVERRIDE_GLIBC=2.28 conda_environment "$folder" --platform $platform "python=$1"
  python=$folder/bin/python$1
  build_python=$python build_packages=$folder/build-packages
  if [[ $processor == aarch64 ]]; then
    build_python=$folder/bin/emulated-python
    printf '#!/bin/sh\nexec "%s" -0 "$0" "%s" "$@"\n' "$qemu" "$python" >"$build_python"
    chmod +x "$build_python"
  fi
  mapfile -t requirements < <(python -c 'import tomllib
print(*tomllib.load(open("pyproject.toml", "rb"))["build-system"]["requires"], sep="\n")')
  install_packages "$build_packages" "${requirements[@]}"
}

# Installs packages for that Python in the folder $1.
install_packages() {
  uv pip install --quiet --native-tls --python "$tools/common/bin/python" --python-version "$python_version" \
    --python-platform "$processor-manylinux_2_28" --only-binary :all: --target "$@"
}

# Runs a command that configures or builds, with that compiler and Python.
with_toolchain() {
  CMAKE_TOOLCHAIN_FILE=$PWD/cmake/manylinux.cmake CMAKE_GENERATOR=Ninja PYTHONPATH=$build_packages \
    CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1 CCACHE_COMPILERCHECK=content "$@"
}

# Tags the wheel $1 as manylinux_2_28, if auditwheel finds that it needs nothing newer. `auditwheel repair` would take
# that tag only for this machine's processor.
tag_wheel() {
  local report oldest='following platform tag: "manylinux_2_([0-9]+)_'
  report=$(auditwheel show "$1" | tr -s ' \n' ' ')
  if ! [[ $report =~ $oldest ]] || ((BASH_REMATCH[1] > 28)); then echo "$report" >&2 && exit 1; fi
  wheel tags --remove --platform-tag "manylinux_2_28_$processor" "$1"
}

# Builds the wheel for that Python in the folder $1.
build_wheel() {
  rm -rf build/wheel
  SKBUILD_BUILD_DIR=build/wheel with_toolchain "$build_python" -c \
    'from scikit_build_core.build import build_wheel; build_wheel("build/wheel/untagged")'
  tag_wheel build/wheel/untagged/*.whl
  mkdir -p "$1"
  mv build/wheel/untagged/*.whl "$1"
}

# Installs the wheel $1 for that Python, and runs the main job from it. Neither sees the checkout or a compiler.
check_wheel() (
  wheel=$(realpath "$1")
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  cp examples/add_and_square.py "$scratch"
  cd "$scratch"
  install_packages site-packages "$wheel"
  bare() { env -i HOME="$PWD" PYTHONPATH="$PWD/site-packages" "${emulator[@]}" "$@"; }
  expect_output "[400. 400. 400. 400. 400.   0.]" bare "$python" add_and_square.py
  expect_output "$PWD/site-packages/nvidia/cu13/lib/libnvrtc" bare "$python" -m cutwater info
)
