"""One collective call: the arrays that go in, the library, and the arrays that come out."""

import operator
from typing import Any

import numpy as np
from mpi4py.MPI import Comm

from . import _core
from ._arrays import (Array, as_array, collide, is_masked, is_usable, readable, result_type,
                      unmasked, writable)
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
        keeps_mask = masked and form in ("inclusive", "exclusive")
        if keeps_mask and out is not None and not is_masked(as_array(out)):
            raise TypeError("out must be a masked array, as the input is")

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
            wanted = None if total is NEW else writable(total, "total", lines)
            totals = np.empty(lines, kind if wanted is None else wanted.dtype.newbyteorder("="))

        if init is not None:
            init = unmasked(init, "init")
            if form == "prefix" and init.ndim > 0:
                init = readable(np.broadcast_to(init, shape), "C")
        if heads is not None:
            heads = unmasked(heads, "heads")
            heads = heads != 0 if heads.dtype.kind == "f" else heads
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
        _deliver(totals, wanted, total, None)
    if target is not None:
        return _deliver(results, target, out, mask if keeps_mask else None), totals
    return results if not keeps_mask else np.ma.MaskedArray(results, mask), totals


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


def _deliver(results: Any, target: Array, given: Any, mask: Array | None) -> Any:
    """`target` is the memory of what the caller has `given`."""
    if results is not target:
        target[...] = results
    if is_masked(given):
        given.mask = False if mask is None else mask
    return given if isinstance(given, np.ndarray) else target
