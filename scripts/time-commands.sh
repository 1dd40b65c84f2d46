#!/usr/bin/env bash
# Times the commands on each kind of protocol, at about Table 1's size and at ten times that.
# Prints Markdown tables of CPU seconds and peak MB. It takes several minutes, and needs GNU time.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
if [ -z "${CONCLAVE:-}" ]; then
  cargo build --quiet --release --manifest-path "$root/Cargo.toml"
  CONCLAVE=${CARGO_TARGET_DIR:-$root/target}/release/conclave
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# One cell: the cost of a command, and its status unless that is 0.
cell() {
  local status=0
  env time -q -o used -f '%U %S %M' "$CONCLAVE" "$@" >/dev/null 2>&1 || status=$?
  awk -v status=$status '{ printf " %.2f s, %d MB%s |", $1 + $2, $3 / 1024, status ? " (status " status ")" : "" }' used
}

# One row: a command at each of `sizes`, in which N stands for n and B for 2n + 9.
row() {
  printf '| %s | %s |' "\`${*:2}\`" "\`$1\`"
  for n in "${sizes[@]}"; do
    local words=("${@:3}")
    words=("${words[@]/#N/$n}")
    cell "$2" "$1" -n "$n" "${words[@]/#B/$((2 * n + 9))}"
  done
  echo
}

header() {
  printf '\n| Command | Protocol |'
  printf ' n = %s |' "${sizes[@]}"
  printf '\n| --- | --- |'
  printf ' ---: |%.0s' "${sizes[@]}"
  echo
}

sizes=(113 1130)
header
for job in 'worst -b B' 'worst -b N' expect 'sample --runs 20' 'sample -b B --runs 2'; do
  for protocol in two-switch cheat-resistant fast; do
    read -ra words <<<"$job"
    row "$protocol" "${words[@]}"
  done
done
row chang-roberts worst
row itai-rodeh sample --runs 20
row coin-knockout expect
row majority expect

printf '\n| Command | Cost |\n| --- | ---: |\n'
while read -ra words; do
  printf '| %s |' "\`${words[*]}\`"
  cell "${words[@]}"
  echo
done <<'COMMANDS'
worst cheat-resistant -n 113 -b 235 --witness run.witness
replay run.witness --diagram run.png
verify two-switch -n 6
verify fast -n 5
cheat cheat-resistant -n 4
expect shared-coin -n 11 --scheduler adversary
expect herman -n 13 --scheduler adversary
sample majority -n 1e8 --runs 2
table1
sweep --out usual
reproduce --out results
COMMANDS
