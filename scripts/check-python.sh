#!/usr/bin/env bash
# Installs the Python package in clean environments outside the checkout: from a wheel, on which pytest and mypy
# run, from its source distribution, and from a git URL. The last uses the last commit, not the working tree.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
# The dev profile reuses the dependencies that `cargo test` has built.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target} MATURIN_PEP517_ARGS='--profile dev --locked'
export PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONDONTWRITEBYTECODE=1

install() {
  python3 -m venv "$1"
  "$1/bin/pip" install "$2"
  "$1/bin/conclave" worst "$root/examples/barrier.py" -n 1000 -b 1500 --format csv | grep -q ,3002,3002,
  echo "$1: conclave gives the barrier's worst case"
}

python3 -m pip wheel --wheel-dir dist "$root/python"
install from-wheel dist/conclave_harness-*-cp310-abi3-*.whl
from-wheel/bin/pip install maturin pytest nbclient ipykernel pandas pandas-stubs mypy==2.5.0
from-wheel/bin/mypy --strict "$root"/python/{conclave,tests} "$root"/examples
from-wheel/bin/python -m mypy.stubtest conclave._native
PATH=$scratch/from-wheel/bin:$PATH pytest --quiet -p no:cacheprovider "$root/python/tests"

# These two need only start, so Conclave's own crates go unoptimised.
printf '[profile.dev]\nopt-level = 0\npackage."*".opt-level = 2\nbuild-override.opt-level = 0\n' >quick.toml
export MATURIN_PEP517_ARGS="--profile dev --config $scratch/quick.toml"
from-wheel/bin/maturin sdist --manifest-path "$root/python/Cargo.toml" --out dist
install from-source dist/conclave_harness-*.tar.gz
install from-git "git+file://$root@$(git -C "$root" rev-parse HEAD)#subdirectory=python"
