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

each_tidied() {
  xargs -d '\n' -n 1 -P "$(nproc)" "${CLANG_TIDY:-clang-tidy}" --quiet --extra-arg=-Wno-error \
    --extra-arg=-Wno-unknown-warning-option "$@"
}

# Sources are checked in the build's batches. Two checks see only a main file, so they get theirs one by one.
tidy() {
  sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' build/dev/compile_commands.json | sort -u |
    grep -F -e /Unity/ -f <(git ls-files '*.cpp' '*.c' | sed "s|^|$PWD/|") |
    each_tidied -p build/dev --checks=-bugprone-suspicious-include

  cmake build/dev -DCUTWATER_UNITY=OFF >/dev/null
  mkdir -p build/tidy && cp build/dev/compile_commands.json build/tidy
  cmake build/dev -DCUTWATER_UNITY=ON >/dev/null
  git grep -lE '^ *(using [^ =]+;|namespace [a-z_]+ =)' '*.cpp' ':!tests/package' |
    each_tidied -p build/tidy --checks='-*,misc-unused-using-decls,misc-unused-alias-decls'
}

(($#)) || set -- format python tidy
for stage; do
  case $stage in
    format | python | tidy) "$stage" ;;
    *) echo "There is no stage '$stage'. Choose from: format, python, tidy." >&2 && exit 2 ;;
  esac
done
