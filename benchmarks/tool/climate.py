"""The inputs of the NetCDF benchmark, and a check of its results.

    climate.py make FORM DAYS FILES
    climate.py check OURS PEERS
"""

import sys
from typing import Any

import netCDF4
import numpy as np

GRID = 360, 720


def make(form: str, days: int, files: int) -> None:
    """Daily rain on land, which is a third of the globe."""
    random = np.random.default_rng(1)
    y, x = np.indices(GRID)
    is_sea = np.sin(x / 40) + np.cos(y / 25) < 0.4
    each = days // files
    layouts: dict[str, dict[str, Any]] = {
        "compressed": {"zlib": True, "complevel": 1}, "contiguous": {"contiguous": True},
        "time-chunks": {"chunksizes": (each, 10, 10)}, "lat-chunks": {"chunksizes": (8, 360, 8)}}
    container = "NETCDF3_64BIT_OFFSET" if form == "classic" else "NETCDF4"
    for first in range(0, days, each):
        with netCDF4.Dataset(f"in{first:04}.nc", "w", format=container) as file:
            for name, length in zip(("time", "lat", "lon"), (each, *GRID)):
                is_unlimited = name == "time" and form != "contiguous"
                file.createDimension(name, None if is_unlimited else length)
                file.createVariable(name, "f8", (name,))[:] = np.arange(length) / 2
            file["time"][:] = first + np.arange(each)
            file["time"].units = "days since 2000-01-01"
            rain = file.createVariable("pr", "i2" if form == "packed" else "f4",
                                       ("time", "lat", "lon"), fill_value=-9999,
                                       **layouts.get(form, {}))
            if form == "packed":
                rain.scale_factor = np.float32(0.01)
            values = random.standard_exponential((each, *GRID), np.float32) * 5 - 4
            with_gaps = np.maximum(values, 0).view(np.ma.MaskedArray)
            with_gaps.mask = np.broadcast_to(is_sea, values.shape)
            rain[:] = with_gaps


def check(ours_path: str, peers_path: str) -> None:
    """CDO counts missing cells as 0."""
    ours, peers = (netCDF4.Dataset(path)["pr"][-1] for path in (ours_path, peers_path))
    if ours.count() == 0 or not (abs(ours - peers) <= 1e-4 * abs(peers)).all():
        sys.exit(f"{ours_path} and {peers_path} differ")


if __name__ == "__main__":
    if sys.argv[1] == "make":
        make(sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
    else:
        check(*sys.argv[2:])
