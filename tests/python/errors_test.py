"""What goes wrong on one rank is raised on all."""

import pickle
import threading

import numpy as np
import pytest
from mpi4py import MPI
from ranks import comm, fails, is_last

import distscan


class Broken:
    def __array__(self, *_, **__):
        raise OSError("the disk \N{SNOWMAN} has gone" + "\N{SNOWMAN}" * 4000)


SHARED = np.ones(2)
BAD = [("the input cannot have the dtype <U1", {"a": ["a", "b"]}),
       ("dtype object", {"a": [2**64, 1]}),
       ("dtype object", {"a": None}),
       ("dtype datetime64", {"a": np.zeros(2, "M8[D]")}),
       ("the disk .* has gone", {"a": Broken()}),
       ("needs axis=", {"a": np.ones((2, 2))}),
       ("axis -2 is out of bounds", {"axis": -2}),
       ("integer", {"axis": 0.0}),
       ("op must be", {"op": "add"}),
       ("op must be", {"op": MPI.SUM}),
       ("only op='sum' can be fast", {"op": "max", "fast": True}),
       ("bitwise operators need integers", {"op": "xor"}),
       ("floats cannot go into an integer", {"dtype": int}),
       ("the result cannot have the dtype float16", {"dtype": "e"}),
       ("not understood", {"dtype": "real"}),
       ("out is read-only", {"out": np.broadcast_to(0.0, 2)}),
       ("out must be an array, not a list", {"out": [0, 0]}),
       (r"out must have the shape \(2,\), not \(3,\)", {"out": np.ones(3)}),
       ("dtype is float32, but out has float64", {"out": np.ones(2), "dtype": "f"}),
       ("total must have the type", {"total": np.ones((), "f")}),
       ("apart from out", {"out": SHARED, "total": SHARED[0, ...]}),
       ("or broadcast", {"out": np.lib.stride_tricks.as_strided(SHARED, strides=(0,))}),
       ("init must have 1 element", {"init": [1, 2]}),
       ("heads must have 2 elements", {"heads": [1]}),
       ("keys cannot have the dtype", {"keys": ["a", "b"]}),
       ("cannot be combined", {"heads": [1, 0], "keys": [1, 1]})]


@pytest.mark.parametrize("reverse", [False, True])
def test_a_bad_argument_on_one_rank(reverse):
    for words, bad in BAD:
        given = {"a": [1.0, 2.0], **(bad if is_last else {})}
        error = fails(words, lambda: distscan.inclusive_scan(comm, reverse=reverse, **given))
        assert (error.rank, error.index) == (comm.size - 1, None)


@pytest.mark.parametrize("reverse", [False, True])
def test_a_bad_argument_in_each_form(reverse):
    def own(good):
        return "text" if is_last else good

    stream = distscan.Stream(comm, reverse=reverse)
    for work in (lambda: distscan.prefix(comm, own(1), reverse=reverse),
                 lambda: distscan.prefix(comm, own(np.ones(50000)), reverse=reverse),
                 lambda: distscan.offsets(comm, own([1]), reverse=reverse),
                 lambda: distscan.reduce(comm, own([1])),
                 lambda: distscan.exclusive_scan(comm, own([1]), keys=[1], reverse=reverse),
                 lambda: distscan.exclusive_scan(comm, own(np.ones((2, 9000))), 0, reverse=reverse),
                 lambda: stream.inclusive_scan(own([1]))):
        fails("cannot have the dtype <U4", work)
    fails("an earlier round", lambda: stream.inclusive_scan([1]))
    fails("op must be", lambda: distscan.prefix(comm, 1, op=own("sum"), reverse=reverse))


@pytest.mark.skipif(comm.size == 1, reason="a single rank agrees with itself")
def test_calls_that_differ():
    fails("the shape", lambda: distscan.prefix(comm, np.ones((2, 3) if is_last else (3, 2))))
    own = [] if is_last else [1]
    fails("keys.*one dtype", lambda: distscan.inclusive_scan(comm, own, keys=own, dtype=int))


def test_overflow_names_its_index():
    own = np.full(2, 2**62 if is_last else 0)
    error = fails("does not fit int64.* fast=True to", lambda: distscan.inclusive_scan(comm, own))
    for each in error, pickle.loads(pickle.dumps(error)):
        assert (each.code, each.index) == ("result_overflow", 2 * comm.size - 1)
    error = fails("init", lambda: distscan.reduce(comm, [1], dtype="u1", init=-1))
    assert error.code == "init_overflow"


def test_bad_communicators():
    with pytest.raises(TypeError, match="mpi4py.MPI.Comm"):
        distscan.inclusive_scan(MPI.SUM, [1])
    with pytest.raises(TypeError, match="mpi4py.MPI.Comm"):
        distscan.prefix([1], 1)
    with pytest.raises(distscan.Error, match="MPI_COMM_NULL"):
        distscan.prefix(MPI.COMM_NULL, 1)


@pytest.mark.skipif(comm.size == 1, reason="a single rank never waits")
def test_other_threads_run_during_a_call():
    # The other ranks join the scan only once a thread of rank 0 has told them to.
    other = comm.Dup()
    for work in lambda: distscan.prefix(comm, 1)[1], lambda: distscan.reduce(comm, [1]):
        signal = threading.Timer(0.05 if comm.rank == 0 else 0, other.bcast, [None])
        signal.start()
        if comm.rank > 0:
            signal.join()
        assert work() == comm.size
        signal.join()
    other.Free()
