#include "kernels/shuffle.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/shuffle.cpp"
#include <hwy/foreach_target.h>

// After the header that includes this file again.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace distscan::kernels::HWY_NAMESPACE {

// The compiler vectorizes these loops for each target.

template <class From, class To, bool IsBool = false>
void widen_as(const std::byte* HWY_RESTRICT in, std::size_t count, std::byte* HWY_RESTRICT out) {
  for (std::size_t i = 0; i < count; ++i) {
    store(static_cast<To>(IsBool ? load<From>(in, i) != 0 : load<From>(in, i)), out, i);
  }
}

template <class To>
void widen_to(const tile& run) {
  switch (run.in_type) {
    case dtype::boolean: return widen_as<std::uint8_t, To, true>(run.in, run.count, run.out);
    case dtype::int8: return widen_as<std::int8_t, To>(run.in, run.count, run.out);
    case dtype::uint8: return widen_as<std::uint8_t, To>(run.in, run.count, run.out);
    case dtype::int16: return widen_as<std::int16_t, To>(run.in, run.count, run.out);
    default: return widen_as<std::uint16_t, To>(run.in, run.count, run.out);
  }
}

void widen_tile(const tile& run) {
  (size_of(run.out_type) == 4 ? widen_to<std::int32_t> : widen_to<std::int64_t>)(run);
}

template <class T>
void separate_as(const std::byte* HWY_RESTRICT in, std::size_t count, std::byte* HWY_RESTRICT real,
                 std::byte* HWY_RESTRICT imaginary) {
  for (std::size_t i = 0; i < count; ++i) {
    store(load<T>(in, 2 * i), real, i);
    store(load<T>(in, 2 * i + 1), imaginary, i);
  }
}

template <class T>
void interleave_as(const std::byte* HWY_RESTRICT real, const std::byte* HWY_RESTRICT imaginary,
                   std::size_t count, std::byte* HWY_RESTRICT out) {
  for (std::size_t i = 0; i < count; ++i) {
    store(load<T>(real, i), out, 2 * i);
    store(load<T>(imaginary, i), out, 2 * i + 1);
  }
}

void separate_tile(const tile& run, std::byte* real, std::byte* imaginary) {
  const auto kernel = run.in_type == dtype::complex64 ? separate_as<float> : separate_as<double>;
  kernel(run.in, run.count, real, imaginary);
}

void interleave_tile(const std::byte* real, const std::byte* imaginary, const tile& run) {
  const auto kernel =
      run.out_type == dtype::complex64 ? interleave_as<float> : interleave_as<double>;
  kernel(real, imaginary, run.count, run.out);
}

}  // namespace distscan::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace distscan::kernels {

HWY_EXPORT(separate_tile);
HWY_EXPORT(interleave_tile);
HWY_EXPORT(widen_tile);

void separate(const tile& run, std::byte* real, std::byte* imaginary) {
  HWY_DYNAMIC_DISPATCH(separate_tile)(run, real, imaginary);
}

void interleave(const std::byte* real, const std::byte* imaginary, const tile& run) {
  HWY_DYNAMIC_DISPATCH(interleave_tile)(real, imaginary, run);
}

void widen(const tile& run) { HWY_DYNAMIC_DISPATCH(widen_tile)(run); }

void flush_streaming_stores() { hwy::FlushStream(); }

}  // namespace distscan::kernels
#endif
