#include "kernels/exact_scan.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <span>

#include "kernels/rounding.hpp"
#include "support/data.hpp"
#include "support/oracle.hpp"
#include "support/targets.hpp"

namespace {

using namespace distscan;
using namespace support;
using kernels::proof;
using kernels::scan_record;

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

// The tiles take turns at being in place, backward, and noted by step 1.
template <class In, class Out>
void scan_in_tiles(const std::vector<In>& data, const scan_form& form, const answer<Out>& expected,
                   double init, std::size_t length, scan_record& record) {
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
    std::vector<In> in = laid_out(data);
    std::vector<Out> apart(count);
    Out* out = std::is_same_v<In, Out> && first / length % 2 == 0
                   ? reinterpret_cast<Out*>(in.data())
                   : apart.data();
    const std::uint8_t* heads = form.heads.empty() ? nullptr : &form.heads[first];
    kernels::tile run{reinterpret_cast<std::byte*>(in.data()),
                      reinterpret_cast<std::byte*>(out),
                      count,
                      dtype_of<In>,
                      dtype_of<Out>,
                      form.exclusive,
                      backward,
                      false,
                      heads};
    kernels::tile_note note;
    kernels::exact_sum total;
    if (first / length % 3 != 0) {
      run.note = &note;
      kernels::exact_reduce(run, total);
    }
    kernels::exact_scan(run, running, &restart, &record);
    ASSERT_TRUE(identical(std::span(out, count), laid_out(expected.out))) << "tile at " << first;
  }
}

template <class In, class Out>
void expect_right_on_every_path() {
  std::mt19937_64 random(3);
  scan_record record;
  constexpr std::size_t longest = kernels::tile_bytes / std::max(sizeof(In), sizeof(Out));
  const auto expect_right = [&](std::string_view kind, std::size_t length, int segment) {
    SCOPED_TRACE(testing::Message()
                 << kind << ", tiles of " << length << ", segments of " << segment);
    const auto data = make_data<In>(kind, 3 * length + 300, random);
    scan_form form{random() % 2 == 0};
    if (segment > 0) form.heads = make_heads(data.size(), segment, random);
    const double init = std::array{0.0, 0.0, 1.0, 0.1, 1e-70}[random() % 5];
    const auto expected = rounded_scan<Out>(data, form, init);
    on_every_target([&] { scan_in_tiles(data, form, expected, init, length, record); });
  };
  for (const std::string_view kind : hostile_kinds) {
    for (const std::size_t length : {std::size_t{1}, std::size_t{37}, std::size_t{200}, longest}) {
      for (const int segment : {0, 0, 40, 900}) expect_right(kind, length, segment);
    }
  }
  for (const std::string_view kind : simulation_kinds) {
    for (const int segment : {0, 5, 900}) expect_right(kind, segment == 5 ? 333 : longest, segment);
  }

  // Ties that only a later level can settle, after a carry with a bit far below that.
  constexpr In tie = std::numeric_limits<Out>::epsilon() / 2;
  for (const In crumb : {0x1p-70, 0x1p-100}) {
    std::vector<In> ties{1, 0x1p-140};
    while (ties.size() < 300) ties.insert(ties.end(), {tie, crumb, -crumb});
    on_every_target([&] { scan_in_tiles(ties, {}, rounded_scan<Out>(ties), 0, 100, record); });
  }

  for (int levels = std::is_same_v<Out, float> ? 1 : 2; levels <= 3; ++levels) {
    for (const proof way : {proof::exact, proof::sticky, proof::constant, proof::tested}) {
      if (way == proof::constant && levels < 3) continue;
      EXPECT_GT(record.by_vectors[levels - 1][static_cast<int>(way)], 0U)
          << levels << " levels, proof " << static_cast<int>(way);
    }
  }
  for (const std::size_t count :
       {record.in_stripes, record.one_by_one, record.overlaid, record.filled})
    EXPECT_GT(count, 0U);
}

