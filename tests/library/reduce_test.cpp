#include "distscan/reduce.hpp"

#include "support/affine.hpp"
#include "support/forms.hpp"

namespace {

using namespace support;
using distscan::errc;

template <class T>
void expect_rounded(std::string_view kind, std::mt19937_64& random) {
  const auto data = make_data<T>(kind, 1 + random() % 6000, random);
  const T total = distscan::reduce(MPI_COMM_WORLD, random_cut(data.size(), random).of(data));
  EXPECT_TRUE(identical(std::array{total}, std::vector{rounded_scan<T>(data).total})) << kind;
}

TEST(Reduce, FloatsAreCorrectlyRounded) {
  std::mt19937_64 random(size());
  for (const std::string_view kind : hostile_kinds) expect_rounded<double>(kind, random);
  for (const std::string_view kind : ordinary_kinds) expect_rounded<float>(kind, random);
  EXPECT_EQ(distscan::reduce(MPI_COMM_WORLD, std::vector<double>(), distscan::plus(), 2.5 + rank()),
            2.5);
}

TEST(Reduce, IntegerSumsWidenAndOnlyTheTotalMustFit) {
  EXPECT_EQ(distscan::reduce(MPI_COMM_WORLD, std::vector(100, INT32_MAX)),
            100LL * INT32_MAX * size());
  const blocks<std::int64_t> data{{INT64_MAX, INT64_MAX}, {-INT64_MAX}, {-5}};
  EXPECT_EQ(distscan::reduce(MPI_COMM_WORLD, data.in), INT64_MAX - 5);
  expect_error(errc::result_overflow,
               [&] { distscan::reduce(MPI_COMM_WORLD, data.in, distscan::plus(), 6); });
}

TEST(Reduce, OperandsComeInArrayOrder) {
  std::mt19937_64 random(size());
  const auto maps = make_maps(100, random);
  for (const bool reverse : {false, true}) {
    EXPECT_EQ(distscan::reduce({MPI_COMM_WORLD, {.reverse = reverse}},
                               random_cut(100, random).of(maps), then(), affine(3, 4)),
              sequential_scan(maps, {.reverse = reverse}, affine(3, 4), then()).total);
  }
}

TEST(Reduce, AnInputThatDoesNotFitIsNamed) {
  using namespace distscan;
  const std::array<int, 2> in{1, is_last() ? 300 : 1};
  const auto failure = expect_error(errc::input_overflow, [&] {
    dynamic_scan(MPI_COMM_WORLD,
                 {number_arithmetic{operation::maximum, dtype::int8}, shapes::reduction{}},
                 {.in = elements::at(in.data(), dtype::int32, 2)});
  });
  EXPECT_EQ(failure.index(), 2 * size() - 1);
}

}  // namespace
