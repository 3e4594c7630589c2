#!/usr/bin/env bash
usage() {
  cat <<'END'
Usage: scripts/gpu.sh STAGE...

Builds, tests and measures cutwater on a GPU machine that has no network. That machine needs g++, CMake,
ninja, the CUDA toolkit, and Python with numpy, nanobind, pytest and pytest-xdist.

  gather     On a machine with a network, beforehand: put GoogleTest's source into .offline/, and where
             JAVA_HOME names JDK 22 or later, a small Java runtime with the compiled Java tests
  build      Build the library, the Python package, the tests, the examples and the benchmarks
  package    Build only the Python package, into build/gpu/python
  cpp        Run the C++ tests and examples
  python     Run the Python tests on the GPU
  programs   Check random programs on the GPU, on every core
  java       Run the Java tests, example and launch benchmark, from .offline/java
  memcheck   Run the GPU's tests under compute-sanitizer's memory checker
  racecheck  The same, less those of billions of elements, under its race checker
  bench      Run the C++ programs in bench/, and its memory.py and soak.py
  arrays     Run bench/arrays.py, permutations.py and latency.py, beside the peers
  routines   Time images, indexing, sorting, factorizations, FFTs, draws and products, beside CuPy or PyTorch
  steps      Run bench/steps.py on both sets of programs, beside the peers
  scaling    Run bench/scaling.py
  all        From build to bench, and java if it was gathered

A stage that fails does not stop the later ones, unless it is a build. Variables:

  CTEST_ARGS, PYTEST_ARGS   More arguments for the test runners, such as "-k reductions"
  SANITIZER_SECONDS         The time limit of each test program or file under a sanitizer (300)
  SANITIZER_FILES           The files of Python tests to run under it (all)
  PACKAGE                   A folder that holds a built `cutwater` package (build/gpu/python). With it,
                            programs, arrays, routines, steps and scaling need no build
  PROGRAMS_ARGS             Which random programs to check, and for how long (0:5000 --seconds 240)
  PEERS                     The libraries to compare with (arrays: cupy torch; steps: torch_compile jax_jit)
  STEPS_ARGS                More arguments for steps.py (--resources)
  RESULTS                   The folder for the JSON files of arrays and steps (build/gpu)
END
}
set -uo pipefail
cd "$(dirname "$0")/.." || exit

build_dir=$PWD/build/gpu
results=${RESULTS:-$build_dir}
jobs=$(nproc)
export PYTHONPATH=${PACKAGE:-$build_dir/python}${PYTHONPATH:+:$PYTHONPATH} PYTHONUNBUFFERED=1
read -ra ctest_args <<<"${CTEST_ARGS:-}"
read -ra pytest_args <<<"${PYTEST_ARGS:-}"
read -ra programs_args <<<"${PROGRAMS_ARGS:-0:5000 --seconds 240}"
read -ra steps_args <<<"${STEPS_ARGS---resources}"

