# shellcheck shell=bash disable=SC2154
# A real Slurm for a test, which provides `on_node NODE COMMAND...`. Source common.sh first.
((EUID == 0)) || skip "Slurm's daemons need root"
type mungekey munged slurmctld slurmd sbatch srun >/dev/null 2>&1 || skip "Slurm is not installed"

export SLURM_CONF=$work/slurm.conf
export OMPI_MCA_mpi_yield_when_idle=1 # the tasks may have to share fewer cores
daemons=()

# start_slurm CONTROLLER ITS_ADDRESS NODE...
start_slurm() {
  local node tries nodes=("${@:3}")
  sed "s|@DIR@|$work|g; s|@CONTROLLER@|$1($2)|; s|@NODES@|$(IFS=, && echo "${nodes[*]}")|" \
    "$project/tests/cluster/slurm.conf" >"$SLURM_CONF"
  echo CgroupPlugin=cgroup/v1 >"$work/cgroup.conf"
  mkdir "$work"/{state,munge}
  mungekey --create --keyfile "$work/munge/key"
  munged --foreground --force --key-file="$work/munge/key" --socket="$work/munge/sock" \
    --pid-file="$work/munge/pid" --seed-file="$work/munge/seed" 2>"$work/munge/log" &
  daemons+=($!)
  until [[ -S $work/munge/sock ]]; do sleep 0.1; done
  on_node "$1" slurmctld -D 2>/dev/null &
  daemons+=($!)
  for node in "${nodes[@]}"; do
    mkdir "$work/spool-$node"
    on_node "$node" slurmd -D -N "$node" 2>/dev/null &
    daemons+=($!)
  done
  controller=$1
  for ((tries = 0; tries < 100; tries++)); do
    [[ $(on_node "$1" sinfo --noheader --format %T 2>/dev/null) != idle ]] || return 0
    sleep 0.3
  done
  die "Slurm did not start: $(tail "$work"/*.log)"
}

stop_slurm() { kill "${daemons[@]}" && wait; }

submit() {
  (on_node "$controller" sbatch --quiet --wait --output log "$@") || die "the job failed: $(cat log)"
}
