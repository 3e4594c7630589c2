#!/usr/bin/env bash
# Usage: scripts/lint.sh [format] [python] [tidy]     (all three by default)
#
# `tidy` needs the `dev` preset to be built. clang-tidy 21 and later skip system headers, which
# makes them several times as fast; CLANG_TIDY names the program.
set -euo pipefail
cd "$(dirname "$0")/.."

format() {
  git ls-files -z '*.cpp' '*.hpp' '*.c' '*.h' '*.cu' '*.cuh' | xargs -0 clang-format --dry-run --Werror
}

python() {
  ruff format --check
  ruff check
  mypy
}

# Each file is checked alone, which also shows that it includes what it needs.
tidy() {
  cmake build/dev -DCUTWATER_UNITY=OFF >/dev/null
  mkdir -p build/tidy && cp build/dev/compile_commands.json build/tidy
  cmake build/dev -DCUTWATER_UNITY=ON >/dev/null
  git ls-files -z '*.cpp' '*.c' ':!tests/package' |
    xargs -0 -n 1 -P "$(nproc)" "${CLANG_TIDY:-clang-tidy}" -p build/tidy --quiet \
      --extra-arg=-Wno-error --extra-arg=-Wno-unknown-warning-option
}

(($#)) || set -- format python tidy
for stage; do
  case $stage in
    format | python | tidy) "$stage" ;;
    *) echo "There is no stage '$stage'. Choose from: format, python, tidy." >&2 && exit 2 ;;
  esac
done
