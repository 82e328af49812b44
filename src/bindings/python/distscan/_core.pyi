from typing import Any, NoReturn

from mpi4py.MPI import Comm
from numpy.typing import NDArray

version: str


class State:
    """What a stream keeps from one round to the next."""


def scan(comm: Comm, form: str, reverse: bool, state: State | None, op: str, is_fast: bool,
         axis: int | None, values: NDArray[Any], out: NDArray[Any] | None,
         total: NDArray[Any] | None, init: NDArray[Any] | None, heads: NDArray[Any] | None,
         keys: NDArray[Any] | None, mask: NDArray[Any] | None, /) -> None: ...


def refuse(comm: Comm, form: str, reverse: bool, state: State | None, cause: str,
           /) -> NoReturn: ...


def prefix_of_number(comm: Comm, value: object, op: str, reverse: bool,
                     /) -> tuple[Any, Any] | None: ...
