"""From arrays as people have them to arrays that the library can use where they lie."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def as_array(given: Any) -> Array:
    """`given` without a copy if it can be, and with any mask that it has."""
    if isinstance(given, np.ndarray):
        return given
    array: Array = np.asanyarray(memoryview(given) if isinstance(given, bytes) else given)
    if array.ndim > 1 and isinstance(given, (list, tuple)):
        rows = (as_array(row) for row in given if not _is_list_of_numbers(row))
        if any(map(is_masked, rows)):
            array = np.ma.stack([as_array(row) for row in given])
    return array


def _is_list_of_numbers(row: Any) -> bool:
    return type(row) is list and len(row) > 0 and type(row[0]) in (int, float)


def is_masked(array: Array) -> bool:
    return type(array) is not np.ndarray and isinstance(array, np.ma.MaskedArray)


def is_usable(array: Array, layout: str) -> bool:
    """`layout` is "C", "dense" for either order, or "strided"."""
    flags = array.flags
    return array.dtype.isnative and (
        flags.c_contiguous or (layout != "C" and flags.f_contiguous)
        or (layout == "strided" and not any(step % array.itemsize for step in array.strides)))


def readable(array: Array, layout: str) -> Array:
    """`array` itself, or else a copy. Every float16 is a float32, which the library can read."""
    is_half = array.dtype.char == "e"
    if is_usable(array, layout) and not is_half:
        return array
    return array.astype(np.float32 if is_half else array.dtype.newbyteorder("="),
                        order="C" if layout == "C" else "K")


def unmasked(given: Any, name: str) -> Array:
    """An argument in which a masked element would have no meaning."""
    array = as_array(given)
    if is_masked(array) and np.ma.getmask(array).any():
        raise ValueError(f"{name} has masked elements; give them values with filled()")
    return readable(np.asarray(array), "C")


def writable(given: Any, name: str, shape: tuple[int, ...]) -> Array:
    """The memory of an array or of any other buffer, never a copy."""
    if not isinstance(given, np.ndarray):
        try:
            given = memoryview(given)
        except TypeError:
            raise TypeError(f"{name} must be an array, not a {type(given).__name__}") from None
    array = np.asarray(given)
    if not array.flags.writeable:
        raise ValueError(f"{name} is read-only")
    if array.shape != shape:
        raise ValueError(f"{name} must have the shape {shape}, not {array.shape}")
    return array


def collide(values: Array, out: Array) -> bool:
    """Whether writing `out` may change values before they are read. A scan in place does not."""
    return values is not out and np.may_share_memory(values, out) and (
        values.ctypes.data, values.strides, values.itemsize) != (
        out.ctypes.data, out.strides, out.itemsize)


def result_type(given: np.dtype[Any], op: str) -> np.dtype[Any]:
    """Sums and products widen integers, as in NumPy."""
    if given.itemsize < 8 and given.kind in "biu" and op in ("sum", "prod"):
        return np.dtype(np.uint64 if given.kind == "u" else np.int64)
    return given
