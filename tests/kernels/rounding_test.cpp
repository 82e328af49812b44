#include "kernels/rounding.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>
#include <span>

#include "support/data.hpp"
#include "support/oracle.hpp"
#include "support/targets.hpp"

namespace {

using namespace distscan;
using namespace support;
using kernels::scan_path;
using path_counts = std::map<scan_path, int>;

// Few significant bits and nearby exponents make ties and cancellation common.
rc::Gen<double> any_double(int centre) {
  const auto make = [centre](std::int64_t bits, int width, int spread, int far) {
    const auto significand = static_cast<double>(bits >> (63 - width));
    const double value = std::ldexp(significand, far % 7 == 0 ? far : centre + spread);
    return std::isfinite(value) ? value : std::numeric_limits<double>::max();
  };
  return rc::gen::resize(
      100, rc::gen::apply(make, rc::gen::arbitrary<std::int64_t>(), rc::gen::inRange(1, 54),
                          rc::gen::inRange(-130, 130), rc::gen::inRange(-1130, 1024)));
}

RC_GTEST_PROP(ExactSum, RoundsLikeBigIntegersHoweverItIsGroupedAndSent, ()) {
  const int centre = *rc::gen::element(-1074, -1000, -150, 0, 100, 950);
  kernels::exact_sum sum;
  kernels::compact_sum grouped;
  kernels::compact_sum group;
  exact_number expected;
  for (const double x : *rc::gen::container<std::vector<double>>(any_double(centre))) {
    const double term =
        *rc::gen::inRange(0, 4) == 0 && std::isfinite(sum.to_double()) ? -sum.to_double() : x;
    sum.add(term);
    expected = expected + term;
    RC_ASSERT(same_bits(sum.to_double(), expected.rounded<double>()));
    RC_ASSERT(same_bits(sum.to_float(), expected.rounded<float>()));
    group.add(term);
    if (*rc::gen::arbitrary<bool>()) continue;
    detail::writer message;
    std::exchange(group, {}).pack(message);
    detail::reader received(message.data(), message.size());
    grouped.add(kernels::compact_sum::unpack(received));
    RC_ASSERT(same_bits(grouped.to_double(), expected.rounded<double>()));
  }
}

// Offers each tile to the vector path, and checks what it accepts and what it leaves alone.
template <class In, class Out>
void scan_in_tiles(const std::vector<In>& data, const scan_form& form, const answer<Out>& expected,
                   double init, std::size_t length, path_counts& paths) {
  kernels::exact_sum restart;
  restart.add(init);
  kernels::exact_sum running = restart;
  for (std::size_t first = 0; first < data.size(); first += length) {
    const std::size_t count = std::min(length, data.size() - first);
    const bool backward = first / length % 4 >= 2;
    const auto laid_out = [&](const auto& all) {
      std::vector part(&all[first], &all[first] + count);
      if (backward) std::ranges::reverse(part);
      return part;
    };
    const std::vector<In> original = laid_out(data);
    std::vector<In> in = original;
    std::vector<Out> apart(count);
    Out* out = std::is_same_v<In, Out> && first / length % 2 == 0
                   ? reinterpret_cast<Out*>(in.data())
                   : apart.data();
    const std::uint8_t* heads = form.heads.empty() ? nullptr : &form.heads[first];
    const kernels::tile run{reinterpret_cast<std::byte*>(in.data()),
                            reinterpret_cast<std::byte*>(out),
                            count,
                            dtype_of<In>,
                            dtype_of<Out>,
                            form.exclusive,
                            backward,
                            false,
                            heads};
    const scan_path path = kernels::try_exact_scan(run, running, &restart);
    ++paths[path];
    if (succeeded(path)) {
      ASSERT_TRUE(identical(std::span(out, count), laid_out(expected.out)))
          << "path " << static_cast<int>(path) << ", tile at " << first;
      continue;
    }
    ASSERT_TRUE(identical(in, original));
    for (std::size_t i = 0; i < count; ++i) {
      if (heads != nullptr && heads[i] != 0) running = restart;
      running.add(data[first + i]);
    }
  }
}

template <class In, class Out>
void expect_right_on_every_path() {
  std::mt19937_64 random(3);
  path_counts paths;
  for (const std::string_view kind : hostile_kinds) {
    for (const std::size_t length : {std::size_t{1}, std::size_t{37}, std::size_t{200},
                                     kernels::tile_bytes / std::max(sizeof(In), sizeof(Out))}) {
      for (const int segment : {0, 0, 40}) {
        SCOPED_TRACE(testing::Message()
                     << kind << ", tiles of " << length << ", segments of " << segment);
        const auto data = make_data<In>(kind, 3 * length + 300, random);
        scan_form form{random() % 2 == 0};
        if (segment > 0) form.heads = make_heads(data.size(), segment, random);
        const double init = std::array{0.0, 0.0, 1.0, 0.1}[random() % 4];
        const auto expected = rounded_scan<Out>(data, form, init);
        on_every_target([&] { scan_in_tiles(data, form, expected, init, length, paths); });
      }
    }
  }
  for (const scan_path path : {scan_path::exact, scan_path::sticky, scan_path::tested,
                               scan_path::ambiguous, scan_path::out_of_range}) {
    EXPECT_GT(paths[path], 0) << "path " << static_cast<int>(path) << " was never taken";
  }
}

TEST(Rounding, DoubleIsRightOnEveryPath) { expect_right_on_every_path<double, double>(); }
TEST(Rounding, FloatIsRightOnEveryPath) { expect_right_on_every_path<float, float>(); }
TEST(Rounding, FloatIntoDoubleIsRightOnEveryPath) { expect_right_on_every_path<float, double>(); }
TEST(Rounding, DoubleIntoFloatIsRightOnEveryPath) { expect_right_on_every_path<double, float>(); }

template <class T>
void expect_fast_path(std::string_view kind, double carried) {
  std::mt19937_64 random(4);
  constexpr std::size_t length = kernels::tile_bytes / sizeof(T);
  auto data = make_data<T>(kind, 100 * length, random);
  kernels::exact_sum running;
  kernels::exact_sum total;
  running.add(carried);
  int declined = 0;
  for (std::size_t first = 0; first < data.size(); first += length) {
    auto* bytes = reinterpret_cast<std::byte*>(&data[first]);
    const kernels::tile run{bytes, bytes, length, dtype_of<T>, dtype_of<T>};
    EXPECT_TRUE(kernels::try_exact_reduce(run, total));
    if (succeeded(kernels::try_exact_scan(run, running, nullptr))) continue;
    ++declined;
    kernels::try_exact_reduce(run, running);
  }
  EXPECT_LE(declined, 5) << kind << " in " << name_of(dtype_of<T>) << " after " << carried;
}

TEST(Rounding, OrdinaryDataStaysOnTheFastPath) {
  for (const std::string_view kind : ordinary_kinds) {
    for (const double carried : {0.0, 3e7, 1e12}) {
      expect_fast_path<float>(kind, carried);
      expect_fast_path<double>(kind, carried);
    }
  }
}

}  // namespace
