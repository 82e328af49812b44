#!/usr/bin/env bash
# Times one scan on 1, 2, 4, ... N ranks: sbatch --ntasks N scaling.sbatch INPUT [options]
#SBATCH --job-name=distscan-scaling
#SBATCH --output=distscan-scaling-%j.csv
#SBATCH --time=01:00:00
set -euo pipefail

input=${1:?usage: sbatch scaling.sbatch INPUT [options]}
tasks=$(srun --mpi=none echo </dev/null | wc -l) # Slurm sets SLURM_NTASKS only for some options
work=$(mktemp -d "$PWD/distscan-scaling-XXXXXX")
trap 'rm -rf "$work"' EXIT

# scan RANKS ARGUMENTS...: leaves the statistics in $work/stats.
scan() {
  local nodes=$(($1 < SLURM_JOB_NUM_NODES ? $1 : SLURM_JOB_NUM_NODES))
  if ! srun --mpi="${SLURM_MPI_TYPE:-pmix}" --kill-on-bad-exit --ntasks "$1" --nodes "$nodes" \
    "${DISTSCAN:-distscan}" "${@:2}" --quiet --stats -o "$work/$(basename -- "$input")" \
    2>"$work/stats"; then
    cat "$work/stats" >&2
    exit 1
  fi
}

scan "$tasks" "$@"
echo ranks,read,local_scan,tree,add_back,write,all
for ((doubled = 1; doubled < 2 * tasks; doubled *= 2)); do
  ranks=$((doubled < tasks ? doubled : tasks))
  scan "$ranks" "$@"
  echo "$ranks,$(sed -nE 's/^[a-z ]+ ([0-9.]+) s .*/\1/p' "$work/stats" | paste -sd,)"
done
