"""python.py [--quick] [PATTERN]

Times the Python package beside NumPy with mpi4py, and prints rows as `bench` does.
"""

import re
import statistics
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray

import distscan

comm = MPI.COMM_WORLD
Work = Callable[[], Any]


def is_wanted(name: str, count: int) -> bool:
    patterns = [word for word in sys.argv[1:] if word != "--quick"]
    return (count <= 1 << 21 or "--quick" not in sys.argv) and all(
        re.search(pattern, f"{name} {count}") for pattern in patterns)


def time_per_call(work: Work, calls: int) -> float:
    """Each call starts from a barrier, and takes as long as its slowest rank."""
    seconds = np.empty(calls)
    for call in range(calls):
        comm.Barrier()
        start = MPI.Wtime()
        work()
        seconds[call] = MPI.Wtime() - start
    comm.Allreduce(MPI.IN_PLACE, seconds, MPI.MAX)
    return float(seconds.mean())


def race(name: str, count: int, ours: Work, peer: Work, wanted: Any) -> None:
    if not np.ma.allclose(ours(), wanted, rtol=1e-6):
        sys.exit(f"wrong output from {name} at {count}")
    calls = [1 + int(0.001 / time_per_call(work, 2)) for work in (ours, peer)]
    samples = [(time_per_call(ours, calls[0]), time_per_call(peer, calls[1]))
               for _ in range(45 if min(calls) > 1 else 9)]
    our_time, peer_time = map(statistics.median, zip(*samples))
    if comm.rank == 0:
        print(f"python,{name},{count},{our_time:.4g},{peer_time:.4g},NumPy + mpi4py,", flush=True)


def by_hand(a: NDArray[Any], axis: int, out: NDArray[Any] | None) -> NDArray[Any]:
    sums = a.cumsum(axis, np.float32 if a.dtype == np.float16 else None, out)
    data = np.asarray(sums)
    last = np.ascontiguousarray(data[(slice(None),) * axis + (slice(-1, None),)])
    offset = np.empty_like(last)
    comm.Exscan(last, offset)
    if comm.rank > 0:
        data += offset
    return sums


LAYOUTS: dict[str, Callable[[NDArray[Any]], Any]] = {
    "": np.asarray, "into out": np.asarray, "Fortran order": np.asfortranarray,
    "strided": lambda a: np.repeat(a, 2, -1)[..., ::2],
    "big-endian": lambda a: a.astype(a.dtype.newbyteorder()),
    "masked": lambda a: np.ma.masked_less(a, 20)}


def race_scan(dtype: str, shape: tuple[int, ...], axis: int = 0, layout: str = "") -> None:
    where = f"axis {axis} of {'x'.join(map(str, shape))}" if len(shape) > 1 else ""
    name, count = " ".join(filter(None, (dtype, where, layout))), int(np.prod(shape))
    if not is_wanted(name, count):
        return
    a = LAYOUTS[layout]((np.random.default_rng(comm.rank).random(shape) * 100).astype(dtype))
    ours, theirs = (np.empty_like(a) if layout == "into out" else None for _ in range(2))
    race(name, count, lambda: distscan.inclusive_scan(comm, a, axis, out=ours),
         lambda: by_hand(a, axis, theirs), by_hand(a * np.ones(1), axis, None))  # in 64 bits


def race_prefix(name: str, value: float) -> None:
    if is_wanted(name, 1):
        race(name, 1, lambda: distscan.prefix(comm, value),
             lambda: (comm.exscan(value) or 0, comm.allreduce(value)),
             (value * comm.rank, value * comm.size))


def main() -> None:
    for dtype in "float64", "float32", "int64":
        for count in 1, 1000, 1 << 15, 1000003, 1 << 24:
            race_scan(dtype, (count,))
            race_scan(dtype, (count,), layout="into out")
        for shape in (8, 8), (64, 512), (2048, 4096), (1000003, 3):
            for axis in 0, 1:
                race_scan(dtype, shape, axis)
    for count in 1 << 15, 1 << 23:
        for dtype in "bool", "int32", "float16", "complex128":
            race_scan(dtype, (count,))
        for layout in "strided", "big-endian", "masked":
            race_scan("float64", (count,), layout=layout)
        for layout in "strided", "Fortran order", "masked":
            race_scan("float64", (count // 512, 512), layout=layout)
    race_prefix("int prefix", 3)
    race_prefix("float prefix", 0.1)


if __name__ == "__main__":
    main()
