// Seeded float data: ordinary kinds, those of simulations, and kinds built to hurt. The benchmarks
// use it too.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>
#include <string_view>
#include <utility>
#include <vector>

namespace support {

inline constexpr std::array<std::string_view, 6> ordinary_kinds{
    "uniform", "normal", "log-normal", "prices", "whole numbers", "mostly zeros"};

/// What simulations and other fields really make.
inline constexpr std::array<std::string_view, 25> simulation_kinds{"weights",
                                                                   "narrow weights",
                                                                   "softmax",
                                                                   "tails",
                                                                   "long tails",
                                                                   "decay",
                                                                   "wave",
                                                                   "drifting wave",
                                                                   "rain",
                                                                   "power law",
                                                                   "heavy tail",
                                                                   "one NaN",
                                                                   "some NaN",
                                                                   "differences",
                                                                   "debits and credits",
                                                                   "Lennard-Jones",
                                                                   "ringing",
                                                                   "Planck",
                                                                   "Poisson",
                                                                   "log-probabilities",
                                                                   "Cauchy",
                                                                   "alternating series",
                                                                   "fill values",
                                                                   "species",
                                                                   "fluxes"};

inline constexpr std::array<std::string_view, 13> hostile_kinds{
    "all exponents", "cancellation", "ties",          "near-ties",   "zero crossings",
    "runs of zeros", "negative",     "subnormal",     "overflowing", "not finite",
    "wide",          "lost bits",    "big then small"};

template <class T>
std::vector<T> make_data(std::string_view kind, std::size_t count, std::mt19937_64& random) {
  using limits = std::numeric_limits<T>;
  const auto below = [&](int bound) { return static_cast<int>(random() % bound); };
  const auto sign = [&] { return T(below(2) == 0 ? 1 : -1); };
  std::uniform_real_distribution<T> uniform;
  std::normal_distribution<T> normal;
  const auto anywhere = [&](int least, int most) {
    return sign() * std::ldexp(1 + uniform(random), least + below(most - least));
  };
  const T half_ulp = limits::epsilon() / 2;
  const T tiny = std::ldexp(sign(), -limits::digits * 2 - 20);
  const int lowest = limits::min_exponent;
  const int highest = limits::max_exponent - 30;

  std::vector<T> data(count);
  const auto fill = [&](std::string_view name, auto next) {
    for (std::size_t i = 0; name == kind && i < count; ++i) data[i] = static_cast<T>(next(i));
  };
  fill("uniform", [&](auto) { return uniform(random); });
  fill("normal", [&](auto) { return normal(random); });
  fill("log-normal", [&](auto) { return std::exp(2 * normal(random)); });
  fill("prices", [&](auto) { return below(100000) / 100.0; });
  fill("whole numbers", [&](auto) { return below(1000); });
  fill("mostly zeros", [&](auto) { return below(100) == 0 ? uniform(random) : 0; });
  fill("factors", [&](auto i) { return sign() * (i % 2 == 0 ? 2 : 0.5); });

  // These are made in double, and then rounded.
  const auto u = [&] { return std::uniform_real_distribution<double>()(random); };
  const auto z = [&] { return std::normal_distribution<double>()(random); };
  const auto along = [&](std::size_t i) {
    return static_cast<double>(i) / static_cast<double>(count);
  };
  const auto bell = [](double deviations) { return std::exp(-deviations * deviations / 2); };
  const auto step_of = [level = 0.0](double next) mutable {
    return next - std::exchange(level, next);
  };
  constexpr double turn = 2 * std::numbers::pi;
  fill("weights", [&](auto) { return bell(2 * z()); });
  fill("narrow weights", [&](auto) { return bell(5 * z()); });
  fill("softmax", [&](auto) { return std::exp(8 * z() - 40); });
  fill("tails", [&](auto i) { return bell(20 * along(i) - 10); });
  fill("long tails", [&](auto i) { return bell(60 * along(i) - 30); });
  fill("decay", [&](auto i) { return std::exp(-100 * along(i)); });
  fill("wave", [&](double i) { return std::sin(turn * i / 100); });
  fill("drifting wave", [&](double i) { return std::sin(turn * i / 97.3); });
  fill("rain", [&](auto) {
    const int sky = below(5);
    return sky < 3 ? 0 : sky == 3 ? std::pow(10, -30 * u()) : 5 * u();
  });
  fill("power law", [&](auto) { return std::pow(u(), 8); });
  fill("heavy tail", [&](auto) { return std::pow(1 - u(), -2); });
  fill("one NaN", [&](auto i) { return i == 17 ? NAN : z(); });
  fill("some NaN", [&](auto) { return below(100) == 0 ? NAN : z(); });
  fill("differences", [&, step = step_of](auto) mutable { return step(z()); });
  fill("debits and credits",
       [&](auto i) { return i % 2 == 0 ? below(100000) / -100.0 : -data[i - 1]; });
  fill("Lennard-Jones", [&](auto) {
    const double sixth = std::pow(0.8 + 9 * u(), -6);
    return 4 * sixth * (sixth - 1);
  });
  fill("ringing",
       [&](auto i) { return std::exp(-40 * along(i)) * std::sin(static_cast<double>(i) / 7.3); });
  fill("Planck",
       [&](auto i) { return std::pow(200 * along(i + 1), 3) / std::expm1(200 * along(i + 1)); });
  fill("Poisson", [&, mean = static_cast<double>(count) / 3](double i) {
    return std::exp(i * std::log(mean) - mean - std::lgamma(i + 1));
  });
  fill("log-probabilities", [&](auto) { return std::log(below(1000) == 0 ? 0 : u()); });
  fill("Cauchy", [&](auto) { return std::tan(turn / 2 * (u() - 0.5)) / 1000; });
  fill("alternating series", [&](auto i) { return (i % 2 == 0 ? 1 : -1) / std::pow(i + 1, 3); });
  fill("fill values",
       [&](auto i) { return i % 1000 < 300 ? 9.969209968386869e36 : 280 + 10 * z(); });
  fill("species",
       [&](auto i) { return std::pow(10, 19 - static_cast<int>(i * 7 % 45)) * (1 + u()); });
  fill("fluxes", [&, step = step_of](auto) mutable { return step(std::exp(6 * z())); });

  fill("all exponents", [&](auto) { return anywhere(lowest, highest); });
  fill("cancellation", [&](auto i) {  // four terms, then the same four negated
    return i % 8 < 4 ? anywhere(lowest, highest) : -data[i - 2 * (i % 4) - 1];
  });
  fill("ties", [&](auto i) { return i == 0 ? 1 : half_ulp * static_cast<T>(below(5) - 1); });
  fill("near-ties", [&](auto i) { return i == 0 ? tiny : i == 1 ? 1 : half_ulp * below(4); });
  fill("zero crossings", [&](auto i) {
    return i == 0 ? tiny : i % 2 == 1 ? normal(random) : -data[i - 1];
  });
  fill("runs of zeros", [&](auto i) { return i / 700 % 2 == 0 ? sign() * 0 : normal(random); });
  fill("negative", [&](auto) { return -std::exp(4 * normal(random)); });
  fill("subnormal", [&](auto) { return anywhere(lowest - limits::digits, lowest + 2); });
  fill("overflowing", [&](auto) { return sign() * limits::max() / static_cast<T>(1 + below(4)); });
  fill("not finite", [&](auto) {
    const std::array special{limits::infinity(), -limits::infinity(), -limits::quiet_NaN()};
    return below(static_cast<int>(count)) < 2 ? special[below(3)] : normal(random);
  });
  fill("wide", [&](auto) { return anywhere(-limits::digits, 10); });
  // Each tie is decided by a term that a sum of the low parts loses.
  fill("lost bits", [&](auto i) {
    const T small = std::ldexp(half_ulp, -limits::digits - 4);
    return i % 97 == 0 ? (i == 0 ? 1 : sign() * small) : half_ulp * below(4);
  });
  fill("big then small",
       [&](auto i) { return i % 3000 == 0 ? anywhere(20, 60) : uniform(random); });
  return data;
}

/// Segments of about `length` elements.
inline std::vector<std::uint8_t> make_heads(std::size_t count, std::size_t length,
                                            std::mt19937_64& random) {
  std::vector<std::uint8_t> heads(count);
  for (auto& head : heads) head = random() % length == 0 ? 1 + random() % 255 : 0;
  return heads;
}

}  // namespace support
