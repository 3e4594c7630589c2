#!/usr/bin/env bash
# Usage: scripts/lint.sh [format] [python] [tidy]     (all three by default)
#
# `tidy` reads the compile commands of the `dev` preset. clang-tidy 21 and later skip system headers, which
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

tidy() {
  git ls-files -z '*.cpp' '*.c' ':!tests/package' |
    xargs -0 -n 1 -P "$(nproc)" "${CLANG_TIDY:-clang-tidy}" -p build/dev --quiet \
      --extra-arg=-Wno-error --extra-arg=-Wno-unknown-warning-option
}

(($#)) || set -- format python tidy
for stage; do
  case $stage in
    format | python | tidy) "$stage" ;;
    *) echo "There is no stage '$stage'. Choose from: format, python, tidy." >&2 && exit 2 ;;
  esac
done
