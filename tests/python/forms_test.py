"""Each form of scan, against fractions and NumPy."""

import math

import numpy as np
import pytest
from ranks import block, comm, cut, exact_sums, same

import distscan

UFUNCS = {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum,
          "and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor}


@pytest.mark.parametrize("given, result", ["ef", "ff", "dd", "fd", "df", "qd"])
def test_float_sums_are_correctly_rounded(given, result):
    random = np.random.default_rng(1)
    scale = {"e": 2, "q": 17}.get(given, 12)
    whole = (random.standard_normal(301) * 10 ** random.uniform(-4, scale, 301)).astype(given)
    sums = exact_sums(whole, result, 0.1)
    chosen = {"init": 0.1, "dtype": result if given in "fdq" else None}
    same(distscan.inclusive_scan(comm, block(whole), **chosen), block(sums[1:]))
    same(distscan.exclusive_scan(comm, block(whole), **chosen), block(sums[:-1]))
    own, total = cut(len(whole)), np.empty((), result)
    same(distscan.offsets(comm, block(whole), total=total, **chosen), sums[own.start:own.stop + 1])
    same(total[()], sums[-1])
    same(distscan.reduce(comm, block(whole), **chosen), sums[-1])
    backward = exact_sums(whole[::-1], result, 0.1)[:0:-1]
    same(distscan.inclusive_scan(comm, block(whole), reverse=True, **chosen), block(backward))


@pytest.mark.parametrize("op", UFUNCS)
def test_every_dtype_and_operator_is_as_in_numpy(op):
    types = "?bhilqBHILQ" + ("" if op in ("and", "or", "xor") else "efdg")
    for code in types + ("FDG" if op in ("sum", "prod") else ""):
        whole = np.random.default_rng(2).integers(1, 3 if op == "prod" else 100, 60).astype(code)
        whole[45] = 0
        widened = whole.astype("f") if code == "e" else whole
        wanted = UFUNCS[op].accumulate(widened)
        same(distscan.inclusive_scan(comm, block(whole), op=op), block(wanted))
        same(distscan.reduce(comm, block(whole), op=op), wanted[-1])


@pytest.mark.parametrize("axis", [0, 1, 2, -2])
def test_along_an_axis(axis):
    whole = np.random.default_rng(3).standard_normal((5, 14, 9))
    sums = np.apply_along_axis(exact_sums, axis, whole, "d")
    totals = sums.take(-1, axis)
    total = np.empty(totals.shape, order="F")
    same(distscan.inclusive_scan(comm, block(whole, axis), axis, total=total),
         block(np.delete(sums, 0, axis), axis))
    same(total, totals)
    same(distscan.exclusive_scan(comm, block(whole, axis), axis),
         block(np.delete(sums, -1, axis), axis))
    same(distscan.reduce(comm, block(whole, axis), axis), totals)
    assert distscan.reduce(comm, block(whole, axis)) == math.fsum(whole.flat)
    peaks = np.flip(np.maximum.accumulate(np.flip(whole, axis), axis), axis)
    own = block(whole, axis).copy()
    assert distscan.inclusive_scan(comm, own, axis, op="max", out=own, reverse=True) is own
    same(own, block(peaks, axis))


def test_heads_and_keys_restart_the_scan():
    random = np.random.default_rng(4)
    whole, heads = random.integers(-9, 9, 200), random.random(200) < 0.05
    runs = np.split(whole, np.flatnonzero(heads))
    wanted = block(np.concatenate([7 + np.cumsum(run) for run in runs]))
    for marks in heads, heads * 256, heads * 0.5:
        same(distscan.inclusive_scan(comm, block(whole), heads=block(marks), init=7), wanted)
    same(distscan.inclusive_scan(comm, block(whole), heads=block(heads).tolist(), init=7), wanted)
    for code in "?", ">i2", "e", "D":
        keys = (np.cumsum(heads) % 2).astype(code)
        same(distscan.exclusive_scan(comm, block(whole), keys=block(keys), init=7),
             wanted - block(whole))


def test_fast_sums_wrap():
    whole = np.full(50, 2**62)
    same(distscan.inclusive_scan(comm, block(whole), fast=True), block(np.cumsum(whole)))


def test_prefix_of_numbers():
    rank, size = comm.rank, comm.size
    for value in 2**55 + 1, 0.1, True, 1 + 2j, np.float32(0.5), np.uint64(3):
        offset, total = distscan.prefix(comm, value)
        assert (offset, total) == (value * type(value * 1)(rank), value * type(value * 1)(size))
        assert type(total) is (int if value is True else type(value))
    assert distscan.prefix(comm, 1 if rank % 2 else np.int8(1)) == (rank, size)
    assert distscan.prefix(comm, 1, reverse=True) == (size - 1 - rank, size)
    assert distscan.prefix(comm, rank, op="max", init=-5) == (rank - 1 if rank else -5, size - 1)
    assert distscan.prefix(comm, 0.5 if rank else 0, dtype=float)[1] == (size - 1) / 2
    assert distscan.prefix(comm, 0 if rank else 2**63, dtype="u8")[1] == 2**63


@pytest.mark.parametrize("shape", [(0,), (1,), (3, 4), (70, 100)])
def test_prefix_of_arrays(shape):
    values = np.random.default_rng(5).integers(0, 99, (comm.size, *shape), "i4")
    own = np.asfortranarray(values[comm.rank]) if comm.rank % 2 else values[comm.rank]
    init = np.arange(shape[-1])
    offset, total = distscan.prefix(comm, own, init=init)
    same(offset, init + values[:comm.rank].sum(0))
    same(total, init + values.sum(0))


def test_a_stream_goes_on_from_its_unrounded_total():
    whole = np.random.default_rng(6).standard_normal((90, 3)).astype("f")
    sums = np.apply_along_axis(exact_sums, 0, whole, "f", 3)
    flat, lines = distscan.Stream(comm, init=3), distscan.Stream(comm, axis=0, init=3)
    assert flat.total is None
    for first, end in (0, 31), (31, 31), (31, 90):
        part = block(whole[first:end])
        same(flat.inclusive_scan(part[:, 0]), block(sums[first + 1:end + 1, 0]))
        same(lines.exclusive_scan(part), block(sums[first:end]))
        same(flat.total, sums[end, 0])
        same(lines.total, sums[end])
