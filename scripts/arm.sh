#!/usr/bin/env bash
# Builds for Linux on aarch64, and tests under QEMU, on an x86-64 machine that has micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/manylinux.sh

usage() {
  cat >&2 <<END
Usage: $0 STAGE...
  tools        Installs the compiler, QEMU, Python and its packages, in $tools.
  build        Builds the Python package, in build/arm.
  test         Runs the GPU's recorded answers, and a few Python tests that compile kernels.
  long         Builds and runs all the C++ tests, and a wider sample of the Python tests.
  wheel DEST   Builds the wheel into that folder.
  check WHEEL  Runs the main job from it, outside the checkout.
PYTHON_VERSION is 3.11 and OPTIMIZATION is -O3, unless they are set.
END
  exit 2
}

short_sample=(tests/backend/cpu/gpu_answers tests/python/launches/test_hosts.py)
long_sample=(tests/python/launches/test_{arguments,checker,cpu_device,faults,kernel_report,later_instructions}.py
  tests/python/arrays/test_{dtypes,exactness,host_data,range}.py tests/python/devices/test_{streams,threads}.py
  tests/python/interop/test_{dlpack,npy,pickling}.py)

install_test_packages() { install_packages "$test_packages" --group nvrtc ml_dtypes numpy pytest pytest-xdist scipy; }

# The usual flags are the wheel's, so that each builds from the other's objects. What nvcc builds is for this machine.
build() {
  local gtest=()
  if [[ -d /usr/src/googletest ]]; then gtest=(-DFETCHCONTENT_SOURCE_DIR_GTEST=/usr/src/googletest); fi
  with_toolchain cmake -B build/arm --log-level=WARNING -Wno-deprecated -DCUTWATER_TESTS=ON -DCUTWATER_PYTHON=ON \
    -DPython_EXECUTABLE="$build_python" -DPython_INCLUDE_DIR="${python%/bin/*}/include/python$python_version" \
    -DCMAKE_CXX_FLAGS_RELEASE="${OPTIMIZATION:--O3} -DNDEBUG" \
    -DCUTWATER_NVCC=OFF -DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON "${gtest[@]}"
  with_toolchain cmake --build build/arm --parallel "$jobs" --target "$@"
}

python_tests() {
  PYTHONPATH=$PWD/build/arm/python:$test_packages "${emulator[@]}" "$python" -m pytest --quiet --device=cpu "$@"
}

(($#)) || usage
use_processor aarch64
use_python "${PYTHON_VERSION:-3.11}"
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
test_packages=$tools/aarch64/tests$python_version/site-packages
export CUTWATER_NVRTC=$test_packages/nvidia/cu13/lib

while (($#)); do
  case $1 in
    tools) install_test_packages ;;
    build) build cutwater_python ;;
    test) python_tests -k "not avx" "${short_sample[@]}" ;;
    long)
      build all
      # QEMU 10 aborts when a forked child starts a thread.
      QEMU_EXECVE=$qemu ctest --test-dir build/arm --output-on-failure --parallel "$jobs" --exclude-regex Fork
      # It also ignores a limit on addresses.
      python_tests --numprocesses "$jobs" -k "not fork and not addresses" "${long_sample[@]}"
      ;;
    wheel) (($# > 1)) || usage; build_wheel "$2"; shift ;;
    check) (($# > 1)) || usage; check_wheel "$2"; shift ;;
    *) usage ;;
  esac
  shift
done
