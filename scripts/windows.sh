#!/usr/bin/env bash
# Builds for Windows on x86-64 from Debian, and tests under Wine. It needs micromamba.
set -euo pipefail

usage() {
  cat >&2 <<END
Usage: $0 STAGE...
  tools              Installs Wine, the cross compiler and Windows' Python. Every other stage needs them.
  build              Builds the libraries, the command, the Python package and the C++ tests.
  test               Runs the C++ tests and a short set of the Python tests.
  full [OPTION...]   Runs the Python tests on the CPU device. It passes the rest of the line to pytest.
  wheel FOLDER       Builds a wheel there.
  check WHEEL        Installs it outside the checkout, and runs the README's main job.
  run PROGRAM...     Runs a Windows program, or \`python\`, with the package that was built.
PYTHON_VERSION is 3.11 and OPTIMIZATION is -O2, unless they are set. The tools go in $tools.
END
  exit 2
}

root=$(realpath "$(dirname "$0")/..")
version=${PYTHON_VERSION:-3.11}
tools=${CUTWATER_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/cutwater-tools}/windows
windows_python=$tools/python$version
build_python=$tools/linux-python$version
packages=$windows_python/test-packages
build=$root/build/windows/dev
for_windows=(--platform win_amd64 --only-binary :all:)

export PATH=$build_python/bin:$PATH WINDOWS_TOOLCHAIN=$tools/compiler
export CMAKE_TOOLCHAIN_FILE=$root/cmake/windows.cmake CMAKE_GENERATOR=Ninja CMAKE_CXX_COMPILER_LAUNCHER=ccache
export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1 CCACHE_COMPILERCHECK=content
# Wine's own C runtime lacks functions that NumPy calls, so Python's copy of Microsoft's comes first. Wine reads file
# names in the locale's encoding.
export WINEPREFIX=$tools/wine WINEDLLOVERRIDES="mscoree=;mshtml=;ucrtbase=n,b" WINEDEBUG=${WINEDEBUG:--all} LC_ALL=C.UTF-8
export PIP_ROOT_USER_ACTION=ignore
unset DISPLAY PYTHONPATH VIRTUAL_ENV CONDA_PREFIX CUDA_HOME CUDA_PATH CUTWATER_NVRTC CUTWATER_CACHE_DIR

conda_environment() {
  [[ -d $1/conda-meta ]] || micromamba create --quiet --yes --channel conda-forge --prefix "$@" >/dev/null
}

# Installs Windows' wheels of packages in the folder $1, unless it has just those. This machine's pip is quicker than one
# under Wine.
install_packages() {
  local wanted
  wanted=$(printf '%s\n' "${@:2}")
  [[ $(cat "$1/requirements.txt" 2>/dev/null) != "$wanted" ]] || return 0
  rm -rf "$1"
  python -m pip install --quiet --no-compile "${for_windows[@]}" --target "$1" --requirement <(echo "$wanted")
  echo "$wanted" >"$1/requirements.txt"
}

# Prints a list from pyproject.toml, such as "project dependencies".
listed() {
  python -c 'import sys, tomli; print(*tomli.load(sys.stdin.buffer)[sys.argv[1]][sys.argv[2]], sep="\n")' "$@" \
    <"$root/pyproject.toml"
}

tools() {
  if ! command -v wine >/dev/null || [[ ! -d /usr/src/googletest ]]; then
    apt-get update -qq
    apt-get install -qq --no-install-recommends wine wine64 googletest >/dev/null
  fi
  conda_environment "$WINDOWS_TOOLCHAIN" gxx_impl_win-64=15
  conda_environment "$windows_python" --platform win-64 "python=$version"
  # micromamba puts pip in lib/, as on Linux. Wine would give that to Python 3.10, which asks for Lib/ in lower case.
  rm -rf "${windows_python:?}/lib"
  # Debian's Wine aborts in these two. Python 3.12 and later use them only if they are there.
  echo 'import sys, _winapi; sys.modules["_wmi"] = None; vars(_winapi).pop("CopyFile2", None)' \
    >"$windows_python/Lib/sitecustomize.py"
  conda_environment "$build_python" "python=$version" pip tomli ccache cmake ninja
  python -m pip install --quiet wheel --requirement <(listed build-system requires | grep -v nvrtc)
  install_packages "$tools/build-nvrtc" "$(listed build-system requires | grep nvrtc)"
  install_packages "$packages" "$(listed project dependencies)" \
    pytest colorama mpmath scipy scikit-learn einops "dask[array]"
  [[ -d $WINEPREFIX ]] || wineboot --init 2>/dev/null
}

# Prints CMake's arguments. The wheel has the same flags as the build that is tested, so ccache has its objects.
settings() {
  printf '%s\n' -DCMAKE_BUILD_TYPE=Release "-DCMAKE_CXX_FLAGS_RELEASE=${OPTIMIZATION:--O2} -DNDEBUG" \
    "-DCUTWATER_NVRTC=$(find "$tools/build-nvrtc" -name 'nvrtc64_*_0.dll')" \
    "-DPython_EXECUTABLE=$build_python/bin/python" "-DPython_INCLUDE_DIR=$windows_python/include" \
    "-DPython_LIBRARY=$windows_python/libs/python${version/./}.lib" \
    "-DSKBUILD_SOABI=cp${version/./}-win_amd64" "-DNB_SUFFIX=.cp${version/./}-win_amd64.pyd"
}

build() {
  mapfile -t arguments < <(settings)
  cmake -S "$root" -B "$build" "${arguments[@]}" -DCUTWATER_{PYTHON,TESTS,VECTOR}=ON -DCUTWATER_NVCC=OFF \
    -DFETCHCONTENT_SOURCE_DIR_GTEST=/usr/src/googletest -DFETCHCONTENT_TRY_FIND_PACKAGE_MODE=NEVER \
    -Wno-deprecated --log-level WARNING
  cmake --build "$build" --target cutwater_{python,command,vector} {core,cuda}_tests add_and_square strided_copies
}

# Python does not start under Wine if its output is a file that is being appended to, so it gets a pipe.
under_wine() {
  wine "$@" </dev/null 2>&1 | stdbuf -o0 tr -d '\r'
}

run() {
  [[ $1 != python ]] || set -- "$windows_python/python.exe" "${@:2}"
  PYTHONPATH="Z:$build/python;Z:$packages" WINEPATH=Z:$build/src/capi PYTHONUTF8=1 \
    CUTWATER_CACHE_DIR=Z:$root/build/windows/kernel-cache under_wine "$@"
}

# Runs a command, which must print the text $1.
expect_output() {
  local printed
  printed=$("${@:2}") && [[ $printed == *"$1"* ]] || { echo "${*:2} printed: $printed" >&2 && false; }
}

full() {
  (cd "$root" && run python -m pytest --device=cpu -q -p no:cacheprovider "$@")
}

short_set() {
  run "$build/tests/core/core_tests.exe" --gtest_brief=1
  (
    export CUTWATER_NVRTC=Z:$packages/nvidia/cu13/bin/x86_64 # Only Python finds the wheels by itself.
    run "$build/tests/backend/cuda/cuda_tests.exe" --gtest_brief=1
    expect_output "400 400 400 400 400" run "$build/examples/add_and_square.exe"
    expect_output "2 launches on cpu" run "$build/examples/strided_copies.exe"
  )
  full tests/python/{package/test_{systems,vector}.py,devices/test_threads.py,interop/test_npy.py}
}

wheel() {
  local folder=$root/build/windows/wheel
  rm -rf "$folder"
  mkdir -p "$1"
  SKBUILD_BUILD_DIR=$folder SKBUILD_CMAKE_ARGS=$(settings | paste -sd ';') \
    python -m pip wheel --quiet --no-build-isolation --no-deps --wheel-dir "$folder/untagged" "$root"
  mv "$folder/untagged/$(python -m wheel tags --platform-tag win_amd64 "$folder"/untagged/*.whl)" "$1"
}

# The user's folder has a name that no code page can spell, and holds NVIDIA's wheels too.
check() (
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  python -m pip download --quiet "${for_windows[@]}" --dest "$scratch/wheels" "$1"
  mkdir "$scratch/José 波"
  cd "$scratch/José 波"
  under_wine "$windows_python/python.exe" -m venv venv
  under_wine venv/Scripts/python.exe -m pip --isolated install --quiet --no-compile --no-index \
    --find-links "Z:$scratch/wheels" cutwater
  export CUTWATER_CACHE_DIR=cache

  awk '/^```python/ { inside = 1; next } /^```/ && inside { exit } inside' "$root/README.md" >readme.py
  cp "$root"/examples/{add_and_square,vector_ctypes}.py venv/Lib/site-packages/cutwater/bin/Vector.dll .
  printf '#include <cuda_fp16.h>\n__global__ void halves(__half* x) {}\n' >halves.cu
  under_wine venv/Scripts/python.exe readme.py
  expect_output "[400. 400. 400. 400. 400." under_wine venv/Scripts/python.exe add_and_square.py
  expect_output "400.0 400.0 400.0 400.0 400.0" under_wine venv/Scripts/python.exe vector_ctypes.py
  expect_output "halves(" under_wine venv/Scripts/cutwater.exe inspect halves.cu
  expect_output "bin/cutwater_c.dll" under_wine venv/Scripts/cutwater.exe info
  echo "$1 works under Wine."
)

(($#)) || usage
while (($#)); do
  case $1 in
    tools | build) "$1" ;;
    test) short_set ;;
    wheel | check)
      (($# > 1)) || usage
      "$1" "$(realpath -m "$2")"
      shift
      ;;
    full | run)
      "$@"
      exit
      ;;
    *) usage ;;
  esac
  shift
done
