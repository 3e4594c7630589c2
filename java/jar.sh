#!/usr/bin/env bash
# Makes cutwater.jar around a C library that is already built or installed. JAVA_HOME names JDK 22 or later.
set -euo pipefail

if [[ $# -ne 2 || ! -f $1 ]]; then
  echo "Usage: $0 LIBRARY JAR, where LIBRARY is the path of libcutwater_c.so, which \`cutwater info\` prints." >&2
  exit 2
fi
here=$(dirname "${BASH_SOURCE[0]}")
tools=${JAVA_HOME:+$JAVA_HOME/bin/}
classes=$(mktemp -d)
trap 'rm -rf "$classes"' EXIT

"${tools}javac" --release 22 -d "$classes" "$here"/src/cutwater/*.java ||
  { echo "The jar needs JDK 22 or later. Name one with JAVA_HOME." >&2 && exit 1; }
processor=$(uname -m)
install -D "$1" "$classes/cutwater/$(uname -s)-${processor/x86_64/amd64}/libcutwater_c.so" # As Java names it.
install -D -m 644 "$here/../LICENSE" "$classes/META-INF/LICENSE"
"${tools}jar" --create --file "$2" -C "$classes" .
