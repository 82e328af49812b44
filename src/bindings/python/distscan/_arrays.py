"""From arrays as people have them to arrays that the library can use where they lie."""

from array import array as typed_array
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
_FLAT = str, bytearray, memoryview, typed_array


def as_array(given: Any) -> Array:
    """`given` without a copy if it can be, and with any mask that it has."""
    if isinstance(given, np.ndarray):
        return given
    if isinstance(given, bytes):
        given = memoryview(given)
    is_collection = isinstance(given, Sequence) and not isinstance(given, _FLAT)
    return _from_sequence(given) if is_collection else np.asanyarray(given)


def _from_sequence(items: Sequence[Any]) -> Array:
    """NumPy alone would drop the items' masks, and round integers that need uint64."""
    types = set(map(type, items))
    if not all(issubclass(each, (int, float, complex, np.generic)) for each in types):
        items = [as_array(item) for item in items]
        types = {item.dtype.type for item in items if item is not np.ma.masked}
        if any(map(is_masked, items)):
            data = _from_sequence([False if item is np.ma.masked else np.asarray(item)
                                   for item in items])
            return np.ma.MaskedArray(data, [np.ma.getmaskarray(item) for item in items])
    array: Array = np.asarray(items)
    are_integers = all(issubclass(each, (int, np.integer, np.bool_)) for each in types)
    if array.dtype.kind != "f" or array.size == 0 or not are_integers:
        return array
    if array.min() < 0:
        raise OverflowError("the integers of a list fit neither int64 nor uint64")
    return np.array(items, np.uint64)


def is_masked(array: object) -> bool:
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
    if not array.flags.writeable or (array.strides == (0,) and array.size > 1):
        raise ValueError(f"{name} is read-only, or broadcast")
    if array.shape != shape:
        raise ValueError(f"{name} must have the shape {shape}, not {array.shape}")
    return array


def check_mask_fits(out: Any, mask: Array | None) -> None:
    """`mask` is that of the results. It is set after the call, when nothing may fail any more."""
    if not is_masked(out):
        if mask is not None:
            raise TypeError("out must be a masked array, as the input is")
        return
    held = np.ma.getmask(out)
    if held is np.ma.nomask:
        # A mask that is made for a view would not reach the array that the caller keeps.
        if mask is not None and getattr(np.asarray(out).base, "nbytes", 0) > out.nbytes:
            raise ValueError("out is part of an array that has no mask yet; set its mask to False")
    elif not held.flags.writeable and (held != (False if mask is None else mask)).any():
        raise ValueError("out has a read-only mask")


def set_mask(out: Any, mask: Array | None) -> None:
    held = np.ma.getmask(out)
    if held is np.ma.nomask:
        out.mask = np.ma.nomask if mask is None else mask
    elif held.flags.writeable:
        held[...] = False if mask is None else mask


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
