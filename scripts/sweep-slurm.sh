#!/usr/bin/env bash
# Submits a sweep to Slurm: an array job of shards, and then a job that merges them.
#
#   scripts/sweep-slurm.sh SHARDS DIR [STUDY.toml] [SWEEP FLAGS...]
#
# Shard I goes to DIR.shards/I-of-SHARDS, beside the logs, and the merged results to DIR. Every node
# must see this folder. After a time limit or a lost node, the same command resumes.
# CONCLAVE names the program, CPUS the cores for each task (1), and MAX_ARRAY the most tasks (1000, as
# Slurm's default allows), which share any further shards. Slurm's own variables, such as SBATCH_PARTITION
# and SBATCH_TIMELIMIT, set the rest.
set -euo pipefail

if (($# < 2)) || [[ ! $1 =~ ^[1-9][0-9]{0,4}$ ]]; then
    echo "usage: $0 SHARDS DIR [STUDY.toml] [SWEEP FLAGS...], with 1 to 99999 shards" >&2
    exit 2
fi
shards=$1 out=${2%/} conclave=${CONCLAVE:-conclave} cpus=${CPUS:-1}
shift 2
if [[ $out == *\\* ]]; then
    echo "Slurm cannot write logs to a folder with a backslash in its name. Choose another DIR." >&2
    exit 2
fi
tasks=$((shards < ${MAX_ARRAY:-1000} ? shards : ${MAX_ARRAY:-1000}))
mkdir -p -- "$out.shards"
# Slurm expands a single % in the name of a log.
logs=$(cd -- "$out.shards" && pwd)
logs=${logs//%/%%}

array=$(
    sbatch --parsable --job-name conclave-sweep --array "1-$tasks" --cpus-per-task "$cpus" \
        --output "$logs/%a.log" /dev/stdin "$out" "$shards" "$tasks" "$conclave" --threads "$cpus" sweep "$@" <<'JOB'
#!/usr/bin/env bash
out=$1 shards=$2 tasks=$3
shift 3
# Statuses 1 and 3 are findings, which the merge reports again.
for ((shard = SLURM_ARRAY_TASK_ID; shard <= shards; shard += tasks)); do
    "$@" --shard "$shard/$shards" --out "$out.shards/$shard-of-$shards" || [[ $? == [13] ]] || exit 2
done
JOB
)

# The merge runs however the shards ended, and names whatever is missing.
merge=$(
    sbatch --parsable --job-name conclave-merge --dependency "afterany:${array%%;*}" \
        --output "$logs/merge.log" /dev/stdin "$out" "$shards" "$conclave" <<'JOB'
#!/usr/bin/env bash
exec "$3" report "$1.shards"/*-of-"$2" --out "$1"
JOB
)
echo "Submitted the shards as job ${array%%;*}, and the merge as job ${merge%%;*}. Its log is $out.shards/merge.log."
