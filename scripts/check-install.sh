#!/usr/bin/env bash
# Installs Conclave outside the checkout in two ways, and runs `reproduce` with each in an empty folder.
# Both must give the bytes of results/. It uses the last commit, not the working tree.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# A fresh target folder, so that packaging cannot pick up a stale sibling.
export CARGO_TARGET_DIR=$scratch/target

git clone --quiet "$root" "$scratch/clone"
size=$(cat "$scratch"/clone/results/{*,.checksums} | wc -c)
if ((size > 1024 * 1024)); then
  echo "results/ holds $size bytes, which is more than 1 MiB" >&2
  exit 1
fi
cargo package --quiet --workspace --exclude conclave-benches --no-verify --manifest-path "$scratch/clone/Cargo.toml"
mkdir "$scratch/crates"
for crate in "$CARGO_TARGET_DIR"/package/*.crate; do
  tar -xzf "$crate" -C "$scratch/crates"
done
protocols=$(echo "$scratch"/crates/conclave-protocols-*)
harness=$(echo "$scratch"/crates/conclave-[0-9]*)
# The sibling crate comes from its package too. Every other version stays as locked.
sibling=(--config "patch.crates-io.conclave-protocols.path='$protocols'")
cargo update --quiet --workspace --manifest-path "$harness/Cargo.toml" "${sibling[@]}"
cargo install --quiet --locked --root "$scratch/from-package" --path "$harness" "${sibling[@]}"
cargo install --quiet --locked --root "$scratch/from-git" --git "file://$scratch/clone" conclave

for way in from-package from-git; do
  mkdir "$scratch/$way/empty"
  (cd "$scratch/$way/empty" && ../bin/conclave reproduce --out results >/dev/null 2>../log) || {
    cat "$scratch/$way/log"
    exit 1
  }
  # Neither is committed, but the PNGs' checksums are.
  diff -r --exclude='*.png' --exclude=.lock "$scratch/clone/results" "$scratch/$way/empty/results"
  echo "$way: reproduce gives the bytes of results/"
done
