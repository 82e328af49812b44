"""Cross-checks the tool against NumPy, and h5py if there is one: numpy_test.py TOOL LAUNCHER..."""

import itertools
import os
import subprocess
import sys
import tempfile

try:
    import numpy as np
except ImportError:
    print("skipped: NumPy is not installed")
    sys.exit(77)
try:
    import h5py
except ImportError:
    h5py = None

TYPES = ["?", "i1", ">u2", ">i4", "u8", ">f2", "f4", ">f8", "g", "c8", ">c16"]
OPERATORS = {"sum": np.add, "max": np.maximum, "prod": np.multiply}


def scan(source, target, op, axis):
    tool, *launcher = sys.argv[1:]
    options = ["--op", op, "--axis", str(axis), "--block-size", "64"]
    subprocess.run([*launcher, "3", tool, source, "-o", target, *options], check=True)


def main():
    random = np.random.default_rng(0)
    for code, op, axis, order in zip(TYPES, itertools.cycle(["sum", "max", "sum", "sum", "prod"]),
                                     itertools.cycle([0, 1, -1]), itertools.cycle("CF")):
        op = "sum" if "c" in code else op
        # Small whole numbers, so that NumPy's results are exact too.
        values = random.integers(1 if op == "prod" else 0, 4, (5, 7, 3)).astype(code, order=order)
        if "c" in code:
            values += 2j * values
        expected = OPERATORS[op].accumulate(values.astype("f4") if "f2" in code else values, axis)
        np.save("in.npy", values)
        scan("in.npy", "out.npy", op, axis)
        results = [np.load("out.npy")]
        if h5py and os.environ.get("DISTSCAN_HAS_HDF5") == "TRUE":
            with h5py.File("in.h5", "w") as file:
                file.create_dataset("a/b", data=values, chunks=(2, 3, 2), compression="gzip")
            scan("in.h5", "out.h5", op, axis)
            with h5py.File("out.h5") as file:
                results.append(file["a/b"][...])
        for result in results:
            np.testing.assert_array_equal(result, expected, err_msg=code)
            assert result.dtype == expected.dtype.newbyteorder("="), (code, result.dtype)


with tempfile.TemporaryDirectory() as directory:
    os.chdir(directory)
    main()
