#include "kernels/plain.hpp"

#include <set>

#include "support/data.hpp"
#include "support/oracle.hpp"
#include "support/targets.hpp"

namespace {

using namespace distscan;
using namespace support;

// Two of the longest batches, two vectors, and a few lanes.
constexpr std::size_t longest = 295;

template <class T>
std::byte* bytes(T* data) {
  return reinterpret_cast<std::byte*>(data);
}

template <class T>
T apply(operation op, T a, T b) {
  if (op == operation::minimum || op == operation::maximum) {
    if (std::isnan(a) || std::isnan(b)) return std::numeric_limits<T>::quiet_NaN();
    const bool is_less = a == b ? std::signbit(a) : a < b;
    return is_less == (op == operation::minimum) ? a : b;
  }
  if constexpr (std::is_integral_v<T>) {
    if (op == operation::bit_and) return a & b;
    if (op == operation::bit_or) return a | b;
    if (op == operation::bit_xor) return a ^ b;
    return static_cast<T>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
  } else {
    return a + b;
  }
}

// Float sums get whole numbers, on which every grouping agrees.
template <class T>
T draw(operation op, std::mt19937_64& random) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(op == operation::bit_and ? ~(1ULL << random() % 64) : random());
  } else {
    const T whole = static_cast<T>(random() % 2001) - 1000;
    if (op == operation::fast_plus) return whole;
    using limits = std::numeric_limits<T>;
    const std::array<T, 5> special{T{0}, -T{0}, limits::infinity(), -limits::infinity(),
                                   -limits::quiet_NaN()};
    return random() % 20 == 0 ? special[random() % 5] : random() % 2 == 0 ? whole : whole * 0;
  }
}

template <class In, class T = In>
void expect_kernels(operation op) {
  SCOPED_TRACE(testing::Message() << name_of(dtype_of<T>) << " operation " << static_cast<int>(op));
  std::mt19937_64 random(1);
  const auto combine = [op](T a, T b) { return apply(op, a, b); };
  const kernels::plain_kernels kernel = kernels::vector_kernels(op, dtype_of<T>);
  for (std::size_t count = 0; count <= longest; ++count) {
    for (std::size_t skew = 0; skew < 64 / sizeof(T); ++skew) {
      std::vector<In> in(count);
      for (In& value : in) value = draw<In>(op, random);
      scan_form form{random() % 2 == 0};
      if (random() % 2 == 0 && count > 0) form.heads = make_heads(count, 1 + random() % 20, random);
      const T init = combine(T{5}, draw<T>(op, random));
      const auto expected = sequential_scan(in, form, init, combine);

      alignas(64) std::array<In, longest + 16> source{};
      alignas(64) std::array<T, longest + 18> out{};
      const bool backward = random() % 2 == 0;
      const auto lay_out = [&](const auto& values, auto* memory) {
        std::ranges::copy(values, memory);
        if (backward) std::reverse(memory, memory + count);
      };
      lay_out(in, &source[skew * 7 % 16]);
      out.fill(T{77});
      const kernels::tile run{bytes(&source[skew * 7 % 16]),
                              bytes(&out[skew + 1]),
                              count,
                              dtype_of<In>,
                              dtype_of<T>,
                              form.exclusive,
                              backward,
                              random() % 2 == 0,
                              form.heads.empty() ? nullptr : form.heads.data()};
      T running = init;
      kernel.scan(run, &running, &init);
      std::vector<T> guarded(out.size(), T{77});
      lay_out(expected.out, &guarded[skew + 1]);
      ASSERT_TRUE(identical(out, guarded));
      ASSERT_TRUE(same_bits(running, expected.total));

      T sum = init;
      kernel.reduce(run, &sum);
      ASSERT_TRUE(same_bits(sum, sequential_scan(in, {}, init, combine).total));

      std::vector<T> later(in.begin(), in.end());
      std::vector<T> pairs(count);
      std::transform(expected.out.begin(), expected.out.end(), later.begin(), pairs.begin(),
                     combine);
      kernel.combine(expected.out.data(), later.data(), later.data(), count);
      ASSERT_TRUE(identical(later, pairs));
    }
  }
}

