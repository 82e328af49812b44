"""Checks NetCDF in and out, and series, against netCDF4-python: netcdf_test.py TOOL LAUNCHER..."""

import os
import resource
import subprocess
import sys
import tempfile

try:
    import netCDF4
    import numpy as np
except ImportError:
    print("skipped: netCDF4 is not installed")
    sys.exit(77)

TOOL, *LAUNCHER = sys.argv[1:]
RANDOM = np.random.default_rng(0)
DIMENSIONS = ("time", "lat", "lon")


def run(arguments, ranks=1, **options):
    launcher = [*LAUNCHER, str(ranks)] if ranks > 1 else []
    words = arguments.split() if isinstance(arguments, str) else arguments
    return subprocess.run([*launcher, TOOL, *words], capture_output=True, text=True, **options)


def scan(arguments, ranks=1, **options):
    done = run(arguments, ranks, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def refused(arguments, *causes, ranks=1):
    done = run(arguments, ranks)
    assert done.returncode in (1, 2) and done.stderr.count("distscan: error") == 1, done
    assert all(cause in done.stderr for cause in causes), done.stderr


def add(group, name, code, dimensions, values=None, storage=None, **attributes):
    variable = group.createVariable(name, code, dimensions, **(storage or {}),
                                    fill_value=attributes.pop("_FillValue", None))
    variable.setncatts(attributes)
    if values is not None:
        variable[...] = values
    return variable


def make(path, steps, start=0, form="NETCDF4", scale=None, storage=None, change=None):
    """Rain with a mask, and returns it as netCDF4-python reads it."""
    rain = np.ma.masked_less(RANDOM.random((steps, 5, 7)), 0.2)
    with netCDF4.Dataset(path, "w", format=form) as file:
        file.setncatts({"title": "Rain", "history": "made"})
        for name, length in ("time", None), ("lat", 5), ("lon", 7), ("ends", 2):
            file.createDimension(name, length)
        days = start + np.arange(steps)
        add(file, "time", "f8", ("time",), days + 0.5, units="days since 1850-01-01", bounds="span")
        add(file, "span", "f8", ("time", "ends"), np.stack([days, days + 1], 1))
        add(file, "lat", "f4", ("lat",), np.arange(5), units="degrees_north")
        add(file, "height", "i2", ("lat", "lon"), np.arange(35).reshape(5, 7))
        add(file, "lead", "i4", ("time",), days)
        add(file, "crs", "i4", (), grid_mapping_name="latitude_longitude")
        packing = {"scale_factor": scale, "add_offset": 0.5, "_FillValue": -start - 32000}
        add(file, "pr", "i2" if scale else "f4", DIMENSIONS, rain, storage, units="mm",
            standard_name="precipitation_amount", actual_range=[0.0, 1.0], grid_mapping="crs",
            coordinates="height lead", source="gauge",
            **(packing if scale else {"_FillValue": 1e20}))
        rain = file["pr"][...]
        if change:
            change(file)
    return rain


def read(path, name="pr"):
    with netCDF4.Dataset(path) as file:
        return file[name][...]


def assert_sums(result, values, axis, reverse=False):
    """Long doubles hold these sums exactly."""
    turn = (lambda array: np.flip(array, axis)) if reverse else (lambda array: array)
    expected = turn(np.cumsum(turn(values.astype("g").filled(0)), axis)).astype(result.dtype)
    np.testing.assert_array_equal(np.ma.getmaskarray(result), np.ma.getmaskarray(values))
    expected[np.ma.getmaskarray(values)] = 0
    np.testing.assert_array_equal(result.filled(0), expected)


def check_formats():
    for form in "NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA", "NETCDF4_CLASSIC":
        rain = make("in.nc", 9, form=form, scale=1 / 4096 if "64" in form else None)
        scan("in.nc --axis time -o out.nc --block-size 100", ranks=2)
        assert_sums(read("out.nc"), rain, 0)
        os.truncate("in.nc", os.path.getsize("in.nc") - 4)
        refused("in.nc --axis time", "cut short" if "3" in form else "in.nc: NetCDF")
    for chunks, axis in ((1, 5, 7), 0), ((9, 1, 1), 2), ((4, 2, 3), 1):
        rain = make("in.nc", 9, storage={"chunksizes": chunks, "zlib": axis != 2})
        scan(f"in.nc --axis {DIMENSIONS[axis]} --reverse -o out.nc4 --block-size 100", ranks=3)
        assert_sums(read("out.nc4"), rain, axis, reverse=True)


def check_twin():
    make("in.nc", 6)
    scan(["in.nc", "--axis", "time", "-o", "it's out.nc"])
    with netCDF4.Dataset("in.nc") as source, netCDF4.Dataset("it's out.nc") as result:
        assert result.data_model == "NETCDF4" and result.dimensions["time"].isunlimited()
        assert set(result.variables) == set(source.variables)
        for name in set(source.variables) - {"pr"}:
            assert result[name].__dict__ == source[name].__dict__
            assert result[name].dimensions == source[name].dimensions
            assert result[name][...].tolist() == source[name][...].tolist()
        assert result.title == "Rain"
        assert result.history == "distscan in.nc --axis time -o 'it'\\''s out.nc'\nmade"
        attributes = result["pr"].__dict__
        assert np.isnan(attributes.pop("_FillValue"))
        assert attributes == {"units": "mm", "grid_mapping": "crs", "coordinates": "height lead",
                              "source": "gauge", "long_name": "cumulative sum along time of pr"}
    scan("in.nc --axis 0 --offsets -o out.nc", ranks=2)
    with netCDF4.Dataset("out.nc") as result:
        assert set(result.variables) == {"pr", "lat", "height", "crs"}
        assert result["pr"].shape == (7, 5, 7) and result["pr"].coordinates == "height"


def check_groups():
    with netCDF4.Dataset("in.nc", "w") as file:
        file.createDimension("site", 2)
        add(file, "site", str, ("site",), np.array(["Oslo", "Lima"], object))
        inner = file.createGroup("model/run")
        file["model"].version = 3
        inner.createDimension("step", None)
        add(inner, "step", "i8", ("step",), [10, 20, 30])
        add(inner, "count", "u1", ("site", "step"), [[200, 100, 7], [1, 2, 3]], missing_value=7)
    scan("in.nc --axis step -o out.nc", ranks=2)
    with netCDF4.Dataset("out.nc") as file:
        assert file["model/run/count"][...].tolist() == [[200, 300, None], [1, 3, 6]]
        assert list(file["site"][...]) == ["Oslo", "Lima"] and file["model"].version == 3
        assert file["model/run"].dimensions["step"].isunlimited()
    assert scan("in.nc --variable /model/run/step").split() == ["10", "30", "60"]


def check_many_chunks():
    values = RANDOM.integers(9, size=(7, 300, 401)).astype("i4")
    with netCDF4.Dataset("in.nc", "w") as file:
        for name, length in zip(DIMENSIONS, (None, None, 401)):
            file.createDimension(name, length)
        add(file, "lat", "i4", DIMENSIONS, values)
    scan("in.nc --variable lat --axis time -o out.nc --block-size 70000", ranks=3)
    assert_sums(read("out.nc", "lat"), np.ma.array(values), 0)


def check_quirks():
    with netCDF4.Dataset("in.nc", "w") as file:
        file.createDimension("site", 2)
        file.createDimension("step", None)
        add(file, "wet", "i1", ("site", "step"), dtype="bool")[:, :2] = [[1, 0], [1, 1]]
        add(file, "step", "i4", ("step",), [1, 2, 3])
    scan("in.nc --axis step -o out.nc")
    assert read("out.nc", "wet").tolist() == [[1, 1, None], [1, 2, None]]
    with netCDF4.Dataset("out.nc") as file:
        assert "dtype" not in file["wet"].ncattrs()

    make("in.nc", 2, form="NETCDF3_CLASSIC", change=lambda file: (
        file.setncattr("_NCProperties", "version=2"), file["lat"].setncattr("xFillValue", -9.0)))
    with open("in.nc", "rb") as file:
        contents = file.read().replace(b"xFillValue", b"_FillValue")
    with open("in.nc", "wb") as file:
        file.write(contents)
    scan("in.nc --axis time -o out.nc")
    with netCDF4.Dataset("out.nc") as file:
        assert file["lat"]._FillValue == -9

    for name, minutes in ("a.nc", 0), ("b.nc", 60):
        with netCDF4.Dataset(name, "w") as file:
            file.createDimension("Time", None)
            add(file, "XTIME", "f4", ("Time",), [minutes], units="minutes since 2005-08-28")
            add(file, "RAIN", "f4", ("Time",), [2], coordinates="XTIME")
    assert scan("a.nc b.nc").split() == ["2", "4"]
    refused("b.nc a.nc", "XTIME starts at 0")


def check_series():
    def respell(file):
        file["time"].setncatts({"units": "Days since 1850-1-1 00:00:00", "calendar": "Gregorian"})

    parts = [make("a.nc", 4, 0, scale=1 / 1024), make("b.nc", 0, 4),
             make("c.nc", 1, 4, change=respell),
             make("d.nc", 9, 5, "NETCDF3_CLASSIC", scale=1 / 8192),
             make("e.nc", 3, 14, storage={"zlib": True})]
    for ranks, options in (1, ""), (2, "--reverse"), (4, "--block-size 64"):
        scan(f"a.nc b.nc c.nc d.nc e.nc --axis time -o out.nc {options}", ranks)
        assert_sums(read("out.nc"), np.ma.concatenate(parts), 0, options == "--reverse")
        np.testing.assert_array_equal(read("out.nc", "span")[:, 1], np.arange(17) + 1)

    refused("d.nc a.nc --axis time", "a.nc: time starts at 0.5", "d.nc", ranks=2)
    refused("a.nc a.nc --axis time", "no overlap")
    refused("a.nc d.nc --axis time -o a.nc", "would replace one input")
    refused("a.nc d.nc --axis lon", "the shape is (9, 5, 7) here, but (4, 5, 7) in a.nc")
    for change, cause in (
            (lambda file: file["pr"].setncattr("units", "m"), 'the unit is "m" here, but "mm"'),
            (lambda file: file["time"].setncattr("units", "days since 1850-01-10"), "origin"),
            (lambda file: file["time"].setncattr("calendar", "360_day"), "the calendar"),
            (lambda file: file["lat"].__setitem__(2, 2.5), "the coordinate lat"),
            (lambda file: file["height"].__setitem__((2, 2), 0), "the coordinate height"),
            (lambda file: file["lead"].setncattr("missing_value", 2), '"lead" differs'),
            (lambda file: file["lead"].setncattr("scale_factor", 2), '"lead" differs'),
            (lambda file: file.renameVariable("pr", "rain"), 'no variable "pr"')):
        make("odd.nc", 2, 4, change=change)
        refused("a.nc odd.nc --axis time -o out.nc", "odd.nc: ", cause, ranks=2)


def check_series_of_arrays():
    parts = [RANDOM.integers(99, size=(3, length, 4)).astype(code, order=order)
             for length, code, order in ((5, "i2", "F"), (1, "u1", "C"), (8, "i4", "F"))]
    for number, part in enumerate(parts):
        np.save(f"{number}.npy", part)
    scan("0.npy 1.npy 2.npy --axis 1 --offsets -o out.npy --block-size 200", ranks=2)
    sums = np.cumsum(np.concatenate(parts, 1), 1)
    np.testing.assert_array_equal(np.load("out.npy"), np.insert(sums, 0, 0, 1))
    refused("0.npy 2.npy --axis 1 --out-dtype int8", "0.npy: at index [")
    refused("0.npy a.nc", "different formats")

    names = [f"{number}.bin" for number in range(300)]
    for number, name in enumerate(names):
        np.array([1e100 if number == 0 else -1e100 if number == 299 else 1.0]).tofile(name)
    few = resource.RLIMIT_NOFILE, (100, 100)
    output = scan([*names, "--dtype", "float64"], preexec_fn=lambda: resource.setrlimit(*few))
    assert output.split()[-1] == "298"


def check_other_formats():
    np.save("in.npy", np.asfortranarray([[1, 2, 3], [4, 5, 6]], "i2"))
    scan("in.npy --axis 1 --variable a/b -o out.nc", ranks=2)
    assert read("out.nc", "a/b").tolist() == [[1, 3, 6], [4, 9, 15]]
    scan("out.nc --axis dim_0 -o out.npy")
    assert np.load("out.npy").tolist() == [[1, 3, 6], [5, 12, 21]]
    scan("-o out.nc", input="1.5\nNA\n2\n")
    assert read("out.nc", "data").tolist() == [1.5, None, 3.5]
    np.save("in.npy", np.array([1, 65535], "u2"))
    refused("in.npy --op max -o out.nc", "take for a missing cell")
    np.save("in.npy", np.array([1j]))
    refused("in.npy -o out.nc", "no type for complex128")


def check_refusals():
    make("two.nc", 3, change=lambda file: add(file, "tas", "f4", DIMENSIONS))
    refused("two.nc --axis time", "--variable: pr(time, lat, lon), tas(time, lat, lon)")
    refused("two.nc --variable pr --axis depth", "(time = 3, lat = 5, lon = 7)")
    before = open("two.nc", "rb").read()
    refused("two.nc --variable pr --axis time -o two.nc", "would lose tas(")
    refused("two.nc --variable pr --axis time -o two.nc --output-format npy", "would lose", "tas(")
    rain = make("one.nc", 3)
    refused("one.nc --axis time --offsets -o one.nc", "would lose time(time)")
    refused("one.nc --axis time -o two.nc", "would lose pr(")
    assert open("two.nc", "rb").read() == before
    # This is a file's name here, and must not be taken for a URL.
    os.makedirs("file:/x")
    os.rename("one.nc", "file://x/one#mode=nczarr.nc")
    scan("file://x/one#mode=nczarr.nc --axis time -o file://x/one#mode=nczarr.nc")
    os.rename("file://x/one#mode=nczarr.nc", "one.nc")
    assert_sums(read("one.nc"), rain, 0)


with tempfile.TemporaryDirectory() as directory:
    os.chdir(directory)
    for check in [each for name, each in globals().items() if name.startswith("check_")]:
        check()
    assert not [name for name in os.listdir() if name.startswith(".distscan")]
