#!/usr/bin/env bash
# Makes cutwater.jar around C libraries that are already built or installed. JAVA_HOME names JDK 22 or later.
set -euo pipefail

usage() {
  echo "Usage: $0 LIBRARY... JAR, where each LIBRARY is one system's C library, such as \`cutwater info\` prints." >&2
  exit 2
}

# Prints where the jar keeps the library $1: in a folder for its system and processor, as Java names them.
place_of() {
  case $(od -An -tx1 -N20 -w20 "$1" | tr -d ' ') in
    7f454c46*3e00) echo Linux-amd64/libcutwater_c.so ;; # An ELF header starts so, and then names its processor.
    7f454c46*b700) echo Linux-aarch64/libcutwater_c.so ;;
    4d5a*) echo Windows-amd64/cutwater_c.dll ;;
    *) echo "$1 is no library for Windows, or for Linux on x86-64 or aarch64." >&2 && usage ;;
  esac
}

(($# >= 2)) || usage
# So that a forgotten JAR does not have the last library overwritten.
[[ ${*: -1} == *.jar ]] || usage
here=$(dirname "${BASH_SOURCE[0]}")
tools=${JAVA_HOME:+$JAVA_HOME/bin/}
classes=$(mktemp -d)
trap 'rm -rf "$classes"' EXIT

for library in "${@:1:$#-1}"; do
  place=$(place_of "$library")
  install -D "$library" "$classes/cutwater/$place"
done
"${tools}javac" --release 22 -d "$classes" "$here"/src/cutwater/*.java ||
  { echo "The jar needs JDK 22 or later. Name one with JAVA_HOME." >&2 && exit 1; }
install -D -m 644 "$here/../LICENSE" "$classes/META-INF/LICENSE"
"${tools}jar" --create --file "${*: -1}" -C "$classes" .
