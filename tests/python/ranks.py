"""Each rank makes the same whole array, scans its block, and compares that with an oracle's."""

from fractions import Fraction
from itertools import accumulate

import numpy as np
import pytest
from mpi4py import MPI

import distscan

comm = MPI.COMM_WORLD
is_last = comm.rank == comm.size - 1


def cut(length):
    """This rank's slice. Blocks are uneven, and from three ranks on some are empty."""
    ends = np.sort(np.random.default_rng(length).integers(0, length + 1, comm.size + 1))
    ends[0], ends[-1] = 0, length
    if comm.size > 2:
        ends[2] = ends[1]
    return slice(ends[comm.rank], ends[comm.rank + 1])


def block(whole, axis=0):
    return whole[(slice(None),) * (axis % whole.ndim) + (cut(whole.shape[axis]),)]


def rounded(exact, dtype):
    """The nearest float, and at a tie the even one. Casting a double to float32 rounds twice."""
    guess = np.dtype(dtype).type(float(exact))
    near = guess, *(np.nextafter(guess, type(guess)(end)) for end in (-np.inf, np.inf))
    return min(near, key=lambda x: (abs(Fraction(float(x)) - exact), x.view(f"u{x.itemsize}") % 2))


def exact_sums(values, dtype, init=0):
    """One more than there are values, from `init` on."""
    sums = accumulate(map(Fraction, values.tolist()), initial=Fraction(init))
    return np.array([rounded(exact, dtype) for exact in sums], dtype)


def same(got, wanted):
    assert type(got) is type(wanted) and got.dtype == wanted.dtype and got.shape == wanted.shape
    assert np.array_equal(np.ma.getmaskarray(got), np.ma.getmaskarray(wanted))
    assert np.array_equal(np.ma.filled(got, 0), np.ma.filled(wanted, 0))


def fails(words, work):
    """All ranks raise one error, and can then go on."""
    with pytest.raises(distscan.Error, match=words) as caught:
        work()
    assert len(set(comm.allgather(str(caught.value)))) == 1
    assert distscan.prefix(comm, 1) == (comm.rank, comm.size)
    return caught.value
