"""One collective call: the arrays that go in, the library, and the arrays that come out."""

import operator
from typing import Any

import numpy as np
from mpi4py.MPI import Comm

from . import _core
from ._arrays import (Array, as_array, check_mask_fits, collide, is_masked, is_usable, readable,
                      result_type, set_mask, unmasked, writable)
from ._error import Error

NEW = object()  # in place of `total`, this asks for a new array


def call(comm: Comm, form: str, a: Any, op: str, fast: bool, dtype: Any, init: Any, reverse: bool,
         total: Any, out: Any = None, axis: Any = None, heads: Any = None, keys: Any = None,
         state: _core.State | None = None) -> tuple[Any, Any]:
    """Returns the results and the totals. Whatever fails on this rank is raised on all."""
    reverse = bool(reverse)
    try:
        given = unmasked(a, "the value") if form == "prefix" else as_array(a)
        if given.ndim == 0 and form != "prefix":
            given = given.reshape(1)
        axis = _axis_of(given, axis, form)
        masked = is_masked(given)
        layout = "dense" if axis is None or masked else "strided"
        original = np.asarray(given)
        values = readable(original, layout)

        shape = (len(values) + 1,) if form == "offsets" else values.shape
        target = None if out is None else writable(out, "out", shape)
        if target is not None and collide(values, target):
            values = values.copy("K")
        kind = _type_of(values, op, dtype, target)
        if values.size == 0 and values.dtype == np.float64:  # as an empty list is
            values = values.astype(kind)
        mask = _mask_like(values, given) if masked else None
        kept_mask = mask if form in ("inclusive", "exclusive") else None
        if out is not None:
            check_mask_fits(out, kept_mask)

        if form == "reduce":
            results = None
        elif target is not None and is_usable(target, "C" if axis is None else "strided"):
            results = target
        elif values is not original and values.dtype == kind and form != "offsets":
            results = values  # it is our own copy
        else:
            results = np.empty(shape, kind) if axis is None else np.empty_like(values, kind)

        totals = wanted = None
        if total is not None:
            lines = shape if form == "prefix" else () if axis is None else (
                shape[:axis] + shape[axis + 1:])
            wanted = None if total is NEW else _room_for_totals(total, lines, target)
            totals = np.empty(lines, kind if wanted is None else wanted.dtype.newbyteorder("="))

        if init is not None:
            init = unmasked(init, "init")
            if form == "prefix" and init.ndim > 0:
                init = readable(np.broadcast_to(init, shape), "C")
        if heads is not None:
            heads = unmasked(heads, "heads")
            heads = heads != 0 if heads.dtype.kind in "fc" else heads
        if keys is not None:
            keys = unmasked(keys, "keys")
        _core.scan(comm, form, reverse, state, op, bool(fast), axis, values, results, totals, init,
                   heads, keys, mask)
    except Error:
        raise
    except Exception as cause:
        # The library may cut a long message, which must not split a character.
        message = (str(cause) or type(cause).__name__).encode("ascii", "backslashreplace")
        _core.refuse(comm, form, reverse, state, message.decode())

    if wanted is not None:
        wanted[...] = totals
    if target is None:
        return results if kept_mask is None else np.ma.MaskedArray(results, kept_mask), totals
    if results is not target:
        target[...] = results
    if is_masked(out):
        set_mask(out, kept_mask)
    return out if isinstance(out, np.ndarray) else target, totals


def _axis_of(array: Array, axis: Any, form: str) -> int | None:
    """None stands for all elements. A single dimension is scanned as that, whatever its stride."""
    if axis is None:
        if array.ndim > 1 and form not in ("reduce", "prefix"):
            raise ValueError(f"an array of {array.ndim} dimensions " + (
                "has no offsets" if form == "offsets" else "needs axis="))
        return None
    index = operator.index(axis)
    if not -array.ndim <= index < array.ndim:
        raise ValueError(f"axis {index} is out of bounds for the shape {array.shape}")
    return index % array.ndim if array.ndim > 1 else None


def _type_of(values: Array, op: str, dtype: Any, out: Array | None) -> np.dtype[Any]:
    if dtype is None and out is None:
        return result_type(values.dtype, op)
    kind = (np.dtype(dtype) if out is None else out.dtype).newbyteorder("=")
    if dtype is not None and np.dtype(dtype).newbyteorder("=") != kind:
        raise TypeError(f"dtype is {np.dtype(dtype)}, but out has {kind}")
    return kind


def _mask_like(values: Array, masked: Array) -> Array:
    mask = np.empty_like(values, bool)
    mask[...] = np.ma.getmask(masked)
    return mask


def _room_for_totals(total: Any, shape: tuple[int, ...], out: Array | None) -> Array:
    room = writable(total, "total", shape)
    if is_masked(total) or (out is not None and np.shares_memory(room, out)):
        raise ValueError("total must be a plain array, apart from out")
    return room
