// Prints a hash of the kernels' rounded and integer results for each kind of data. Every build, on
// every processor, must print the same. The data comes from integer arithmetic alone.
#include <hwy/targets.h>

#include <cstdio>
#include <functional>
#include <random>
#include <set>
#include <vector>

#include "kernels/exact_columns.hpp"
#include "kernels/exact_scan.hpp"
#include "kernels/plain.hpp"

namespace {

using namespace distscan;

template <class T>
std::uint64_t hash_of(const std::vector<T>& values, std::uint64_t hash) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(values.data());
  for (std::size_t i = 0; i < values.size() * sizeof(T); ++i) hash = hash * 1000003 + bytes[i];
  return hash;
}

// Runs `scan(tile, results)` on tiles of many lengths, in every direction and form.
template <class T, class Draw, class Scan>
std::uint64_t hash_tiles(Draw draw, Scan scan) {
  std::mt19937_64 random(1);
  std::uint64_t hash = 0;
  for (int trial = 0; trial < 64; ++trial) {
    std::vector<T> in(1 + random() % 2048), out(in.size());
    std::vector<std::uint8_t> restarts(in.size());
    for (T& value : in) value = draw(random);
    for (std::uint8_t& flag : restarts) flag = random() % 50 == 0;
    scan(kernels::tile{reinterpret_cast<std::byte*>(in.data()),
                       reinterpret_cast<std::byte*>(out.data()), in.size(), dtype_of<T>,
                       dtype_of<T>, (trial & 1) != 0, (trial & 2) != 0, false,
                       (trial & 4) != 0 ? restarts.data() : nullptr});
    hash = hash_of(out, hash);
  }
  return hash;
}

template <class T>
std::uint64_t hash_rounded(int spread) {
  const auto draw = [spread](std::mt19937_64& random) {
    const auto significand = static_cast<T>(static_cast<std::int64_t>(random()) >> 11);
    return std::ldexp(significand, -static_cast<int>(random() % spread));
  };
  kernels::exact_sum running;
  const kernels::exact_sum zero;
  std::vector<kernels::bundle> columns(3);
  const auto scan_columns = [&](const kernels::tile& run) {
    constexpr std::ptrdiff_t width = 23, pitch = width * sizeof(T);
    kernels::scan_exact_columns({run.in, run.out, pitch, pitch, run.count / width, width, 0,
                                 dtype_of<T>, dtype_of<T>, run.exclusive},
                                columns.data());
  };
  return hash_tiles<T>(
             draw, [&](const kernels::tile& run) { kernels::exact_scan(run, running, &zero); }) ^
         hash_tiles<T>(draw, scan_columns);
}

template <class T>
std::uint64_t hash_plain(operation op) {
  T running = 0;
  const T restart = 1;
  return hash_tiles<T>([](std::mt19937_64& random) { return static_cast<T>(random()); },
                       [&](const kernels::tile& run) {
                         kernels::vector_kernels(op, dtype_of<T>).scan(run, &running, &restart);
                       });
}

// Prints more than one hash if the targets disagree.
void print(const char* name, int variant, const std::function<std::uint64_t()>& hash) {
  std::set<std::uint64_t> hashes;
  hwy::SetSupportedTargetsForTest(0);
  for (std::int64_t left = hwy::SupportedTargets(); left != 0; left &= left - 1) {
    hwy::SetSupportedTargetsForTest(left);
    hashes.insert(hash());
  }
  std::printf("%s %d:", name, variant);
  for (const std::uint64_t each : hashes) std::printf(" %s", std::to_string(each).c_str());
  std::puts("");
}

}  // namespace

int main() {
  for (const int spread : {1, 20, 60, 150}) {
    print("float sums, exponents spread over", spread, [=] { return hash_rounded<float>(spread); });
    print("double sums, exponents spread over", spread,
          [=] { return hash_rounded<double>(spread); });
  }
  for (const operation op :
       {operation::fast_plus, operation::minimum, operation::maximum, operation::bit_xor}) {
    const auto number = static_cast<int>(op);
    print("int32, operation", number, [=] { return hash_plain<std::int32_t>(op); });
    print("int64, operation", number, [=] { return hash_plain<std::int64_t>(op); });
    print("uint64, operation", number, [=] { return hash_plain<std::uint64_t>(op); });
  }
}
