"""Arrays as people have them."""

import array
import collections
import ctypes
import tracemalloc

import numpy as np
import pytest
from ranks import block, comm, cut, fails, is_last, same

import distscan


def field_of_records(values):
    records = np.zeros(values.shape, [("flag", "u1"), ("value", values.dtype)])
    records["value"] = values
    return records["value"]


def unaligned(values):
    memory = np.zeros(values.nbytes + 1, "u1")[1:].view(values.dtype).reshape(values.shape)
    memory[...] = values
    return memory


LAYOUTS = [np.copy, np.asfortranarray, field_of_records, unaligned,
           lambda a: a.astype(a.dtype.newbyteorder()),
           lambda a: np.flip(np.flip(a).copy()),
           lambda a: np.repeat(a, 2, -1)[..., ::2],
           lambda a: np.pad(a, 1)[(slice(1, -1),) * a.ndim]]


@pytest.mark.parametrize("shape, axis", [((40,), None), ((40,), 0), ((19, 6), 0), ((3, 17, 5), 1)])
def test_ranks_may_differ_in_their_layouts(shape, axis):
    whole = np.random.default_rng(1).integers(-99, 99, shape).astype("d")
    own, wanted = (block(a, axis or 0) for a in (whole, np.cumsum(whole, axis)))
    for turn in range(len(LAYOUTS)):
        given, out = (LAYOUTS[(comm.rank + step * turn) % len(LAYOUTS)](own.copy())
                      for step in (1, 3))
        same(distscan.inclusive_scan(comm, given, axis), wanted)
        assert distscan.reduce(comm, given) == whole.sum()
        assert distscan.inclusive_scan(comm, given, axis, out=out) is out
        assert np.array_equal(out, wanted) and np.array_equal(given, own)
        distscan.inclusive_scan(comm, given, axis, out=given)
        assert np.array_equal(given, wanted)


def test_broadcast_and_single_values():
    own = np.broadcast_to(np.arange(4), (2, 4))
    rows = 2 * comm.rank + np.array([[1], [2]])
    same(distscan.inclusive_scan(comm, own, 0), rows * np.arange(4))
    same(distscan.inclusive_scan(comm, 2), np.array([2 * comm.rank + 2]))


def test_out_may_overlap_the_input():
    whole = np.arange(3000)
    own, wanted = block(whole), block(np.cumsum(whole))
    front, back = slice(-1), slice(1, None)
    for source, target in (front, back), (back, front), (back, slice(None, 0, -1)):
        memory = np.zeros(len(own) + 1, int)
        memory[source] = own
        same(distscan.inclusive_scan(comm, memory[source], out=memory[target]), wanted)
    memory = np.append(own, 0)
    same(distscan.offsets(comm, memory[:-1], out=memory)[1:], wanted)


def test_lists_and_buffers():
    whole = np.arange(30, dtype="u1")
    own, wanted = block(whole).tolist(), block(np.cumsum(whole, dtype=int))
    for given in (own, tuple(own), range(30)[cut(30)], bytes(own), bytearray(own),
                  array.array("h", own), memoryview(bytes(own)), (ctypes.c_int * len(own))(*own)):
        same(distscan.inclusive_scan(comm, given, dtype=int), wanted)
    out = array.array("q", own)
    distscan.inclusive_scan(comm, own, out=out)
    assert out.tolist() == wanted.tolist()


def test_an_empty_list_is_float64_unless_told():
    same(distscan.inclusive_scan(comm, []), np.array([]))
    if comm.size > 1:
        own = [] if is_last else [1]
        fails("the type is float64 here, but int64 .* dtype=",
              lambda: distscan.inclusive_scan(comm, own))
        assert distscan.reduce(comm, own, dtype=int) == comm.size - 1


