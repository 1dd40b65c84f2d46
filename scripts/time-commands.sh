#!/usr/bin/env bash
# Times every command on every protocol, at a small size, at about Table 1's and at ten times that.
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

switches=(two-switch cheat-resistant fast tally window serial)
sizes=(7 113 1130)
header
for job in 'worst -b B' 'worst -b N' 'worst --moves' expect 'sample --runs 2' 'sample -b B --runs 2'; do
  for protocol in "${switches[@]}"; do
    read -ra words <<<"$job"
    row "$protocol" "${words[@]}"
  done
done
for job in worst expect 'sample --runs 2'; do
  for protocol in commission coin-knockout coin-repeat; do
    read -ra words <<<"$job"
    row "$protocol" "${words[@]}"
  done
done

sizes=(3 4 113)
header
for protocol in "${switches[@]}"; do row "$protocol" verify; done
for protocol in two-switch cheat-resistant; do row "$protocol" cheat; done

printf '\n| Command | Cost |\n| --- | ---: |\n'
while read -ra words; do
  printf '| %s |' "\`${words[*]}\`"
  cell "${words[@]}"
  echo
done <<'COMMANDS'
list
worst cheat-resistant -n 113 -b 235 --witness run.witness
replay run.witness
replay run.witness --diagram run.png
elect --generate 100000 --events 20 --save large.toml
elect large.toml
table1 -n 7 -b 8
table1
table1 -n 1130 -b 2269
sweep --out usual
sweep --protocol fast -n 2..101 -b 102..201 --scheduler worst --out large
report large --out again
check large --claim worst<=3b+2
claims
reproduce --out results
COMMANDS
