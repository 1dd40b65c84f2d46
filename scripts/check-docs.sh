#!/usr/bin/env bash
# Runs the `conclave` commands of the README and of each page in docs/, in order, in a folder for each page.
# CONCLAVE names the program. Only `check`, `compare`, `verify` and `replay` may end with a finding.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
program=$(realpath "$(command -v "${CONCLAVE:-conclave}")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
conclave() { "$program" "$@"; }

# Several pages begin from a study that the reader has made.
conclave sweep --protocol two-switch,fast -n 2..8 -b n,2n --out "$scratch/study" >/dev/null 2>&1
count=0
for page in "$root"/README.md "$root"/docs/*.md; do
  cd "$(mktemp -d -p "$scratch")"
  for name in study before after; do cp -r "$scratch/study" $name; done
  ln -s "$root"/{studies,scenarios} .
  # Synopses, completions and `reproduce` are left out, and check-python.sh runs the Python protocols.
  while read -r command; do
    status=0 count=$((count + 1))
    eval "$command" </dev/null >/dev/null 2>log || status=$?
    if ((status)) && ! [[ $status == [13] && $command =~ ^conclave\ (check|compare|verify|replay) ]]; then
      echo "${page#"$root/"}: \`$command\` ended with status $status" | cat - log >&2
      exit 1
    fi
  done < <(awk '/^```/ { shell = $0 == "```sh" } shell && /^conclave / && !/\[|completions|reproduce|\.py/' "$page")
done
echo "the docs' $count commands run"
