#include "kernels/plain_columns.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/plain_columns.cpp"
#include <hwy/foreach_target.h>

#include "kernels/operators-inl.hpp"
#include "kernels/panels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace distscan::kernels::HWY_NAMESPACE {

/// A watcher sees each step, and keeps one vector of its own for a band.
struct unwatched {
  template <class D>
  HWY_INLINE void see(D /*d*/, hn::Vec<D>& /*own*/, hn::Vec<D> /*before*/, hn::Vec<D> /*x*/,
                      spot /*at*/) {}
  template <class D>
  HWY_INLINE void keep(D /*d*/, hn::Vec<D> /*own*/) {}
};

template <class T, bool Signed>
struct bits_watcher {
  std::array<T, lanes_of<whole<T>>> used{};

  template <class D>
  HWY_INLINE void see(D /*d*/, hn::Vec<D>& own, hn::Vec<D> /*before*/, hn::Vec<D> x, spot /*at*/) {
    own = hn::Or(own, used_bits<Signed>(x));
  }
  template <class D>
  HWY_INLINE void keep(D d, hn::Vec<D> own) {
    store_lanes(d, hn::Or(own, load_lanes(d, used.data(), 0)), used.data(), 0);
  }
};

template <class T, bool Signed>
struct overflow_watcher : unwatched {
  T lowest, beyond;  // the second has the bits that no sum less the first may have
  spot first{};

  template <class D>
  HWY_INLINE void see(D d, hn::Vec<D>& /*own*/, hn::Vec<D> before, hn::Vec<D> x, spot at) {
    const auto sum = hn::Add(before, x);
    const auto wraps = Signed ? hn::And(hn::Xor(before, sum), hn::Xor(x, sum))
                              : hn::OrAnd(hn::AndNot(sum, hn::Or(before, x)), before, x);
    auto wrong = hn::And(wraps, hn::Set(d, hwy::SignMask<T>()));
    if constexpr (sizeof(T) == 4)
      wrong = hn::OrAnd(wrong, hn::Sub(sum, hn::Set(d, lowest)), hn::Set(d, beyond));
    const auto is_wrong = hn::Ne(wrong, hn::Zero(d));
    if (hn::AllFalse(d, is_wrong)) [[likely]]
      return;
    at.column += hn::FindFirstTrue(d, is_wrong);
    first = std::min(first, at);
  }
};

template <class In, class T, class Op, class Coding, bool Stores, class Watcher = unwatched>
struct column_scanner {
  // Each row that is written is a stream of its own, and more than two slow the cache down.
  static constexpr std::size_t height() { return Stores ? 2 : 4; }

  void* carries;
  Watcher watcher{};

  HWY_INLINE void cover(const panel& part) {
    cover_panel<In, std::conditional_t<Stores, T, void>, T>(part, *this);
  }

  template <class D>
  HWY_INLINE void visit(D d, const panel& part, band rows) {
    auto sum = Coding::encode(d, load_lanes(d, carries, part.first_column + rows.column));
    auto watched = hn::Zero(d);
    while (rows.row + height() <= rows.end_row) take<height()>(d, part, rows, sum, watched);
    while (rows.row < rows.end_row) take<1>(d, part, rows, sum, watched);
    store_lanes(d, Coding::decode(d, sum), carries, part.first_column + rows.column);
    watcher.keep(d, watched);
  }

  // All loads come first, since one that follows a store to a similar address has to wait for it.
  template <std::size_t Rows, class D>
  HWY_INLINE void take(D d, const panel& part, band& rows, hn::Vec<D>& sum, hn::Vec<D>& watched) {
    batch<D, Rows> x{};
    load_rows<In>(d, part, rows, x);
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < Rows; ++i, rows.advance(part, 1)) {
      const auto next = Coding::encode(d, x[i]);
      watcher.see(d, watched, sum, next, {rows.row, rows.column});
      if (Stores && part.exclusive) [[unlikely]]
        store_lanes(d, Coding::decode(d, sum), rows.out, rows.column);
      sum = Op::apply(sum, next);
      if (Stores && !part.exclusive) [[likely]]
        store_lanes(d, Coding::decode(d, sum), rows.out, rows.column);
    }
  }
};

template <class T, class Op, class Coding>
struct column_kernels {
  template <class In, bool Stores>
  static void advance_as(const panel& part, void* carries) {
    column_scanner<In, T, Op, Coding, Stores> kernel{carries};
    kernel.cover(part);
  }

  static void advance(const panel& part, void* carries) {
    with_input<T, Op>(part.in_type, [&]<class In>(In) {
      (part.out != nullptr ? advance_as<In, true> : advance_as<In, false>)(part, carries);
    });
  }

  static constexpr column_kernel table = advance;
};

column_kernel look_up_columns(operation op, dtype type) {
  return table_of<column_kernels>(op, type);
}

/// Calls `work` with values of the type to load, and of the output type.
template <class Work>
auto with_integers(const panel& part, Work work) {
  using std::int32_t, std::int64_t, std::uint32_t, std::uint64_t;
  if (part.out_type == dtype::int32) return work(int32_t{}, int32_t{});
  if (part.out_type == dtype::uint32) return work(uint32_t{}, uint32_t{});
  if (part.in_type == dtype::int32) return work(int32_t{}, int64_t{});
  if (part.in_type == dtype::int64) return work(int64_t{}, int64_t{});
  if (part.in_type == dtype::uint64) return work(uint64_t{}, uint64_t{});
  return part.out_type == dtype::int64 ? work(uint32_t{}, int64_t{}) : work(uint32_t{}, uint64_t{});
}

template <class In, class T>
int sum_as(const panel& part, void* carries) {
  constexpr bool is_signed = std::is_signed_v<In>;
  column_scanner<In, T, add, direct, false, bits_watcher<T, is_signed>> kernel{carries};
  kernel.cover(part);
  std::uint64_t used = 0;
  for (const T lane : kernel.watcher.used) used |= lane;
  return magnitude_bits<is_signed>(used);
}

int sum_integers(const panel& part, void* carries) {
  return with_integers(part, [&]<class In, class Out>(In, Out) {
    return sum_as<In, hwy::MakeUnsigned<Out>>(part, carries);
  });
}

template <class In, class Out>
spot scan_checked_as(const panel& part, void* carries, std::uint64_t lowest, int bits) {
  using T = hwy::MakeUnsigned<Out>;
  column_scanner<In, T, add, direct, true, overflow_watcher<T, std::is_signed_v<Out>>> kernel{
      carries, {{}, static_cast<T>(lowest), static_cast<T>(~1ULL << (bits - 1))}};
  kernel.cover(part);
  return kernel.watcher.first;
}

spot scan_checked(const panel& part, void* carries, std::uint64_t lowest, int bits) {
  return with_integers(part, [&]<class In, class Out>(In, Out) {
    return scan_checked_as<In, Out>(part, carries, lowest, bits);
  });
}

}  // namespace distscan::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace distscan::kernels {

HWY_EXPORT(look_up_columns);
HWY_EXPORT(sum_integers);
HWY_EXPORT(scan_checked);

column_kernel plain_column_kernel(operation op, dtype type) {
  return HWY_DYNAMIC_DISPATCH(look_up_columns)(op, type);
}

int sum_integer_columns(const panel& part, void* carries) {
  return HWY_DYNAMIC_DISPATCH(sum_integers)(part, carries);
}

spot scan_checked_columns(const panel& part, void* carries, std::uint64_t lowest, int bits) {
  return HWY_DYNAMIC_DISPATCH(scan_checked)(part, carries, lowest, bits);
}

}  // namespace distscan::kernels
#endif
