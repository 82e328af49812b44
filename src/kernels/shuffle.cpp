#include "kernels/shuffle.hpp"

#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/shuffle.cpp"
#include <hwy/foreach_target.h>

// After the header that includes this file again.
#include <hwy/cache_control.h>

#include "kernels/vector-inl.hpp"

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

template <class T>
void mark_changes_as(const std::byte* HWY_RESTRICT in, std::size_t count,
                     std::byte* HWY_RESTRICT out) {
  for (std::size_t i = 0; i < count; ++i) store(load<T>(in, i) != load<T>(in, i + 1), out, i);
}

void mark_changes_in(const tile& run) {
  const auto kernel =
      visit_type(run.in_type, []<class T>(std::type_identity<T>) { return &mark_changes_as<T>; });
  kernel(run.in, run.count, run.out);
}

// Any nonzero byte is true. Masks often have no pattern, so this must not branch on them.
template <class Number, class T = std::conditional_t<std::is_same_v<Number, bool>, char, Number>>
void blank_as(const std::byte* HWY_RESTRICT in, std::size_t count, bool skip_nan,
              const void* missing, std::uint8_t* HWY_RESTRICT skipped,
              std::byte* HWY_RESTRICT out) {
  const auto is_nan = [](const T& value) { return value != value; };  // NOLINT(*-expression)
  const T fill = missing != nullptr ? load<T>(missing) : T{};
  const std::uint8_t skips_nan = skip_nan || is_nan(fill), has_fill = missing != nullptr;
  for (std::size_t i = 0; i < count && (skips_nan | has_fill) != 0; ++i) {
    const T value = load<T>(in, i);
    const bool is_fill =
        std::is_same_v<Number, bool> ? (value == T{}) == (fill == T{}) : value == fill;
    skipped[i] |= (skips_nan & std::uint8_t{is_nan(value)}) | (has_fill & std::uint8_t{is_fill});
  }
  using word = hwy::UnsignedFromSize<std::min<std::size_t>(sizeof(T), 8)>;
  constexpr std::size_t words = (sizeof(T) + 7) / 8;
  for (std::size_t i = 0; i < count * words; ++i)
    store(static_cast<word>(load<word>(in, i) & -word{skipped[i / words] == 0}), out, i);
}

void blank_tile(const tile& run, bool skip_nan, const void* missing, std::uint8_t* skipped) {
  const auto kernel =
      visit_type(run.in_type, []<class T>(std::type_identity<T>) { return &blank_as<T>; });
  kernel(run.in, run.count, skip_nan, missing, skipped, run.out);
}

template <std::size_t Size>
void copy_each(lattice from, lattice to, std::size_t rows, std::size_t columns) {
  for (std::size_t row = 0; row < rows; ++row) {
    HWY_UNROLL(4)
    for (std::size_t column = 0; column < columns; ++column)
      std::memcpy(to.at(row, column), from.at(row, column), Size);
  }
}

/// For a source whose rows lie side by side, and a target whose columns do.
template <class T>
void transpose(lattice from, lattice to, std::size_t rows, std::size_t columns) {
  const hn::CappedTag<T, 32 / sizeof(T)> d;
  constexpr std::size_t lanes = lanes_of<decltype(d)>, block = 16 / sizeof(T);
  if (lanes == 1 || rows < lanes || columns < lanes)
    return copy_each<sizeof(T)>(from, to, rows, columns);
  if constexpr (lanes > 1) {
    // The last square of each direction overlaps the one before it.
    for (std::size_t left = 0; left < columns; left += lanes) {
      for (std::size_t top = 0; top < rows; top += lanes) {
        const std::size_t row = std::min(top, rows - lanes),
                          column = std::min(left, columns - lanes);
        batch<decltype(d), lanes> square{};
        HWY_UNROLL(8)
        for (std::size_t i = 0; i < lanes; ++i) {
          square[i] = load_lanes(d, from.at(row, column + i), 0);
          __builtin_prefetch(from.at(row, column + i + columns), 0, 2);  // the next panel
        }
        HWY_UNROLL(4)
        for (std::size_t i = block; i < lanes; ++i) {
          const auto lower = ConcatLowerLower(d, square[i], square[i - block]);
          square[i] = ConcatUpperUpper(d, square[i], square[i - block]);
          square[i - block] = lower;
        }
        transpose_blocks<block>(d, square);
        HWY_UNROLL(8)
        for (std::size_t i = 0; i < lanes; ++i)
          store_lanes(d, square[i], to.at(row + i, column), 0);
      }
    }
  }
}

