#!/usr/bin/env bash
# Times the Python examples beside the same protocols in Rust, with the `conclave` of the Python package.
# Prints a Markdown table of CPU seconds, and of wall seconds in brackets. It needs GNU time.
set -euo pipefail
cd "$(dirname "$0")/../examples"

cell() {
  env time -f ' %U %S %e' "${CONCLAVE:-conclave}" "$@" 2>&1 >/dev/null | awk 'END { printf " %.2f (%.2f) |", $1 + $2, $3 }'
}

row() {
  printf '| %s |' "\`$*\`"
  cell "$@"
  cell "$1" "${2//-/_}.py" "${@:3}"
  echo
}

printf '| Command | Rust | Python |\n| --- | ---: | ---: |\n'
row worst two-switch -n 115 -b 115
row expect two-switch -n 115
row sample two-switch -n 12 --runs 100000
row expect shared-coin -n 8 --scheduler adversary
row sample shared-coin -n 6 --runs 200000
row worst chang-roberts -n 8
row expect chang-roberts -n 8
row sample chang-roberts -n 20 --runs 100000
row expect majority -n 200
row sample majority -n 1000000 --runs 20