TEST(PlainKernels, MatchALoopAtEveryLengthAndAlignment) {
  std::set<std::string> reached;
  on_every_target([&] {
    if (!reached.insert(kernels::target_name()).second) return;
    for (const operation op : {operation::fast_plus, operation::minimum, operation::maximum}) {
      expect_kernels<std::int32_t>(op);
      expect_kernels<std::int64_t>(op);
      expect_kernels<std::uint32_t>(op);
      expect_kernels<std::uint64_t>(op);
      expect_kernels<float>(op);
      expect_kernels<double>(op);
    }
    for (const operation op : {operation::bit_and, operation::bit_or, operation::bit_xor}) {
      expect_kernels<std::int32_t>(op);
      expect_kernels<std::uint64_t>(op);
    }
    expect_kernels<std::int32_t, std::int64_t>(operation::fast_plus);
    expect_kernels<std::uint32_t, std::uint64_t>(operation::fast_plus);
    expect_kernels<float, double>(operation::fast_plus);
  });
  for (const std::int64_t target : {HWY_AVX3, HWY_AVX2, HWY_SSE4, HWY_NEON}) {
    if ((hwy::SupportedTargets() & target) == 0) continue;
    EXPECT_TRUE(reached.contains(hwy::TargetName(target))) << hwy::TargetName(target);
  }
}

// Long stretches of zeros, of values that beat nothing, or of ever better ones that may pass
// through both zeros, with a few others among them.
template <class T>
void expect_long_extremes(operation op) {
  std::mt19937_64 random(3);
  const T better = op == operation::minimum ? -1 : 1;
  for (int trial = 0; trial < 600; ++trial) {
    const T loser = -better * (trial % 5 == 0 ? std::numeric_limits<T>::infinity() : 2000);
    std::vector<T> data(500 + random() % 4000, trial % 3 == 0 ? draw<T>(op, random) * 0 : loser);
    for (std::size_t i = 20, zero = random() % 5000; trial % 2 == 1 && i < data.size(); ++i)
      data[i] = better * std::round((T(i) - T(zero)) / 16 + T(random() % 9) / 4 - 1);
    for (auto left = random() % 4; left > 0; --left)
      data[random() % data.size()] = draw<T>(op, random);
    const scan_form form{random() % 2 == 0, random() % 2 == 0};
    T running = loser;
    const auto expected =
        sequential_scan(data, form, running, [op](T a, T b) { return apply(op, a, b); });
    kernels::vector_kernels(op, dtype_of<T>)
        .scan({bytes(data.data()), bytes(data.data()), data.size(), dtype_of<T>, dtype_of<T>,
               form.exclusive, form.reverse, random() % 2 == 0},
              &running, nullptr);
    ASSERT_TRUE(identical(data, expected.out));
    ASSERT_TRUE(same_bits(running, expected.total));
  }
}

TEST(PlainKernels, FloatExtremesOfLongTiles) {
  on_every_target([] {
    for (const operation op : {operation::minimum, operation::maximum}) {
      expect_long_extremes<float>(op);
      expect_long_extremes<double>(op);
    }
  });
}

template <class In, class Out>
void expect_summaries() {
  std::mt19937_64 random(2);
  for (std::size_t count = 1; count <= longest; ++count) {
    for (std::size_t skew = 0; skew < 16; ++skew) {
      std::vector<In> in(skew + count, 1);
      in[skew + random() % count] = static_cast<In>(random()) >> random() % (8 * sizeof(In));
      const auto [sum, bits] = kernels::summarize_integers(
          {bytes(&in[skew]), nullptr, count, dtype_of<In>, dtype_of<Out>});
      big total = 0;
      big peak = 0;
      for (std::size_t i = skew; i < in.size(); ++i)
        total += in[i], peak = std::max(peak, abs(big(in[i])));
      ASSERT_EQ((total - sum) % (big(1) << 8 * sizeof(Out)), 0);
      ASSERT_LE(peak, big(1) << bits);
      ASSERT_GE(2 * peak + 1, big(1) << bits);
    }
  }
}

TEST(PlainKernels, BoundIntegersWithinAFactorOfTwo) {
  on_every_target([] {
    expect_summaries<std::int32_t, std::int32_t>();
    expect_summaries<std::uint32_t, std::uint32_t>();
    expect_summaries<std::int32_t, std::int64_t>();
    expect_summaries<std::uint32_t, std::uint64_t>();
    expect_summaries<std::int64_t, std::int64_t>();
    expect_summaries<std::uint64_t, std::uint64_t>();
  });
}

}  // namespace