@pytest.mark.parametrize("shape, axis", [((50,), None), ((21, 9), 0), ((4, 33), 1)])
def test_masks_are_as_in_numpy(shape, axis):
    random = np.random.default_rng(2)
    mask = random.random(shape) < 0.3
    whole = np.ma.MaskedArray(np.where(mask, np.nan, random.integers(1, 99, shape)), mask)
    own, wanted = (block(a, axis or 0) for a in (whole, np.ma.cumsum(whole, axis)))
    for lay_out in LAYOUTS:
        given = np.ma.MaskedArray(lay_out(own.data.copy()), own.mask.copy())
        same(distscan.inclusive_scan(comm, given, axis), wanted)
        assert np.array_equal(distscan.reduce(comm, given, axis, op="min"), whole.min(axis))
        distscan.inclusive_scan(comm, given, axis, out=given)
        same(given.astype("d"), wanted)
    fails("out must be a masked array",
          lambda: distscan.inclusive_scan(comm, own, axis, out=np.empty(own.shape)))


def test_no_mask_is_ignored():
    row = np.ma.MaskedArray([1, 50], [False, True])
    before = comm.rank
    for given in ([row, [1, 1]], [[row], [[1, 1]]], collections.deque([row, [1, 1]]),
                  [[1, np.ma.masked], [1, 1]]):
        assert distscan.reduce(comm, given, 0).ravel().tolist() == [2 * comm.size, comm.size]
    assert distscan.offsets(comm, row).tolist() == [before, before + 1, before + 1]
    assert distscan.inclusive_scan(comm, [1, 0], out=row.copy()).tolist() == [before + 1] * 2
    fails("the value has masked elements", lambda: distscan.prefix(comm, row))
    same(distscan.inclusive_scan(comm, [2**60 + 1, np.ma.masked], op="max"),
         np.ma.MaskedArray([2**60 + 1, 0], [False, True]))
    for name, given in ("heads", list(row)), ("keys", row), ("init", np.ma.masked):
        fails(f"{name} has masked", lambda: distscan.inclusive_scan(comm, [1, 2], **{name: given}))


def test_the_mask_of_out_is_set_or_refused():
    row = np.ma.MaskedArray([1, 50], [False, True])
    wanted = [comm.rank + 1, None]
    hard = np.ma.MaskedArray([0, 0], [True, False], hard_mask=True)
    assert distscan.inclusive_scan(comm, row, out=hard).tolist() == wanted
    frozen = np.ma.MaskedArray(row.data.copy(), np.broadcast_to(row.mask, 2))
    assert distscan.inclusive_scan(comm, frozen, out=frozen).tolist() == wanted
    fails("read-only mask",
          lambda: distscan.inclusive_scan(comm, [1, 1], out=frozen if is_last else None))
    table = np.ma.zeros((2, 2), int)
    assert distscan.inclusive_scan(comm, row, out=np.ma.zeros(2, int)).tolist() == wanted
    fails("no mask yet", lambda: distscan.inclusive_scan(comm, row, out=table[0]))
    table.mask = False
    distscan.inclusive_scan(comm, row, out=table[0])
    assert table.tolist() == [wanted, [0, 0]]


def test_integers_in_lists_are_never_rounded():
    keys = [2**63 + 1, 2**63 + 2, 7]
    assert distscan.inclusive_scan(comm, [1, 1, 1], keys=keys).tolist() == [1, 1, 1]
    assert distscan.reduce(comm, [[2**63 + 1], [1]], op="max").item() == 2**63 + 1
    fails("neither int64 nor uint64", lambda: distscan.reduce(comm, [2**63, -1]))


def test_only_what_must_be_copied_is():
    grid = np.ones((300, 400))
    for given, axis in (grid.ravel(), None), (grid, 0), (grid.T, 1), (grid[1:-1, ::2], 0):
        tracemalloc.start()
        distscan.inclusive_scan(comm, given, axis, out=given[...])
        distscan.reduce(comm, given, axis)
        in_place = tracemalloc.get_traced_memory()[1]
        distscan.inclusive_scan(comm, given, axis)
        with_result = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert in_place < 20000 and given.nbytes <= with_result < given.nbytes + 20000
