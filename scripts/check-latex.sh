#!/usr/bin/env bash
# Compiles every kind of LaTeX that Conclave writes, in an `article` with no package, and fails if any
# of it runs off the page. CONCLAVE names the program.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
conclave=$(realpath "$(command -v "${CONCLAVE:-conclave}")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Statuses 1 and 3 are findings, and come with their rows.
run() {
    "$conclave" "$@" 2>log || [[ $? == [13] ]] || { cat log >&2 && exit 1; }
}
table() {
    local name=$1
    shift
    run "$@" --format latex >"$name.tex"
}

table list list
table worst worst two-switch -n 5 -b 10 --witness run.witness
table sample sample two-switch -n 30 --seed 18446744073709551615
table expect expect coin-repeat -n 200
table replay replay run.witness
table steps replay run.witness --steps
table phases replay run.witness --phases
table verify verify fast -n 2
table cheat cheat two-switch -n 2
table elect elect "$root/scenarios/cluster.toml"
table table1 table1 -n 12
printf '%s\n' 'available = [1]' \
    "process = [{ name = 'é日本 ~\\^_{}%&#\$ [*] --Wmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm', allocation = [0], maximum = [1] }," \
    "  { name = 'b', allocation = [0], maximum = [1] }]" >names.toml
table names elect names.toml
table sweep sweep --protocol commission -n 2..99 --runs 2 --shard 1/40 --out part
table whole sweep --protocol two-switch,fast,coin-repeat -n 2..6 --runs 20 --out study \
    --claim 'worst ≠ ⌊n/2⌋ × ⌈b²⌉ − 1' --claim "worst ≤ $(printf 'n+%.0s' {1..200})1"
table failed sweep --protocol coin-repeat -n 2000 --out failed
table check check study
table conjecture conjecture study
table compare compare study study
# check-install.sh shows that these are what `reproduce` writes.
mkdir results
cp "$root"/results/*.tex results

status=0
while read -r file; do
    printf '\\documentclass{article}\\begin{document}\\input{%s}\\end{document}\n' "$file" >page.ltx
    if ! pdflatex -halt-on-error -interaction=nonstopmode page.ltx </dev/null >page.out ||
        grep -aqE '^(Overfull|Missing character)' page.log; then
        echo "$file does not compile, or does not fit:"
        grep -aE -A2 '^(!|Overfull|Missing character)' page.log
        status=1
    fi
done < <(find . -name '*.tex')
echo "Compiled $(find . -name '*.tex' | wc -l) LaTeX files."
exit $status
