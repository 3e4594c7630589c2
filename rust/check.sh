#!/usr/bin/env bash
# Usage: rust/check.sh [lint] [test] [gpu]     (the first two by default)
#
# It links the `dev` preset's library, unless CUTWATER_LIB_DIR names another folder. The tests need NVRTC, LAPACK,
# and NumPy in python3 or $PYTHON. `gpu` runs them with those that need a GPU.
set -euo pipefail
cd "$(dirname "$0")"
export CUTWATER_LIB_DIR=${CUTWATER_LIB_DIR:-$(dirname "$PWD")/build/dev/src/capi} CARGO_NET_OFFLINE=true

(($#)) || set -- lint test
for stage; do
  case $stage in
    lint)
      cargo fmt --check
      cargo clippy --locked --all-targets -- -D warnings
      RUSTDOCFLAGS='-D warnings' cargo doc --locked --no-deps
      ;;
    test) cargo test --locked ;;
    gpu) cargo test --locked -- --include-ignored ;;
    *) echo "There is no stage '$stage'. Choose from: lint, test, gpu." >&2 && exit 2 ;;
  esac
done
