#!/usr/bin/env bash
# Starts a real Slurm on this machine, and submits the batch templates to it.
# shellcheck source=tests/tool/common.sh
source "$(dirname "$0")/common.sh"

((EUID == 0)) || skip "Slurm's daemons need root"
type mungekey munged slurmctld slurmd sbatch srun >/dev/null 2>&1 || skip "Slurm is not installed"

export SLURM_CONF=$work/slurm.conf
sed "s|@DIR@|$work|g" "$here/slurm.conf" >"$SLURM_CONF"
mkdir "$work"/{state,spool,munge}
mungekey --create --keyfile "$work/munge/key"
daemons=()
trap 'kill "${daemons[@]}"; wait; rm -rf "$work"' EXIT
munged --foreground --force --key-file="$work/munge/key" --socket="$work/munge/sock" \
  --pid-file="$work/munge/pid" --seed-file="$work/munge/seed" 2>"$work/munge/log" &
daemons+=($!)
until [[ -S $work/munge/sock ]]; do sleep 0.1; done
slurmctld -D 2>/dev/null &
daemons+=($!)
slurmd -D -N localhost 2>/dev/null &
daemons+=($!)
for ((tries = 0; tries < 100; tries++)); do
  [[ $(sinfo --noheader --format %T 2>/dev/null) == idle ]] && break
  sleep 0.3
done
((tries < 100)) || die "Slurm did not start: $(tail "$work"/*.log)"

# Four tasks may have to share fewer cores.
export OMPI_MCA_mpi_yield_when_idle=1
submit() { sbatch --quiet --wait --ntasks 4 --output log "$@" || die "the job failed: $(cat log)"; }

# shellcheck disable=SC2016
input='my $counts.txt'
seq 100000 >"$input"
submit "$project/scripts/slurm/scan.sbatch" "$input" -o sums.txt --stats
same "the sums" "$(cksum <sums.txt)" "$(awk '{ printf "%.0f\n", sum += $1 }' "$input" | cksum)"
grep -qE '^ranks +4$' log || die "the job did not have 4 ranks: $(cat log)"

submit "$project/scripts/slurm/scaling.sbatch" "$input"
same "the scaling study" "$(awk -F, 'NF == 7 { print $1 }' log | xargs)" "ranks 1 2 4"

submit --wrap "echo 1 2 | distscan"
same "a plain run in an allocation" "$(xargs <log)" "1 3"
same "standard input, which every task gets" "$(echo 1 2 | srun --mpi=pmix -n 3 distscan | xargs)" "1 3"

# Hidden from Slurm's variables but for the task count, each task is a world of its own.
# shellcheck disable=SC2016
fails 1 "srun --mpi=pmix" srun --mpi=none -n 2 bash -c \
  'unset SLURM_JOBID SLURM_JOB_ID SLURM_STEP_ID SLURM_STEPID SLURM_NODELIST; exec distscan sums.txt -o lost.txt'
[[ ! -e lost.txt ]] || die "separate worlds wrote the output"
