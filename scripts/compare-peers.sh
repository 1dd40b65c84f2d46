#!/usr/bin/env bash
# Runs Conclave beside Stateright, SPIN and Storm on the same jobs, and prints the ratios.
#
# usage: compare-peers.sh [N,B | N,uniform]...      (default: 12,12 6,12 115,uniform)
# env:   PEERS    which to run (default: stateright spin storm)
#        LIMIT    seconds that each peer gets, building included (default: 120)
# needs: GNU time, and for the peers cargo, spin with a C compiler, and python3 with venv.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
cargo build --quiet --release --manifest-path "$root/Cargo.toml"
conclave=${CARGO_TARGET_DIR:-$root/target}/release/conclave
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# One run of ours is shorter than the clock's tick.
repeats=100

[ $# -gt 0 ] || set -- 12,12 6,12 115,uniform
printf '%-12s %-11s %16s %9s %9s %8s %8s\n' job tool value cpu_s peak_MB time memory
for job; do
  n=${job%,*} b=${job#*,}
  if [ "$b" = uniform ]; then
    ours=(expect two-switch -n "$n") field=mean
  else
    ours=(worst two-switch -n "$n" -b "$b") field=upper
  fi
  ours=("$conclave" "${ours[@]}" --threads 1 --format csv)
  env time -o "$scratch/memory" -f %M "${ours[@]}" >"$scratch/row" 2>/dev/null
  value=$(awk -F, -v name="$field" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i } NR == 2 { print $at }' "$scratch/row")
  TIMEFORMAT='%3U %3S'
  cpu=$({ time for _ in $(seq $repeats); do "${ours[@]}" >/dev/null 2>&1; done; } 2>&1 | awk -v k=$repeats '{ print ($1 + $2) / k }')
  kb=$(cat "$scratch/memory")
  awk -v job="$job" -v value="$value" -v cpu="$cpu" -v kb="$kb" \
    'BEGIN { printf "%-12s %-11s %16.12g %9.4f %9.1f\n", job, "conclave", value, cpu, kb / 1024 }'

  for peer in ${PEERS:-stateright spin storm}; do
    # Only Storm computes expectations.
    [ "$b" != uniform ] || [ "$peer" = storm ] || continue
    if ! timeout "${LIMIT:-120}" "$root/benches/peers/$peer/run.sh" two-switch "$n" "$b" >"$scratch/peer" 2>"$scratch/log"; then
      printf '%-12s %-11s no answer within %s s %s\n' "$job" "$peer" "${LIMIT:-120}" "$(tail -n 1 "$scratch/log")"
      continue
    fi
    awk -v job="$job" -v peer="$peer" -v ours="$value" -v cpu="$cpu" -v kb="$kb" '
      match($0, /rss_kb=[0-9]+/) { peak = substr($0, RSTART + 7, RLENGTH - 7) }
      { value = $1; seconds = $2 }
      END {
        printf "%-12s %-11s %16.12g %9.4f %9.1f %7.1fx %7.1fx\n", job, peer, value, seconds, peak / 1024, seconds / cpu, peak / kb
        if ((value - ours) ^ 2 > (1e-6 * ours) ^ 2) { print "the values differ" > "/dev/stderr"; exit 1 }
      }' "$scratch/peer"
  done
done
