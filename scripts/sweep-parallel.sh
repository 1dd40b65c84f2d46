#!/usr/bin/env bash
# Runs a sweep as shards under GNU parallel, and merges them.
#
#   scripts/sweep-parallel.sh SHARDS DIR [STUDY.toml] [SWEEP FLAGS...]
#
# Shard I goes to DIR.shards/I-of-SHARDS, and the merged results to DIR. The same command resumes.
# CONCLAVE names the program. PARALLEL holds options for GNU parallel, such as '--jobs 4'.
set -euo pipefail

if (($# < 2)) || [[ ! $1 =~ ^[1-9][0-9]{0,4}$ ]]; then
    echo "usage: $0 SHARDS DIR [STUDY.toml] [SWEEP FLAGS...], with 1 to 99999 shards" >&2
    exit 2
fi
shards=$1 out=${2%/} conclave=${CONCLAVE:-conclave}
shift 2

folders=()
for ((shard = 1; shard <= shards; shard++)); do
    folders+=("$out.shards/$shard-of-$shards")
done

# Each job is a whole command on a line of input, so parallel rewrites nothing in a claim or a title.
# Statuses 1 and 3 are findings, which the merge reports again. Any other failure stops the script.
for ((shard = 1; shard <= shards; shard++)); do
    printf '%q ' "$conclave" --threads 1 sweep "$@" --shard "$shard/$shards" --out "${folders[shard - 1]}"
    echo ">/dev/null || [[ \$? == [13] ]] || exit 2"
done | PARALLEL_SHELL=$BASH parallel --halt soon,fail=1 --line-buffer

"$conclave" report "${folders[@]}" --out "$out"
