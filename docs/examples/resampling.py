"""Systematic resampling for a particle filter. It chooses the same particles on any rank count."""

import sys

import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray

import distscan

PARTICLES = 10000


def resample(comm: MPI.Comm, weights: NDArray[np.float64], jitter: float) -> NDArray[np.int64]:
    """How many copies of each particle survive.

    Ranks agree on the bits of the CDF where their blocks meet, so no draw is lost or counted twice.
    """
    total = np.empty(())
    cdf = distscan.offsets(comm, weights, total=total)
    draws_below = np.ceil(cdf / total * PARTICLES - jitter).astype(np.int64)
    return np.diff(draws_below)


def main() -> int:
    comm = MPI.COMM_WORLD
    weights = np.exp(-(5 * np.random.default_rng(1).standard_normal(PARTICLES)) ** 2 / 2)
    own = slice(PARTICLES * comm.rank // comm.size, PARTICLES * (comm.rank + 1) // comm.size)

    copies = resample(comm, weights[own], 0.37)
    _first_slot, survivors = distscan.prefix(comm, copies.sum())

    on_one_rank = resample(MPI.COMM_SELF, weights, 0.37)
    return 0 if survivors == PARTICLES and np.array_equal(copies, on_one_rank[own]) else 1


if __name__ == "__main__":
    sys.exit(main())
