#!/usr/bin/env bash
# The batch templates on a real Slurm of four nodes.
# shellcheck source=tests/cluster/with_hosts.sh
source "$(dirname "$0")/with_hosts.sh"
# shellcheck source=tests/cluster/slurm.sh
source "$project/tests/cluster/slurm.sh"

trap 'stop_slurm; hosts down; rm -rf "$work"' EXIT
on_node() { exec "$project/tests/cluster/hosts" on "$@"; }
start_slurm h1 h1 h1 h2 h3 h4

seq 1000000 >in.txt
distscan in.txt -o right.txt
submit -N4 --ntasks-per-node 2 "$project/scripts/slurm/scan.sbatch" in.txt -o out.txt --stats
grep -qE '^ranks +8$' log || die "the job did not have 8 ranks: $(cat log)"
cmp out.txt right.txt

submit -N3 --ntasks-per-node 2 "$project/scripts/slurm/scaling.sbatch" in.txt
same "the scaling study" "$(awk -F, 'NF == 7 { print $1 }' log | xargs)" "ranks 1 2 4 6"

hosts on h1 timeout 120 srun --mpi=pmix -N4 distscan <in.txt | cmp - right.txt
