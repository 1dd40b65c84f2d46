#!/usr/bin/env bash
# Runs sweep-slurm.sh against a stand-in for sbatch, which has Slurm's limit on arrays and its file name
# patterns. The merged folder must have the bytes of one sweep. CONCLAVE names the program.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cat >"$scratch/sbatch" <<'SBATCH'
#!/usr/bin/env bash
set -euo pipefail
tasks=1
while [[ $1 != /dev/stdin ]]; do
    [[ $1 == --array ]] && tasks=${2#1-}
    [[ $1 == --output ]] && pattern=$2
    shift
done
shift
((tasks <= MAX_ARRAY)) || exit 1
job=$(cat)
for ((task = 1; task <= tasks; task++)); do
    log=${pattern//%%/$'\n'}
    log=${log//%a/$task}
    SLURM_ARRAY_TASK_ID=$task bash -c "$job" job "$@" >"${log//$'\n'/%}" 2>&1
done
echo 1
SBATCH
chmod +x "$scratch/sbatch"

study=(--protocol commission -n 2..6 --runs 5)
MAX_ARRAY=2 PATH=$scratch:$PATH "$(dirname "$0")/sweep-slurm.sh" 5 "$scratch/100%a" "${study[@]}"
"${CONCLAVE:-conclave}" sweep "${study[@]}" --out "$scratch/whole" >/dev/null
diff -r "$scratch/100%a" "$scratch/whole"
