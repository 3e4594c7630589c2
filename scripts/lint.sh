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

# clang-tidy's check of these sees only a main file, which in a batch is none of ours.
unused_usings() {
  local file name status=0
  while IFS=: read -r file name; do
    name=${name##*::}
    (($(grep -cw "${name%;}" "$file") > 1)) || { echo "$file: nothing uses ${name%;}" && status=1; }
  done < <(git grep -oE '^using [a-z_:]+::\w+;' '*.cpp')
  return $status
}

# Sources are checked in the build's batches.
tidy() {
  unused_usings
  sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' build/dev/compile_commands.json | sort -u |
    grep -F -e /Unity/ -f <(git ls-files '*.cpp' '*.c' | sed "s|^|$PWD/|") |
    xargs -d '\n' -n 1 -P "$(nproc)" "${CLANG_TIDY:-clang-tidy}" --quiet --extra-arg=-Wno-error \
      --extra-arg=-Wno-unknown-warning-option -p build/dev --checks=-bugprone-suspicious-include
}

(($#)) || set -- format python tidy
for stage; do
  case $stage in
    format | python | tidy) "$stage" ;;
    *) echo "There is no stage '$stage'. Choose from: format, python, tidy." >&2 && exit 2 ;;
  esac
done