void copy_any(lattice from, lattice to, std::size_t rows, std::size_t columns, std::size_t size) {
  const auto step = static_cast<std::ptrdiff_t>(size);
  const auto swap_directions = [&] {
    std::swap(from.down, from.across);
    std::swap(to.down, to.across);
    std::swap(rows, columns);
  };
  if (from.down == -step || to.down == -step) {
    from = {from.at(rows - 1, 0), -from.down, from.across};
    to = {to.at(rows - 1, 0), -to.down, to.across};
  }
  if (from.across == step && to.across == step && columns * size >= 32) {
    for (std::size_t row = 0; row < rows; ++row)
      std::memcpy(to.at(row, 0), from.at(row, 0), columns * size);
    return;
  }
  if (to.down == step) swap_directions();
  if (from.down == step && to.across == step && (size == 4 || size == 8))
    return (size == 4 ? transpose<float> : transpose<double>)(from, to, rows, columns);
  if (columns < rows) swap_directions();
  constexpr std::array by_size{copy_each<1>, copy_each<2>,  copy_each<4>,
                               copy_each<8>, copy_each<16>, copy_each<32>};
  by_size[std::countr_zero(size)](from, to, rows, columns);
}

void stream_each(const std::byte* from, std::byte* to, std::ptrdiff_t pitch, std::size_t rows,
                 std::size_t bytes) {
  constexpr std::size_t cache_line = 64;
  const whole<std::uint32_t> d;
  if (pitch == static_cast<std::ptrdiff_t>(bytes)) bytes *= std::exchange(rows, 1);
  for (; rows > 0; --rows, from += bytes, to += pitch) {
    const std::size_t first = std::min(bytes, -address(to) % cache_line);
    const std::size_t end = bytes - (bytes - first) % cache_line;
    for (std::size_t i = first; i < end; i += 4 * lanes_of<decltype(d)>)
      hn::Stream(load_lanes(d, from + i, 0), d, reinterpret_cast<std::uint32_t*>(to + i));
    std::memcpy(to, from, first);
    std::memcpy(to + end, from + end, bytes - end);
  }
}

}  // namespace distscan::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace distscan::kernels {

HWY_EXPORT(separate_tile);
HWY_EXPORT(interleave_tile);
HWY_EXPORT(widen_tile);
HWY_EXPORT(copy_any);
HWY_EXPORT(stream_each);
HWY_EXPORT(mark_changes_in);
HWY_EXPORT(blank_tile);

void separate(const tile& run, std::byte* real, std::byte* imaginary) {
  HWY_DYNAMIC_DISPATCH(separate_tile)(run, real, imaginary);
}

void interleave(const std::byte* real, const std::byte* imaginary, const tile& run) {
  HWY_DYNAMIC_DISPATCH(interleave_tile)(real, imaginary, run);
}

void widen(const tile& run) { HWY_DYNAMIC_DISPATCH(widen_tile)(run); }

void mark_changes(const tile& run) { HWY_DYNAMIC_DISPATCH(mark_changes_in)(run); }

void blank_skipped(const tile& run, bool skip_nan, const void* missing, std::uint8_t* skipped) {
  HWY_DYNAMIC_DISPATCH(blank_tile)(run, skip_nan, missing, skipped);
}

void copy_lattice(lattice from, lattice to, std::size_t rows, std::size_t columns,
                  std::size_t size) {
  HWY_DYNAMIC_DISPATCH(copy_any)(from, to, rows, columns, size);
}

void stream_rows(const std::byte* from, std::byte* to, std::ptrdiff_t pitch, std::size_t rows,
                 std::size_t bytes) {
  HWY_DYNAMIC_DISPATCH(stream_each)(from, to, pitch, rows, bytes);
}

void flush_streaming_stores() { hwy::FlushStream(); }

}  // namespace distscan::kernels
#endif
