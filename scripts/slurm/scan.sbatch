#!/usr/bin/env bash
# One scan: sbatch --ntasks N scan.sbatch INPUT -o OUTPUT [options]
#SBATCH --job-name=distscan
#SBATCH --output=distscan-%j.log
#SBATCH --time=00:30:00
set -euo pipefail

exec srun --mpi="${SLURM_MPI_TYPE:-pmix}" --kill-on-bad-exit "${DISTSCAN:-distscan}" "$@"
