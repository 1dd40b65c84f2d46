#!/usr/bin/env bash
# Installs Conclave outside the checkout, from its packages and from a git URL, and runs a sweep with each.
# Both must give the bytes that CONCLAVE gives. It uses the last commit, not the working tree.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
conclave=$(realpath "$(command -v "${CONCLAVE:-conclave}")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
sweep=(sweep --protocol 'fast,shared-coin,chang-roberts,majority' -n 3..4 -b 2n --scheduler uniform --runs 20)
"$conclave" "${sweep[@]}" --out "$scratch/expected" >/dev/null 2>&1

git clone --quiet "$root" "$scratch/clone"
# A fresh target folder, so that packaging cannot pick up a stale sibling.
cargo package --quiet --no-verify --manifest-path "$scratch/clone/Cargo.toml" --target-dir "$scratch/target"
for crate in "$scratch"/target/package/*.crate; do
  tar -xzf "$crate" -C "$scratch"
done
harness=$(echo "$scratch"/conclave-harness-*)

# The dependencies of the tests' build are reused, and Conclave's own crates go unoptimised.
quick=(--quiet --locked --debug --target-dir "${CARGO_TARGET_DIR:-$root/target}")
quick+=(--config profile.dev.opt-level=2 --config profile.dev.debug=false)
while read -r name _; do
  quick+=(--config "profile.dev.package.$name=0")
done < <(grep '\.opt-level = 0$' "$root/Cargo.toml")
siblings=()
for name in model engine protocols builtin harness; do
  quick+=(--config "profile.dev.package.conclave-$name.opt-level=0")
  [[ $name == harness ]] || siblings+=(--config "patch.crates-io.conclave-$name.path='$(echo "$scratch/conclave-$name"-*)'")
done
# The sibling crates come from their packages too. Every other version stays as locked.
cargo update --quiet --workspace --manifest-path "$harness/Cargo.toml" "${siblings[@]}"
cargo install "${quick[@]}" --root "$scratch/from-package" --path "$harness" "${siblings[@]}"
cargo install "${quick[@]}" --root "$scratch/from-git" --git "file://$scratch/clone" conclave-harness

for way in from-package from-git; do
  (cd "$scratch/$way" && bin/conclave "${sweep[@]}" --out study >/dev/null 2>&1)
  diff -r "$scratch/expected" "$scratch/$way/study"
  echo "$way: a sweep gives the same bytes"
done
