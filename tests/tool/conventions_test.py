"""Checks HDF5 input against netCDF4-python and h5py: conventions_test.py TOOL LAUNCHER..."""

import os
import subprocess
import sys
import tempfile

try:
    import h5py
    import netCDF4
    import numpy as np
except ImportError:
    print("skipped: h5py or netCDF4 is not installed")
    sys.exit(77)

TOOL, *LAUNCHER = sys.argv[1:]
RANDOM = np.random.default_rng(0)
VARIABLES = {
    "unwritten": ("f4", {}),
    "bytes": ("u1", {}),
    "filled": ("i4", {"_FillValue": 7}),
    "single": ("i2", {"scale_factor": np.float32(0.05), "add_offset": np.float32(-3.1)}),
    "double": ("i2", {"scale_factor": 0.05, "missing_value": np.int16([3, -4])}),
    "wide": ("i4", {"scale_factor": np.float32(0.1), "valid_min": np.int32(-5)}),
    "unsigned": ("i1", {"_FillValue": -1, "_Unsigned": "true", "valid_range": np.int8([2, -3])}),
}


def scan(*arguments, ranks=1):
    launcher = [*LAUNCHER, str(ranks)] if ranks > 1 else []
    return subprocess.run([*launcher, TOOL, *arguments], capture_output=True, text=True)


def check_conventions():
    with netCDF4.Dataset("in.h5", "w") as file:
        file.createDimension("time", 9)
        file.createDimension("x", 11)
        for name, (code, attributes) in VARIABLES.items():
            variable = file.createVariable(name, code, ("time", "x"), chunksizes=(4, 3),
                                           fill_value=attributes.pop("_FillValue", None))
            variable.setncatts(attributes)
            variable.set_auto_maskandscale(False)
            variable[:8] = RANDOM.integers(-9, 9, (8, 11)).astype(code)
    with netCDF4.Dataset("in.h5") as file:
        for name in VARIABLES:
            values = file[name][...]
            done = scan("in.h5", "--dataset", name, "--axis", "0", "-o", name + ".h5", ranks=2)
            assert done.returncode == 0, done.stderr
            with netCDF4.Dataset(name + ".h5") as output:
                result = output[name][...]
            np.testing.assert_array_equal(result.mask, values.mask, err_msg=name)
            assert values.mask.any() and (result.dtype == values.dtype or values.dtype.kind != "f")
            expected = np.ma.cumsum(values.astype("g"), 0).astype(result.dtype)
            np.testing.assert_array_equal(result.filled(0), expected.filled(0), err_msg=name)


def check_refusals():
    os.mkdir("elsewhere")
    with h5py.File("elsewhere/part.h5", "w") as file:
        file["x"] = np.arange(4)
    with h5py.File("elsewhere/virtual.h5", "w") as file:
        layout = h5py.VirtualLayout((4,), "i8")
        layout[:] = h5py.VirtualSource("part.h5", "x", (4,))
        file.create_virtual_dataset("x", layout)
    assert scan("elsewhere/virtual.h5").stdout.split() == ["0", "1", "3", "6"]
    os.remove("elsewhere/part.h5")
    assert 'needs "x" in "part.h5"' in scan("elsewhere/virtual.h5").stderr

    with h5py.File("lzf.h5", "w") as file:
        file.create_dataset("x", data=np.ones(1000), compression="lzf")
    done = scan("lzf.h5")
    assert '32000 "lzf"' in done.stderr or done.stdout.endswith("\n1000\n"), done.stderr

    # The layout message's version comes just before its class and the data's address.
    with h5py.File("newer.h5", "w") as file:
        offset = file.create_dataset("x", data=np.ones(4)).id.get_offset()
    with open("newer.h5", "r+b") as file:
        file.seek(file.read().index(b"\3\1" + offset.to_bytes(8, "little")))
        file.write(b"\x09")
    assert "may need a newer version" in scan("newer.h5").stderr


with tempfile.TemporaryDirectory() as directory:
    os.chdir(directory)
    check_conventions()
    check_refusals()
