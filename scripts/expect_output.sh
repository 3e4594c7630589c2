# Sourced by the scripts that try packages.

# Expects the command that follows $1 to succeed, and to print that text among any other.
expect_output() {
  local output
  output=$("${@:2}") || { echo "${*:2} failed, and printed '$output'" && exit 1; }
  [[ $output == *"$1"* ]] || { echo "${*:2} printed '$output' instead of '$1'" && exit 1; }
  echo "passed: ${*: -1}"
}
