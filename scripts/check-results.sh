#!/usr/bin/env bash
# Checks that results/ is what `reproduce` gives today, and holds at most 1 MiB. CONCLAVE names the program.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

size=$(git -C "$root" ls-files -z results | (cd "$root" && xargs -0 cat) | wc -c)
if ((size > 1024 * 1024)); then
  echo "results/ holds $size bytes, which is more than 1 MiB" >&2
  exit 1
fi
"${CONCLAVE:-conclave}" reproduce --out "$scratch/results" >/dev/null 2>"$scratch/log" || { cat "$scratch/log" && exit 1; }
# Neither is committed, but the PNGs' checksums are.
diff -r --exclude='*.png' --exclude=.lock "$root/results" "$scratch/results"
echo "reproduce gives the bytes of results/"
