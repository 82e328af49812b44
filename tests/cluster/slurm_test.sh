#!/usr/bin/env bash
# Starts a real Slurm on this machine, and submits the batch templates to it.
# shellcheck source=tests/tool/common.sh
source "$(dirname "$0")/../tool/common.sh"
# shellcheck source=tests/cluster/slurm.sh
source "$project/tests/cluster/slurm.sh"

trap 'stop_slurm; rm -rf "$work"' EXIT
on_node() { exec "${@:2}"; }
start_slurm localhost 127.0.0.1 localhost

# shellcheck disable=SC2016
input='my $counts.txt'
seq 100000 >"$input"
submit --ntasks 4 "$project/scripts/slurm/scan.sbatch" "$input" -o sums.txt --stats
same "the sums" "$(cksum <sums.txt)" "$(awk '{ printf "%.0f\n", sum += $1 }' "$input" | cksum)"
grep -qE '^ranks +4$' log || die "the job did not have 4 ranks: $(cat log)"

submit --ntasks 4 "$project/scripts/slurm/scaling.sbatch" "$input"
same "the scaling study" "$(awk -F, 'NF == 7 { print $1 }' log | xargs)" "ranks 1 2 4"

submit --ntasks 4 --wrap "echo 1 2 | distscan"
same "a plain run in an allocation" "$(xargs <log)" "1 3"
same "standard input, which every task gets" "$(echo 1 2 | srun --mpi=pmix -n 3 distscan | xargs)" "1 3"
same "a long standard input" "$(seq 1000000 | timeout 60 srun --mpi=pmix -n 2 distscan | tail -n 1)" \
  500000500000

# Hidden from Slurm's variables but for the task count, each task is a world of its own.
alone='unset SLURM_JOBID SLURM_JOB_ID SLURM_STEP_ID SLURM_STEPID SLURM_NODELIST; distscan sums.txt -o'
fails 1 "srun --mpi=pmix" srun --mpi=none -n 2 bash -c "$alone lost.txt"

# In an interactive shell a plain run is meant to be alone, and the tasks of a further srun are not.
interactive() { script --quiet --command "srun --mpi=none -n 2 --pty bash $1" /dev/null </dev/null; }
echo "((SLURM_PROCID > 0)) || { $alone kept.txt; true; }" >plain.sh
echo "((SLURM_PROCID > 0)) || srun --overlap --mpi=none -n 2 bash -c '$alone lost.txt' 2>errors" >step.sh
interactive plain.sh
interactive step.sh
[[ -e kept.txt ]] || die "a plain run in an interactive shell was refused"
grep -q "srun --mpi=pmix" errors || die "a step in an interactive shell said: $(cat errors)"
[[ ! -e lost.txt ]] || die "separate worlds wrote the output"
