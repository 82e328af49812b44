"""Prints the C++ compiler wrapper that is installed with the MPI library of mpi4py."""

import re
from pathlib import Path

import mpi4py

mpi4py.rc.initialize = False
from mpi4py import MPI  # noqa: E402

library = Path(re.findall(r"/.*/libmpi(?:ch)?\.so", Path("/proc/self/maps").read_text())[0])
vendor = MPI.get_vendor()[0].lower().replace(" ", "")  # Debian's suffix for each MPI's programs
wrappers = (prefix / "bin" / name for prefix in library.parents
            for name in (f"mpicxx.{vendor}", "mpicxx"))
print(next(filter(Path.exists, wrappers)), end="")
