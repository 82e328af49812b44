#include <fmt/ranges.h>

#include <complex>
#include <numeric>
#include <random>

#include "harness.hpp"

namespace distscan::tool {
namespace {

using std::int32_t;
using std::int64_t;

class arrays : public tool_test {
 protected:
  /// The results for a vector, as text on one line.
  template <class T>
  std::string line(const std::string& type, const std::vector<T>& values,
                   const std::string& options = "") {
    std::string text =
        scan(npy(type, fmt::format("{},", values.size()), bytes_of(values)), options, "npy");
    std::ranges::replace(text, '\n', ' ');
    return text;
  }
};

TEST_F(arrays, FloatSumsAreCorrectlyRounded) {
  EXPECT_EQ(scan(bytes_of<float>({16777216, 1, 1, 1, 1}), "--dtype float32", "bin", "bin"),
            bytes_of<float>({16777216, 16777216, 16777218, 16777220, 16777220}));
  EXPECT_EQ(line<double>("<f8", {0, .1, .2, .3, 0}), "0 0.1 0.30000000000000004 0.6 0.6 ");
  EXPECT_EQ(line<double>("<f8", {1e100, 1, -1e100}), "1e+100 1e+100 1 ");
  EXPECT_EQ(line<double>("<f8", {1, 0x1p-110, 0x1p-53}, "--block-size 8"),
            "1 1 1.0000000000000002 ");
  EXPECT_EQ(line<float>("<f4", {1, 0x1p-24, 0x1p-80}), "1 1 1.0000001 ");
  EXPECT_EQ(line<double>("<f8", {5e-324, 5e-324}), "5e-324 1e-323 ");
  EXPECT_EQ(line<double>("<f8", {-1e308, 1e308, 1e308}), "-1e+308 0 1e+308 ");
  EXPECT_EQ(line<double>("<f8", {1.7e308, 1.7e308, 1}), "1.7e+308 inf inf ");
  EXPECT_EQ(line<double>("<f8", {1, 1e17}, "--exclusive"), "0 1 ");
}

TEST_F(arrays, IntegerResultsAreRightOrAnError) {
  EXPECT_EQ(line<int32_t>("<i4", {2147483647, 1}), "2147483647 2147483648 ");
  EXPECT_EQ(line<int32_t>("<i4", {2147483647, 1, -5, 0}, "--out-dtype int32"),
            "error: in.npy: at index [1], the result does not fit int32; choose a wider "
            "--out-dtype, or --fast to let it wrap");
  EXPECT_EQ(status, 1);
  EXPECT_THAT(
      line<int32_t>("<i4", {0, 0, 2147483647, 1, 0}, "--out-dtype int32 --reverse --block-size 4"),
      HasSubstr("index [2]"));
  EXPECT_THAT(line<int32_t>("<i4", {2147483647, 1}, "--out-dtype int32 --exclusive"),
              HasSubstr("does not fit int32"));
  EXPECT_THAT(line<int32_t>("<i4", {-100, 200}, "--op max --out-dtype int8"),
              HasSubstr("[1], the value does not fit"));
  EXPECT_THAT(scan(npy("|i1", "2, 3", "\1\1\144\1\1\144"), "--axis 0 --out-dtype int8", "npy"),
              HasSubstr("index [1, 2]"));
  EXPECT_EQ(line<std::int8_t>("|i1", {-100, 100, 100}, "--out-dtype int8"), "-100 0 100 ");
  EXPECT_EQ(line<std::int8_t>("|i1", {127, 1}, "--out-dtype int8 --fast"), "127 -128 ");
}

TEST_F(arrays, Operators) {
  EXPECT_EQ(line<double>("<f8", {1, 3, NAN, 5}, "--op max"), "1 3 nan nan ");
  EXPECT_EQ(line<std::uint64_t>("<u8", {0, UINT64_MAX}, "--op min"), "0 0 ");
  EXPECT_EQ(line<int32_t>("<i4", {5, 4, 3, 7}, "--op min"), "5 4 3 3 ");
  EXPECT_EQ(line<int32_t>("<i4", {3, 4, 1, 2}, "--op max --exclusive --init 0"), "0 3 4 4 ");
  EXPECT_EQ(line<int32_t>("<i4", {65536, 65536, -2}, "--op prod"), "65536 4294967296 -8589934592 ");
  EXPECT_EQ(line<int32_t>("<i4", {7, 14, 4}, "--op and"), "7 6 4 ");
  EXPECT_EQ(line<int32_t>("<i4", {1, 4, 5}, "--op or"), "1 5 5 ");
  EXPECT_EQ(line<int32_t>("<i4", {1, 4, 5}, "--op xor"), "1 5 0 ");
  EXPECT_EQ(line<int32_t>("<i4", {1, 2, 3, 4}, "--init 100"), "101 103 106 110 ");
  EXPECT_EQ(line<double>("<f8", {1, 2}, "--op min --init -inf"), "-inf -inf ");
}

TEST_F(arrays, SkippedValues) {
  EXPECT_EQ(line<double>("<f8", {1, NAN, 2}, "--skip-nan"), "1 1 3 ");
  EXPECT_EQ(line<double>("<f8", {1, NAN, 2}, "--missing nan"), "1 1 3 ");
  EXPECT_EQ(line<float>("<f4", {2, -999.9F, 3}, "--missing -999.9 --op prod"), "2 2 6 ");
  EXPECT_EQ(line<std::uint16_t>("<f2", {0x3c00, 0xf0e2, 0x3c00}, "--missing -9999"), "1 1 2 ");
  EXPECT_THAT(line<std::uint8_t>("|u1", {1}, "--missing -1"),
              HasSubstr("not a value of type uint8"));
}

TEST_F(arrays, EveryTypeInEitherByteOrder) {
  const auto check = [&]<class T>(const std::string& code, T, const std::string& sum_code,
                                  auto sum) {
    const std::string expected = npy(sum_code, "3,", bytes_of<decltype(sum)>({1, 3, 6}));
    std::string data = bytes_of<T>({1, 2, 3});
    EXPECT_EQ(scan(npy("<" + code, "3,", data), "", "npy", "npy"), expected) << code;
    const std::size_t word = code[0] == 'c' ? sizeof(T) / 2 : sizeof(T);
    for (auto at = data.begin(); at < data.end(); at += word) std::reverse(at, at + word);
    EXPECT_EQ(scan(npy(">" + code, "3,", data), "", "npy", "npy"), expected) << code;
  };
  check("i1", std::int8_t{}, "<i8", int64_t{});
  check("i2", std::int16_t{}, "<i8", int64_t{});
  check("i4", int32_t{}, "<i8", int64_t{});
  check("i8", int64_t{}, "<i8", int64_t{});
  check("u1", std::uint8_t{}, "<u8", int64_t{});
  check("u2", std::uint16_t{}, "<u8", int64_t{});
  check("u4", std::uint32_t{}, "<u8", int64_t{});
  check("u8", std::uint64_t{}, "<u8", int64_t{});
  check("f4", float{}, "<f4", float{});
  check("f8", double{}, "<f8", double{});
  check("c8", std::complex<float>{}, "<c8", std::complex<float>{});
  check("c16", std::complex<double>{}, "<c16", std::complex<double>{});
  EXPECT_EQ(line<char>("|b1", {1, 0, 7}), "1 1 2 ");
  EXPECT_EQ(line<std::uint16_t>("<f2", {1, 0xbc00, 0x7bff, 0x7c00, 0x7e00}, "--op max"),
            "5.9604645e-08 5.9604645e-08 65504 inf nan ");
  EXPECT_EQ(line<std::complex<double>>("<c16", {{1, 2}, {3, -9}}, "--init 1+2j"), "2+4j 5-5j ");
}

TEST_F(arrays, SpellingsOfAnInitialValue) {
  const auto complex_from = [&](const std::string& init) {
    return line<std::complex<float>>("<c8", {{1, 1}}, "--init=" + init);
  };
  EXPECT_EQ(complex_from("2"), "3+1j ");
  EXPECT_EQ(complex_from("-3j"), "1-2j ");
  EXPECT_EQ(complex_from("1e+1-5e-1j"), "11+0.5j ");
  for (const char* init : {"j", "1+", "1+2", "1+j", "2jj", "2j+1", "1.5.5j", "1e99", "1+1e99j"}) {
    EXPECT_THAT(complex_from(init), HasSubstr("not a value of type complex64")) << init;
  }
  EXPECT_EQ(line<int32_t>("<i4", {1}, "--init 1e3"), "1001 ");
  for (const char* init : {"0.5", "nan", "1j", "9223372036854775808"}) {
    EXPECT_THAT(line<int32_t>("<i4", {1}, std::string("--init ") + init),
                HasSubstr("not a value of type int64"));
  }
}

TEST_F(arrays, HeadersOfEveryVersionAndAge) {
  const std::string data = bytes_of<int32_t>({1, 2});
  for (const int version : {1, 2, 3}) {
    EXPECT_EQ(scan(npy_with("{\"shape\":(2L,),'fortran_order':True,'descr':'<i4'}", data, version),
                   "", "npy"),
              "1\n3\n");
  }
  EXPECT_EQ(scan(npy("<i8", "", data), "", "npy", "npy"), npy("<i8", "1,", data));
  EXPECT_EQ(scan(npy("<f8", "0,", ""), "", "npy", "npy"), npy("<f8", "0,", ""));
  EXPECT_EQ(scan(npy("<f8", "0,", ""), "--offsets", "npy"), "0\n");
  EXPECT_EQ(scan(npy("<f8", "3, 0", ""), "--axis 0", "npy", "npy"), npy("<f8", "3, 0", ""));
  EXPECT_EQ(scan(npy("<f8", "0, 1000000000000000", ""), "--axis 0", "npy"), "");
  EXPECT_EQ(scan(npy("<i4", "1, 2, 1", data), "", "npy"), "1\n3\n");
}

TEST_F(arrays, BadFilesAreRefusedByCause) {
  const std::string data(8, '\0');
  const std::vector<std::pair<std::string, std::string>> cases{
      {"1 2 3 4 5 6 7", "not a .npy file"},
      {npy("<f8", "1,", data).substr(0, 50), "ends early"},
      {npy("<f8", "2,", data), "truncated"},
      {npy("<f4", "1,", data), "one array to each file"},
      {npy("<f8", "4294967296, 4294967296", ""), "too large"},
      {npy("<f8", "99999999999999999999,", ""), "too large"},
      {npy("<f8", "-1,", data), "malformed"},
      {npy("|O", "1,", data), "object arrays"},
      {npy("<U2", "1,", data), "<U2"},
      {npy_with("{'descr': [('a', '<f8')]}", data), "structured"},
      {npy_with("{'descr': '<f8', 'shape': (1,)}", data), "malformed"},
      {npy_with(std::string((1 << 20) + 1, ' '), data, 2), "1 MiB"},
      {npy_with("{}", data, 4), "version 4"},
  };
  for (const auto& [bytes, cause] : cases) {
    EXPECT_THAT(scan(bytes, "", "npy"), HasSubstr(cause));
    EXPECT_EQ(status, 1) << cause;
  }
}

TEST_F(arrays, MisuseExitsWithTwo) {
  put("a.npy", npy("<f4", "2, 2", std::string(16, '\0')));
  put("big.bin", std::string(1'000'001, '\0'));
  const std::vector<std::pair<std::string, std::string>> cases{
      {"a.npy", "--axis"},
      {"a.npy --axis 2", "from 0 to 1"},
      {"a.npy --axis 0 --op and", "need integers"},
      {"a.npy --axis 0 --out-dtype int64", "floats cannot"},
      {"a.npy --axis 0 --init x", "--init"},
      {"a.npy --axis 0 --dtype int32", "--out-dtype"},
      {"a.npy --column 1", "is for text"},
      {"a.npy --fast --op max", "--fast is for sums"},
      {"a.npy -o a.parquet", ".parquet files are not supported"},
      {"a.npy -o a.GRIB", ".grib files are not supported"},
      {"a.npy -o a.fits", ".fits files are not supported"},
      {"a.NPZ", ".npz files are not supported"},
      {"a.npy --frobnicate", "--frobnicate"},
      {"big.bin", "needs --dtype"},
      {"big.bin --dtype int7", "not a type"},
      {"big.bin --dtype uint8", "-o -"},
  };
  for (const auto& [arguments, cause] : cases) {
    EXPECT_THAT(run(arguments), HasSubstr(cause));
    EXPECT_EQ(status, 2) << arguments;
  }
}

TEST_F(arrays, RawFiles) {
  EXPECT_EQ(scan(bytes_of<int32_t>({1, 2}), "--dtype int32", "bin", "raw"),
            bytes_of<int64_t>({1, 3}));
  EXPECT_EQ(scan("\1\2", "--dtype >u2 --input-format raw", "dat"), "258\n");
  EXPECT_THAT(scan("12345", "--dtype int32", "bin"), HasSubstr("not a whole number of 4-byte"));
}

using shape3 = std::array<std::size_t, 3>;

/// A plain loop over a three-dimensional array in C order. It updates `shape` for `offsets`.
std::vector<int64_t> expected_scan(const std::vector<int32_t>& values, shape3& shape, int axis,
                                   bool reverse, bool exclusive, bool offsets) {
  const std::size_t length = shape[axis];
  const std::size_t inner =
      std::accumulate(shape.begin() + axis + 1, shape.end(), std::size_t{1}, std::multiplies());
  const std::size_t outer = values.size() / length / inner;
  shape[axis] += offsets ? 1 : 0;
  std::vector<int64_t> results(outer * shape[axis] * inner);
  for (std::size_t line = 0; line < outer * inner; ++line) {
    std::vector<int64_t> sums{7};
    for (std::size_t step = 0; step < length; ++step) {
      const std::size_t row = reverse ? length - 1 - step : step;
      sums.push_back(sums.back() + values[(line / inner * length + row) * inner + line % inner]);
    }
    if (!offsets) sums.erase(exclusive ? sums.end() - 1 : sums.begin());
    if (reverse) std::ranges::reverse(sums);
    for (std::size_t row = 0; row < sums.size(); ++row) {
      results[(line / inner * shape[axis] + row) * inner + line % inner] = sums[row];
    }
  }
  return results;
}

template <class T>
std::vector<T> in_fortran_order(const std::vector<T>& values, const shape3& shape) {
  std::vector<T> turned(values.size());
  for (std::size_t index = 0; index < values.size(); ++index) {
    const std::size_t i = index / shape[2] / shape[1], j = index / shape[2] % shape[1],
                      k = index % shape[2];
    turned[(k * shape[1] + j) * shape[0] + i] = values[index];
  }
  return turned;
}

TEST_F(arrays, EveryAxisOrderFormAndBlockSize) {
  std::mt19937 random(ranks.size());
  for (const shape3& shape :
       {shape3{1, 300, 1}, {40, 2, 3}, {2, 3, 40}, {3, 29, 2}, {7, 6, 5}, {2, 2, 9000}}) {
    std::vector<int32_t> values(shape[0] * shape[1] * shape[2]);
    for (int32_t& value : values) value = static_cast<int32_t>(random());
    for (int trial = 0; trial < 18; ++trial) {
      const int axis = trial % 3;
      const bool offsets = trial / 3 % 3 == 1, exclusive = trial / 3 % 3 == 2, reverse = trial >= 9;
      const bool fortran = shape[0] > 1 && random() % 2 == 0, raw = random() % 2 == 0;
      const std::string options = fmt::format(
          "--init 7 --axis {} --block-size {} {} {}", trial % 2 == 0 ? axis : axis - 3,
          std::max<std::size_t>(values.size() / 8, 8) << random() % 8, reverse ? "--reverse" : "",
          offsets     ? "--offsets"
          : exclusive ? "--exclusive"
                      : "");
      const auto file = [&](const char* type, const shape3& lengths, const auto& data) {
        return npy(type, fmt::to_string(fmt::join(lengths, ", ")),
                   bytes_of(fortran ? in_fortran_order(data, lengths) : data), fortran);
      };
      shape3 result_shape = shape;
      const auto expected = expected_scan(values, result_shape, axis, reverse, exclusive, offsets);
      EXPECT_TRUE(scan(file("<i4", shape, values), options, "npy", raw ? "bin" : "npy") ==
                  (raw ? bytes_of(expected) : file("<i8", result_shape, expected)))
          << fmt::format("{} {} fortran={} raw={}", shape, options, fortran, raw);
    }
  }
}

TEST_F(arrays, EachAxisIsExactAndPrintsInRows) {
  const std::string data = bytes_of<double>({1e100, 1, -1e100, 1, 2, 3, -1e100, 3, 1e100});
  EXPECT_EQ(scan(npy("<f8", "3, 3", data), "--axis 1", "npy", "csv"),
            "1e+100,1e+100,1\n1,3,6\n-1e+100,-1e+100,3\n");
  EXPECT_EQ(scan(npy("<f8", "3, 3", data, true), "--axis 1 --block-size 16", "npy"),
            "1e+100 1e+100 1\n1 3 6\n-1e+100 -1e+100 3\n");
}

}  // namespace
}  // namespace distscan::tool
