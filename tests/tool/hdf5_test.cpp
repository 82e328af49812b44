#include <fcntl.h>
#include <hdf5.h>
#include <sys/file.h>
#include <sys/syscall.h>

#include <complex>
#include <numeric>

#include "file.hpp"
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
  std::optional<double> fill_value = {};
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

 private:
  static void add(hid_t file, const dataset& each) {
    const auto rank = static_cast<int>(each.shape.size());
    const hid_t linking = H5Pcreate(H5P_LINK_CREATE), creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_create_intermediate_group(linking, 1);
    if (!each.chunk.empty()) {
      H5Pset_chunk(creation, rank, each.chunk.data());
      H5Pset_deflate(creation, 1);
    }
    const hid_t data = H5Dcreate2(file, each.name.c_str(), each.stored,
                                  H5Screate_simple(rank, each.shape.data(), nullptr), linking,
                                  creation, H5P_DEFAULT);
    H5Dwrite(data, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, each.values.data());
    if (each.fill_value) {
      const hid_t attribute = H5Acreate2(data, "_FillValue", H5T_IEEE_F64LE, H5Screate(H5S_SCALAR),
                                         H5P_DEFAULT, H5P_DEFAULT);
      H5Awrite(attribute, H5T_NATIVE_DOUBLE, &*each.fill_value);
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
  for (const auto& chunk : std::vector<std::vector<hsize_t>>{{5, 4}, {37, 1}, {20, 23}}) {
    make("in.h5", {{"x", {37, 23}, input, H5T_IEEE_F32LE, chunk}});
    EXPECT_EQ(run("in.h5 --axis 0 --block-size 256 -o out.h5"), "");
    EXPECT_EQ(read("out.h5", "x", H5T_NATIVE_FLOAT), expected);
  }
}

TEST_F(hdf5, FillValueIsMissing) {
  make("in.h5", {{.name = "x", .shape = {3}, .values = {1, -99, 2}, .fill_value = -99}});
  EXPECT_EQ(run("in.h5 -o out.txt"), "");
  EXPECT_EQ(get("out.txt"), "1\n1\n3\n");
  EXPECT_THAT(run("in.h5 -o in.h5"), HasSubstr("would lose the attributes of \"x\""));

  make("in.h5", {{"x", {3}, {1, NAN, 2}, H5T_IEEE_F32LE, {}, NAN}});
  EXPECT_EQ(run("in.h5 -o out.txt"), "");
  EXPECT_EQ(get("out.txt"), "1\n1\n3\n");
  make("in.h5", {{"x", {2}, {5, 0}, H5T_STD_U8LE, {}, -99}});
  EXPECT_EQ(run("in.h5 --op min -o out.txt"), "");
  EXPECT_EQ(get("out.txt"), "5\n0\n");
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
