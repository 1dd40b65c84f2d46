#!/usr/bin/env bash
# Runs Conclave beside Stateright, SPIN, Storm and batss on the same jobs, and prints the ratios.
#
# usage: compare-peers.sh [JOB]...                  (default: those of docs/performance.md)
# jobs:  N,B or N,uniform                           the worst case or the mean of two-switch
#        shared-coin,N,K or lumped-coin,N,K         the most expected moves; Storm's model is as written, or lumped by hand
#        herman,N                                   the most expected rounds
#        majority,N                                 one sampled run; the ratio is of the times for an interaction
# env:   PEERS    which to run (default: stateright spin storm batss)
#        LIMIT    seconds that each peer gets, building included (default: 120)
#        CONCLAVE the binary to time (default: a release build)
# needs: GNU time, and for the peers cargo, spin with a C compiler, and python3 with venv.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
[ -n "${CONCLAVE:-}" ] || cargo build --quiet --release --manifest-path "$root/Cargo.toml"
conclave=${CONCLAVE:-${CARGO_TARGET_DIR:-$root/target}/release/conclave}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

[ $# -gt 0 ] || set -- 12,12 6,12 115,uniform shared-coin,6,2 lumped-coin,12,2 lumped-coin,4,32 herman,15 majority,30000000
printf '%-17s %-11s %16s %9s %9s %8s %8s\n' job tool value cpu_s peak_MB time memory
for job; do
  IFS=, read -ra theirs <<<"$job"
  peers=storm-coins field=mean
  case $job in
  *-coin,*) ours=(expect shared-coin -n "${theirs[1]}" --set "k=${theirs[2]}" --scheduler adversary) ;;
  herman,*) ours=(expect herman -n "${theirs[1]}" --scheduler adversary) ;;
  majority,*) ours=(sample majority -n "${theirs[1]}" --runs 1) peers=batss theirs=("${theirs[1]}" 1 1) ;;
  *,uniform) ours=(expect two-switch -n "${theirs[0]}") peers=storm theirs=(two-switch "${theirs[@]}") ;;
  *)
    ours=(worst two-switch -n "${theirs[0]}" -b "${theirs[1]}") field=upper
    peers="stateright spin storm" theirs=(two-switch "${theirs[@]}")
    ;;
  esac
  ours=("$conclave" "${ours[@]}" --threads 1 --format csv)
  env time -o "$scratch/memory" -f '%M %U' "${ours[@]}" >"$scratch/row" 2>/dev/null
  read -r kb seconds <"$scratch/memory"
  # One run of ours may be shorter than the clock's tick.
  repeats=$(awk -v seconds="$seconds" 'BEGIN { print (seconds < 0.05 ? 100 : 3) }')
  value=$(awk -F, -v name="$field" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i } NR == 2 { print $at }' "$scratch/row")
  TIMEFORMAT='%3U %3S'
  cpu=$({ time for _ in $(seq "$repeats"); do "${ours[@]}" >/dev/null 2>&1; done; } 2>&1 | awk -v k="$repeats" '{ print ($1 + $2) / k }')
  awk -v job="$job" -v value="$value" -v cpu="$cpu" -v kb="$kb" \
    'BEGIN { printf "%-17s %-11s %16.12g %9.4f %9.1f\n", job, "conclave", value, cpu, kb / 1024 }'

  for peer in $peers; do
    [[ " ${PEERS:-stateright spin storm batss} " == *" ${peer%-coins} "* ]] || continue
    if ! timeout "${LIMIT:-120}" "$root/benches/peers/$peer/run.sh" "${theirs[@]}" >"$scratch/peer" 2>"$scratch/log"; then
      printf '%-17s %-11s no answer within %s s %s\n' "$job" "$peer" "${LIMIT:-120}" "$(tail -n 1 "$scratch/log")"
      continue
    fi
    awk -v job="$job" -v peer="$peer" -v ours="$value" -v cpu="$cpu" -v kb="$kb" '
      match($0, /rss_kb=[0-9]+/) { peak = substr($0, RSTART + 7, RLENGTH - 7) }
      { value = $1; seconds = $2 }
      END {
        # Two sampled runs differ in length, and batss does not report its memory.
        if (peer == "batss") { printf "%-17s %-11s %16.12g %9.4f %9s %7.1fx\n", job, peer, value, seconds, "", seconds / value / (cpu / ours); exit }
        printf "%-17s %-11s %16.12g %9.4f %9.1f %7.1fx %7.1fx\n", job, peer, value, seconds, peak / 1024, seconds / cpu, peak / kb
        if ((value - ours) ^ 2 > (1e-6 * ours) ^ 2) { print "the values differ" > "/dev/stderr"; exit 1 }
      }' "$scratch/peer"
  done
done