gather_java() {
  local out=.offline/java junit=${JUNIT_JAR:-/usr/share/java/junit-platform-console-standalone.jar}
  rm -rf $out && mkdir -p $out && cp "$junit" $out/junit.jar &&
    "$JAVA_HOME/bin/javac" -nowarn -cp "$junit" -d $out/classes java/src/cutwater/*.java \
      tests/java/cutwater/*.java examples/*.java bench/*.java &&
    "$JAVA_HOME/bin/jlink" --add-modules java.base,java.logging,java.management --compress zip-9 \
      --no-header-files --no-man-pages --output $out/runtime
}

gather_googletest() {
  rm -rf .offline/googletest && mkdir -p .offline
  if [[ -d /usr/src/googletest ]]; then
    cp -r /usr/src/googletest .offline/
  else
    git clone --quiet --depth 1 --branch v1.15.2 https://github.com/google/googletest .offline/googletest &&
      rm -rf .offline/googletest/.git
  fi
}

stage_gather() { gather_googletest && { [[ -z ${JAVA_HOME:-} ]] || gather_java; }; }

configure() {
  cmake -S . -B "$build_dir" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Release -DCUTWATER_PYTHON=ON \
    -DPython_EXECUTABLE="$(command -v python3)" -DFETCHCONTENT_FULLY_DISCONNECTED=ON "$@"
}

# pip writes bytecode too. Without it, the time that a process takes to start is not the one that users see.
compile() {
  cmake --build "$build_dir" --parallel "$jobs" "$@" | sed '/^\[[0-9]*\/[0-9]*\]/d' &&
    python3 -m compileall -q "$build_dir/python"
}

stage_build() {
  local googletest=()
  [[ -d .offline/googletest ]] && googletest=(-DFETCHCONTENT_SOURCE_DIR_GTEST="$PWD/.offline/googletest")
  configure -DCUTWATER_TESTS=ON -DCUTWATER_BENCH=ON -DCUTWATER_VECTOR=ON "${googletest[@]}" && compile
}

stage_package() { configure && compile --target cutwater_python; }

stage_cpp() {
  ctest --test-dir "$build_dir" --parallel "$jobs" --output-on-failure --timeout 240 "${ctest_args[@]}" |
    sed -uE '/^ +Start +[0-9]+:|Passed +[0-9.]+ sec$/d'
}

# With --device, a missing GPU is a failure instead of a skip. The machine's other plugins stay out, since
# their warnings would be errors.
python_tests=(env PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python3 -m pytest -p xdist.plugin --quiet --device=cuda --numprocesses="$jobs"
  --dist=worksteal)

stage_python() { "${python_tests[@]}" "${pytest_args[@]}"; }

stage_programs() { CUTWATER_DEVICE=cuda python3 tests/python/support/run_programs.py "${programs_args[@]}"; }

stage_java() {
  local java=(.offline/java/runtime/bin/java --enable-native-access=ALL-UNNAMED
    -Dcutwater.library="$build_dir/src/capi/libcutwater_c.so" -cp .offline/java/classes:.offline/java/junit.jar)
  "${java[@]}" org.junit.platform.console.ConsoleLauncher --select-package cutwater --fail-if-no-tests \
    --disable-banner --details summary && CUTWATER_DEVICE=cuda "${java[@]}" AddAndSquare &&
    CUTWATER_DEVICE=cuda "${java[@]}" LaunchCost
}

# Each program and each file of tests has a sanitizer of its own, which leaves their child processes alone. The
# variable skips the tests that fault on purpose, or need launches not to wait. Its backtraces of the host are
# off, because with them an array outlives the Python call that last used it.
sanitize() {
  local logs=$build_dir/$1 status=0 files
  rm -rf "$logs" && mkdir -p "$logs"
  read -ra files <<<"${SANITIZER_FILES:-$(echo tests/python/*/test_*.py)}"
  local sanitized=(xargs -P "$jobs" -I {} env CUTWATER_TEST_SANITIZED=1 PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
    bash -c 'timeout "${SANITIZER_SECONDS:-300}" "${@:2}" >"$0/${1##*/}.txt" 2>&1 || ! echo "$1 gave $?"' "$logs" {}
    compute-sanitizer --tool "$1" --target-processes application-only --error-exitcode 99 --report-api-errors no
    --require-cuda-init no --show-backtrace device)
  printf '%s\n' "$build_dir"/tests/{runtime,runtime/*,array,capi}/*_tests | "${sanitized[@]}" {} --gtest_filter='*cuda*' &
  local cpp=$!
  printf '%s\n' "${files[@]}" |
    "${sanitized[@]}" python3 -m pytest --quiet --device=cuda {} "${@:2}" "${pytest_args[@]}" || status=1
  wait $cpp || status=1
  grep -E 'SUMMARY|passed|failed|PASSED|FAILED' "$logs"/*.txt | sed "s|^$logs/||"
  return $status
}

stage_memcheck() { sanitize memcheck; }
stage_racecheck() { sanitize racecheck -m "not huge"; }

stage_bench() {
  local program status=0
  for program in "$build_dir"/bench/*; do
    if [[ -f $program && -x $program ]]; then CUTWATER_DEVICE=cuda "$program" || status=1; fi
  done
  CUTWATER_DEVICE=cuda python3 bench/memory.py || status=1
  CUTWATER_DEVICE=cuda python3 bench/soak.py || status=1
  return $status
}

stage_arrays() {
  local status=0 peers
  local -x CUTWATER_DEVICE=cuda
  read -ra peers <<<"${PEERS-cupy torch}"
  mkdir -p "$results"
  python3 bench/arrays.py cutwater "${peers[@]}" --json "$results/performance.json" || status=1
  python3 bench/permutations.py cutwater || status=1
  python3 bench/latency.py cutwater "${peers[@]}" || status=1
  return $status
}

stage_steps() {
  local programs status=0 peers
  read -ra peers <<<"${PEERS-torch_compile jax_jit}"
  mkdir -p "$results"
  for programs in simulations applications; do
    CUTWATER_DEVICE=cuda python3 bench/steps.py cutwater "${peers[@]}" --programs $programs \
      --json "$results/$programs.json" "${steps_args[@]}" || status=1
  done
  return $status
}

stage_routines() {
  local program status=0
  for program in images indexing sorting factorizations fft_and_random matmul; do
    CUTWATER_DEVICE=cuda python3 "bench/$program.py" || status=1
  done
  return $status
}

stage_scaling() { CUTWATER_DEVICE=cuda python3 bench/scaling.py; }

if [[ $* == all ]]; then
  set -- build cpp python programs memcheck racecheck bench
  [[ -d .offline/java ]] && set -- "$@" java
fi
for stage in "${@:-none}"; do
  declare -F "stage_$stage" >/dev/null || { usage >&2 && exit 2; }
done

failed=()
for stage; do
  echo "== $stage (at ${SECONDS}s)"
  "stage_$stage" && continue
  failed+=("$stage")
  [[ $stage == build || $stage == package ]] && break
done
echo "== ended at ${SECONDS}s; failed: ${failed[*]:-nothing}"
((${#failed[@]} == 0))
