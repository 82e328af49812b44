#include <fcntl.h>
#include <hdf5.h>
#include <sys/file.h>
#include <sys/syscall.h>

#include <complex>
#include <map>
#include <numeric>

#include "files/file.hpp"
#include "harness.hpp"

namespace distscan::tool {
namespace {

bool refuses_locks = false;

struct dataset {
  std::string name;
  std::vector<hsize_t> shape;
  std::vector<double> values;
  hid_t stored = H5T_STD_I32BE;
  /// Compressed in chunks of this shape, unless it is empty.
  std::vector<hsize_t> chunk = {};
  /// Each is stored as doubles, but `_Unsigned` as the text "true".
  std::map<std::string, std::vector<double>> attributes = {};
  std::optional<double> storage_fill = {};
};

class hdf5 : public tool_test {
 protected:
  void make(const char* path, const std::vector<dataset>& datasets) {
    ranks.agree();
    ranks.led([&] {
      const hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
      for (const dataset& each : datasets) add(file, each);
      H5Fclose(file);
    });
  }

  static std::vector<double> read(const char* path, const char* name, hid_t expected_type) {
    const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    const hid_t data = H5Dopen2(file, name, H5P_DEFAULT);
    EXPECT_GT(H5Tequal(H5Dget_type(data), expected_type), 0);
    std::vector<double> values(
        std::max<hssize_t>(H5Sget_simple_extent_npoints(H5Dget_space(data)), 0));
    H5Dread(data, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
    H5Dclose(data);
    H5Fclose(file);
    return values;
  }

  /// The results for one dataset, as text on one line. A gap shows as `_`.
  std::string line(const dataset& data, const std::string& options = "") {
    make("in.h5", {data});
    if (std::string message = run("in.h5 -o out.txt " + options); !message.empty()) return message;
    std::istringstream lines(get("out.txt"));
    std::string all;
    for (std::string each; std::getline(lines, each);) all += (each.empty() ? "_" : each) + ' ';
    return all;
  }

 private:
  static void add(hid_t file, const dataset& each) {
    const auto rank = static_cast<int>(each.shape.size());
    const hid_t linking = H5Pcreate(H5P_LINK_CREATE), creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_create_intermediate_group(linking, 1);
    if (!each.chunk.empty()) {
      H5Pset_chunk(creation, rank, each.chunk.data());
      H5Pset_deflate(creation, 1);
    }
    if (each.storage_fill) H5Pset_fill_value(creation, H5T_NATIVE_DOUBLE, &*each.storage_fill);
    const hid_t data = H5Dcreate2(file, each.name.c_str(), each.stored,
                                  H5Screate_simple(rank, each.shape.data(), nullptr), linking,
                                  creation, H5P_DEFAULT);
    H5Dwrite(data, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, each.values.data());
    for (const auto& [name, numbers] : each.attributes) {
      const bool is_text = name == "_Unsigned";
      const hid_t type = H5Tcopy(is_text ? H5T_C_S1 : H5T_NATIVE_DOUBLE);
      if (is_text) H5Tset_size(type, 5);
      const hsize_t count = is_text ? 1 : numbers.size();
      const hid_t attribute = H5Acreate2(
          data, name.c_str(), type, H5Screate_simple(1, &count, nullptr), H5P_DEFAULT, H5P_DEFAULT);
      H5Awrite(attribute, type, is_text ? static_cast<const void*>("true") : numbers.data());
      H5Aclose(attribute);
    }
    H5Dclose(data);
  }
};

using values = std::vector<double>;

TEST_F(hdf5, OutputKeepsTheNameAndMayReplaceItself) {
  make("in.h5", {{"run/counts", {2, 2}, {1, 2, 3, 4}}});
  EXPECT_EQ(run("in.h5 --axis 0 -o out.h5"), "");
  EXPECT_EQ(read("out.h5", "run/counts", H5T_NATIVE_INT64), (values{1, 2, 4, 6}));
  EXPECT_EQ(run("out.h5 --axis 1 --dataset /run/counts -o out.h5"), "");
  EXPECT_EQ(read("out.h5", "run/counts", H5T_NATIVE_INT64), (values{1, 3, 4, 10}));
}

TEST_F(hdf5, CompressedChunksOfAnyShape) {
  values input(37 * 23), expected(input.size());
  std::iota(input.begin(), input.end(), 0.5);
  for (std::size_t at = 0; at < input.size(); ++at)
    expected[at] = input[at] + (at < 23 ? 0 : expected[at - 23]);
  for (const auto& chunk : std::vector<std::vector<hsize_t>>{{5, 4}, {37, 1}, {20, 23}, {1, 1}}) {
    make("in.h5", {{"x", {37, 23}, input, H5T_IEEE_F32LE, chunk}});
    EXPECT_EQ(run("in.h5 --axis 0 --block-size 256 -o out.h5"), "");
    EXPECT_EQ(read("out.h5", "x", H5T_NATIVE_FLOAT), expected);
  }
}

TEST_F(hdf5, PackedAndUnsignedValues) {
  EXPECT_EQ(line({"x",
                  {3},
                  {-100, 0, 100},
                  H5T_STD_I16LE,
                  {},
                  {{"scale_factor", {0.5}}, {"add_offset", {50}}}}),
            "0 50 150 ");
  EXPECT_EQ(line({"x", {2}, {100, -56}, H5T_STD_I8LE, {}, {{"_Unsigned", {}}}}), "100 300 ");
  // Markers and bounds are of the stored values, once those are unsigned.
  EXPECT_EQ(line({"x",
                  {4},
                  {-56, -1, -2, 1},
                  H5T_STD_I8LE,
                  {2},
                  {{"_Unsigned", {}},
                   {"_FillValue", {-1}},
                   {"valid_range", {0, -6}},
                   {"scale_factor", {2}}}}),
            "400 _ _ 402 ");
  EXPECT_THAT(line({"x", {1}, {1}, H5T_STD_I8LE, {}, {{"scale_factor", {1, 2}}}}),
              HasSubstr("scale_factor attribute is not one number"));
}

TEST_F(hdf5, EveryMarkOfAMissingValue) {
  const auto marked = [](const std::string& name, const values& numbers, double cell = -9999) {
    return dataset{"x", {3}, {1, cell, 2}, H5T_STD_I16BE, {}, {{name, numbers}}};
  };
  for (const dataset& each :
       {marked("_FillValue", {-9999}), marked("missing_value", {-1, -9999}),
        marked("valid_range", {0, 100}), marked("valid_min", {0}), marked("valid_max", {100}, 9999),
        marked("_Netcdf4Dimid", {0}, -32767)}) {
    EXPECT_EQ(line(each), "1 _ 3 ");
    EXPECT_EQ(line(each, "--carry-over-gaps"), "1 1 3 ");
    EXPECT_EQ(line(each, "--missing 2 --missing 7 --offsets --reverse"), "1 _ 0 0 ");
  }
  EXPECT_EQ(line(marked("other", {0}, -32767)), "1 -32766 -32764 ");
  EXPECT_EQ(line({"x", {3}, {1, NAN, 2}, H5T_IEEE_F32LE, {}, {{"_FillValue", {NAN}}}}), "1 _ 3 ");
  EXPECT_EQ(line({"x", {2}, {1e20, 2}, H5T_IEEE_F32LE, {}, {{"missing_value", {1e20}}}}), "_ 2 ");
  EXPECT_EQ(line({"x", {2}, {5, 0}, H5T_STD_U8LE, {}, {{"_FillValue", {-99}}}}, "--op min"),
            "5 0 ");
}

TEST_F(hdf5, AStorageFillValueIsAskedAbout) {
  const dataset data{.name = "x", .shape = {3}, .values = {1, -9999, 2}, .storage_fill = -9999};
  EXPECT_THAT(line(data), HasSubstr("-9999 is the storage's fill value"));
  EXPECT_EQ(line(data, "--fill-is-missing"), "1 _ 3 ");
  EXPECT_EQ(line(data, "--no-fill-is-missing"), "1 -9998 -9996 ");
  EXPECT_EQ(line(data, "--missing -9999"), "1 1 3 ");
  EXPECT_EQ(line({.name = "x", .shape = {2}, .values = {1, 2}, .storage_fill = -9999}), "1 3 ");
  EXPECT_EQ(line({.name = "x", .shape = {2}, .values = {1, 0}, .storage_fill = 0}), "1 1 ");
}

TEST_F(hdf5, TheMarkerOfAMaximumIsOutOfBounds) {
  for (const double least : {0, 1}) {
    make("in.h5", {{"x", {2}, {5, 255}, H5T_STD_U8LE, {}, {{"valid_range", {least, 255}}}}});
    EXPECT_EQ(run("in.h5 --op max -o out.h5"), "");
    EXPECT_EQ(run("out.h5 -o out.txt"), "");
    EXPECT_EQ(get("out.txt"), "5\n260\n");
  }
}

TEST_F(hdf5, MissingCellsStayMissingInEveryFormat) {
  make("in.h5", {{"x", {2, 2}, {1, -9, 2, -9}, H5T_STD_I8LE, {}, {{"_FillValue", {-9}}}}});
  for (const char* options : {"", "--out-dtype float32"}) {
    EXPECT_EQ(run(std::string("in.h5 --axis 0 -o out.h5 ") + options), "");
    EXPECT_EQ(run("out.h5 --axis 0 -o out.txt"), "");
    EXPECT_EQ(get("out.txt"), "1 NA\n4 NA\n");
  }
  EXPECT_EQ(run("in.h5 --axis 0 --block-size 8 -o out.npy"), "");
  EXPECT_EQ(get("out.npy"), npy("<f8", "2, 2", bytes_of<double>({1, NAN, 3, NAN})));
  EXPECT_THAT(run("in.h5 --axis 0 --out-dtype int64 -o out.npy"),
              HasSubstr("cannot show the empty cells"));
  EXPECT_THAT(run("in.h5 --axis 0 --out-dtype uint8 --init 252 -o out.h5"),
              HasSubstr("a result equals 255"));

  make("in.h5", {{"x", {2}, {1, 2}, H5T_STD_I8LE, {}, {{"_FillValue", {-9}}, {"units", {1}}}}});
  EXPECT_EQ(run("in.h5 -o out.bin"), "");
  EXPECT_EQ(get("out.bin"), bytes_of<std::int64_t>({1, 3}));
  EXPECT_THAT(run("in.h5 -o in.h5"), HasSubstr("would lose the attributes of \"x\""));
}

TEST_F(hdf5, IntegersThatAreTooWideAreRefused) {
  const hid_t wide = H5Tcopy(H5T_STD_I64LE);
  H5Tset_size(wide, 16);
  H5Tset_precision(wide, 128);
  EXPECT_THAT(line({"x", {1}, {1}, wide}), HasSubstr("numbers of 128 bits"));
}

TEST_F(hdf5, SeveralDatasetsAreListedAndNeverReplaced) {
  make("in.h5", {{"a", {}, {5}}, {"b", {0}, {}}});
  const std::string before = get("in.h5");
  EXPECT_THAT(run("in.h5"), HasSubstr("--dataset: \"a\", \"b\""));
  EXPECT_THAT(run("in.h5 --dataset c"), HasSubstr("no dataset \"c\""));
  EXPECT_THAT(run("in.h5 --dataset a -o in.h5"), HasSubstr("would lose \"b\""));
  EXPECT_EQ(get("in.h5"), before);
  EXPECT_EQ(run("in.h5 --dataset a -o a.h5"), "");
  EXPECT_EQ(read("a.h5", "a", H5T_NATIVE_INT64), values{5});
  EXPECT_EQ(run("in.h5 --dataset b -o b.h5"), "");
  EXPECT_EQ(read("b.h5", "b", H5T_NATIVE_INT64), values{});
}

TEST_F(hdf5, FromOtherFormats) {
  put("in.csv", "k,v\na,1\nb,2.5\n");
  EXPECT_EQ(run("in.csv -o text.h5"), "");
  EXPECT_EQ(read("text.h5", "data", H5T_NATIVE_DOUBLE), (values{1, 3.5}));
  put("in.npy", npy("|i1", "2, 3", "\1\4\2\5\3\6", true));
  EXPECT_EQ(run("in.npy --axis 1 --dataset sums -o out.h5"), "");
  EXPECT_EQ(read("out.h5", "sums", H5T_NATIVE_INT64), (values{1, 3, 6, 4, 9, 15}));
}

TEST_F(hdf5, ComplexNumbersReadBack) {
  const auto check = [&]<class T>(const std::string& code, std::complex<T> value) {
    put("in.npy", npy(code, "2,", bytes_of(std::vector{value, value})));
    EXPECT_EQ(run("in.npy -o sums.h5"), "");
    EXPECT_EQ(run("sums.h5 -o out.txt"), "");
    EXPECT_EQ(get("out.txt"), "1-2j\n3-6j\n") << code;
  };
  check("<c8", std::complex<float>(1, -2));
  check("<c16", std::complex<double>(1, -2));
  check("clongdouble", std::complex<long double>(1, -2));
}

TEST_F(hdf5, LocksMayBeRefusedButAWritersIsHeeded) {
  make("in.h5", {{"x", {2}, {1, 2}}});
  refuses_locks = true;
  EXPECT_EQ(run("in.h5 -o out.h5"), "");
  EXPECT_EQ(run("out.h5 -o out.h5"), "");
  refuses_locks = false;
  EXPECT_EQ(read("out.h5", "x", H5T_NATIVE_INT64), (values{1, 4}));

  const file writer("in.h5", "in.h5", O_RDWR);
  ranks.agree();
  ranks.led([&] { flock(writer.descriptor(), LOCK_EX); });
  EXPECT_EQ(run("in.h5"), "in.h5: another program has this file open for writing");
}

TEST_F(hdf5, BadFiles) {
  make("in.h5", {{"x", {1000}, values(1000)}});
  EXPECT_THAT(scan(get("in.h5").substr(0, 3000), "", "hdf5"), HasSubstr("truncated"));
  EXPECT_THAT(scan("1 2 3", "", "hdf5"), HasSubstr("signature not found"));
  EXPECT_THAT(run("in.h5 -o in.hdf5"), HasSubstr("would lose"));
}

}  // namespace

// This takes the C library's place for HDF5 too. Cray's DVS fails with this code.
extern "C" int flock(int descriptor, int operation) noexcept {
  if (!refuses_locks) return static_cast<int>(syscall(SYS_flock, descriptor, operation));
  errno = 524;
  return -1;
}

}  // namespace distscan::tool
