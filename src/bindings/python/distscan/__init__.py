"""Prefix sums of NumPy arrays that are spread over MPI ranks, one block each, in rank order.

Float sums are correctly rounded, so they have the same bits on any number of ranks, and an integer
overflow is an error. Every call is collective: all ranks return, or all raise `Error`.
"""

from typing import Any, Literal

from mpi4py.MPI import Comm
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._call import NEW, call
from ._error import Error

__all__ = ["Error", "Stream", "exclusive_scan", "inclusive_scan", "offsets", "prefix", "reduce"]
__version__ = _core.version

Op = Literal["sum", "prod", "min", "max", "and", "or", "xor"]


def inclusive_scan(comm: Comm, a: ArrayLike, axis: int | None = None, *, op: Op = "sum",
                   dtype: DTypeLike | None = None, out: NDArray[Any] | None = None,
                   init: ArrayLike | None = None, reverse: bool = False, fast: bool = False,
                   heads: ArrayLike | None = None, keys: ArrayLike | None = None,
                   total: NDArray[Any] | None = None) -> NDArray[Any]:
    """Returns this rank's block of `init op a[0] op ... op a[i]` over the whole array.

    Parameters
    ----------
    comm : The communicator, from mpi4py.
    a : This rank's block. Masked elements count as the identity, and stay masked.
    axis : The axis along which the ranks follow one another. Several dimensions need it.
    op : "sum", "prod", "min", "max", or the bitwise "and", "or" or "xor".
    dtype : The type of the results. By default it is that of `out`, or as in `numpy.cumsum`.
    out : An array for the results, which may be `a`.
    init : The number that starts the scan, and each line or segment. Only rank 0's counts.
    reverse : Scan from the last element of the last rank.
    fast : Let integer sums wrap, and float sums depend on the count of ranks.
    heads : The scan starts again at each element for which this is nonzero.
    keys : The scan starts again wherever this differs from the key before, across ranks too.
    total : An array that gets the total on every rank. It has the shape of `a` without the axis.
    """
    results: NDArray[Any] = call(comm, "inclusive", a, op, fast, dtype, init, reverse, total, out,
                                 axis, heads, keys)[0]
    return results


def exclusive_scan(comm: Comm, a: ArrayLike, axis: int | None = None, *, op: Op = "sum",
                   dtype: DTypeLike | None = None, out: NDArray[Any] | None = None,
                   init: ArrayLike | None = None, reverse: bool = False, fast: bool = False,
                   heads: ArrayLike | None = None, keys: ArrayLike | None = None,
                   total: NDArray[Any] | None = None) -> NDArray[Any]:
    """Like `inclusive_scan`, but each result stops before its element. The first is `init`."""
    results: NDArray[Any] = call(comm, "exclusive", a, op, fast, dtype, init, reverse, total, out,
                                 axis, heads, keys)[0]
    return results


def offsets(comm: Comm, counts: ArrayLike, *, dtype: DTypeLike | None = None,
            out: NDArray[Any] | None = None, init: ArrayLike | None = None, reverse: bool = False,
            fast: bool = False, total: NDArray[Any] | None = None) -> NDArray[Any]:
    """An exclusive sum with one more entry, which equals the next rank's first, bit for bit."""
    results: NDArray[Any] = call(comm, "offsets", counts, "sum", fast, dtype, init, reverse, total,
                                 out)[0]
    return results


def reduce(comm: Comm, a: ArrayLike, axis: int | None = None, *, op: Op = "sum",
           dtype: DTypeLike | None = None, init: ArrayLike | None = None,
           fast: bool = False) -> Any:
    """Returns on every rank the total of all elements, or of each line along `axis`."""
    return call(comm, "reduce", a, op, fast, dtype, init, False, NEW, None, axis)[1][()]


def prefix(comm: Comm, value: ArrayLike, *, op: Op = "sum", dtype: DTypeLike | None = None,
           init: ArrayLike | None = None, reverse: bool = False,
           fast: bool = False) -> tuple[Any, Any]:
    """Returns `init` with the values of the earlier ranks, and with the values of all ranks.

    A number of Python's gives two such numbers. An array has one shape on all ranks, and gives two
    arrays with a prefix for each element.
    """
    if dtype is None and init is None and fast is False:
        if sums := _core.prefix_of_number(comm, value, op, reverse):
            return sums
    offset, total = call(comm, "prefix", value, op, fast, dtype, init, reverse, NEW)
    if type(value) in (bool, int, float, complex):
        return offset.item(), total.item()
    return offset[()], total[()]


class Stream:
    """A scan over data that comes in rounds. Each goes on from the last one's unrounded total.

    The arguments are those of `inclusive_scan`. Making a stream is not collective, and each round
    is. After a round has failed, every later one does.
    """

    total: Any
    """The total so far, or with an axis that of each line. It is None before the first round."""

    def __init__(self, comm: Comm, axis: int | None = None, *, op: Op = "sum",
                 dtype: DTypeLike | None = None, init: ArrayLike | None = None,
                 reverse: bool = False, fast: bool = False) -> None:
        self._comm, self._axis, self._state = comm, axis, _core.State()
        self._settings = op, fast, dtype, init, reverse
        self.total = None

    def inclusive_scan(self, a: ArrayLike, *, out: NDArray[Any] | None = None,
                       heads: ArrayLike | None = None) -> NDArray[Any]:
        """Scans one round, as the function of this name would."""
        return self._scan("inclusive", a, out, heads)

    def exclusive_scan(self, a: ArrayLike, *, out: NDArray[Any] | None = None,
                       heads: ArrayLike | None = None) -> NDArray[Any]:
        """Scans one round, as the function of this name would."""
        return self._scan("exclusive", a, out, heads)

    def _scan(self, form: str, a: ArrayLike, out: Any, heads: Any) -> NDArray[Any]:
        results: NDArray[Any]
        results, total = call(self._comm, form, a, *self._settings, NEW, out, self._axis, heads,
                              None, self._state)
        self.total = total[()]
        return results