TEST(ExactScan, DoubleIsRightOnEveryPath) { expect_right_on_every_path<double, double>(); }
TEST(ExactScan, FloatIsRightOnEveryPath) { expect_right_on_every_path<float, float>(); }
TEST(ExactScan, FloatIntoDoubleIsRightOnEveryPath) { expect_right_on_every_path<float, double>(); }
TEST(ExactScan, DoubleIntoFloatIsRightOnEveryPath) { expect_right_on_every_path<double, float>(); }

// Terms of a few sizes, with few bits, that often take back an earlier one. Any level may hold a
// tie.
TEST(ExactScan, ClustersOfAnySpreadAreRight) {
  std::mt19937_64 random(5);
  scan_record record;
  for (int trial = 0, trials = std::getenv("DISTSCAN_STRESS") != nullptr ? 60000 : 300;
       trial < trials; ++trial) {
    const int top = std::array{0, 0, 100, -100, -950, 1015}[random() % 6],
              spread = 1 + random() % 250;
    std::vector<int> sizes(1 + random() % 4, top);
    for (int& size : std::span(sizes).subspan(1)) size -= static_cast<int>(random() % spread);
    const int bits = 1 + random() % 53, rarity = 1 << random() % 8;
    std::vector<double> data(30 + random() % 400);
    for (std::size_t i = 0; i < data.size(); ++i) {
      const int size =
          random() % rarity == 0 ? sizes[random() % sizes.size()] : sizes[i / 50 % sizes.size()];
      const auto significand =
          static_cast<double>(static_cast<std::int64_t>(random()) >> (63 - bits));
      data[i] = trial % 3 == 0 && i % 2 == 1 ? -data[i - 1] : std::ldexp(significand, size - bits);
    }
    scan_form form{random() % 2 == 0};
    if (random() % 3 == 0) form.heads = make_heads(data.size(), 1 + random() % 60, random);
    const std::size_t length = 24 + random() % 150;
    const double init =
        random() % 2 == 0 ? 0 : std::ldexp(1.1, top - static_cast<int>(random() % 300));
    SCOPED_TRACE(trial);
    const auto as_double = rounded_scan<double>(data, form, init);
    const auto as_float = rounded_scan<float>(data, form, init);
    on_every_target([&] {
      scan_in_tiles(data, form, as_double, init, length, record);
      scan_in_tiles(data, form, as_float, init, length, record);
    });
  }
}

template <class T>
void expect_vector_code(std::string_view kind, double carried, std::size_t segment = 0) {
  std::mt19937_64 random(4);
  constexpr std::size_t length = kernels::tile_bytes / sizeof(T);
  auto data = make_data<T>(kind, 10 * length, random);
  kernels::exact_sum running;
  running.add(carried);
  const kernels::exact_sum restart = running;
  const auto heads = make_heads(data.size(), std::max<std::size_t>(segment, 1), random);
  scan_record record;
  for (std::size_t first = 0; first < data.size(); first += length) {
    auto* bytes = reinterpret_cast<std::byte*>(&data[first]);
    kernels::tile run{bytes, bytes, length, dtype_of<T>, dtype_of<T>};
    if (segment > 0) run.restarts = &heads[first];
    kernels::exact_scan(run, running, &restart, &record);
  }
  EXPECT_LE(record.one_by_one, data.size() / 25)
      << kind << " in " << name_of(dtype_of<T>) << " after " << carried << ", segments of "
      << segment;
}

TEST(ExactScan, RealDataStaysInVectorCode) {
  std::vector kinds(ordinary_kinds.begin(), ordinary_kinds.end());
  kinds.insert(kinds.end(), simulation_kinds.begin(), simulation_kinds.end());
  for (const std::string_view kind : kinds) {
    for (const double carried : {0.0, 1e-30, 3e7}) {
      expect_vector_code<float>(kind, carried);
      expect_vector_code<double>(kind, carried);
    }
    for (const std::size_t segment : {3, 40, 1000}) {
      expect_vector_code<float>(kind, 0, segment);
      expect_vector_code<double>(kind, 0, segment);
    }
  }
}

}  // namespace
