// How kernels go through a panel. Highway compiles this once for each target.
#if defined(DISTSCAN_PANELS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DISTSCAN_PANELS_INL
#undef DISTSCAN_PANELS_INL
#else
#define DISTSCAN_PANELS_INL
#endif

#include "kernels/panel.hpp"
#include "kernels/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace distscan::kernels::HWY_NAMESPACE {

/// Asks for what comes after a band, as the processor does not foresee several rows at a time. That
/// is the next band, unless the rows are so long that it would leave the cache before its turn.
template <class In, class Out>
HWY_INLINE void prefetch_after(const panel& part, band rows, bool has_long_rows) {
  const std::size_t height = rows.end_row - rows.row;
  has_long_rows ? void(rows.column += 256 / sizeof(In)) : rows.advance(part, height);
  for (std::size_t i = 0; i < height; ++i, rows.advance(part, 1)) {
    __builtin_prefetch(rows.in + rows.column * sizeof(In), 0, 2);
    if constexpr (!std::is_void_v<Out>)
      __builtin_prefetch(rows.out + rows.column * sizeof(Out), 0, 2);
  }
}

/// The same for rows that are close together.
HWY_INLINE void prefetch_ahead(const panel& part, const band& rows) {
  const std::ptrdiff_t direction = part.in_pitch < 0 ? -1 : 1;
  const auto bytes = static_cast<std::ptrdiff_t>(rows.end_row - rows.row) * std::abs(part.in_pitch);
  for (std::ptrdiff_t at = 4096; at < 4096 + bytes; at += 64)
    __builtin_prefetch(rows.in + direction * at, 0, 2);
}

/// Where masks cost nothing, half a bundle under a mask serves for the ends of a row.
inline constexpr bool has_masks = HWY_TARGET <= HWY_AVX3;
template <class D>
inline constexpr bool is_masked = has_masks && lanes_of<D> == 4;

template <class D>
HWY_INLINE hn::Mask<D> mask_of(D d, const band& rows) {
  const std::array<std::uint8_t, 8> bits{rows.lanes};
  return hn::LoadMaskBits(d, bits.data());
}

/// The inputs of a band's first row.
template <class In, class D>
HWY_INLINE hn::Vec<D> load_row(D d, const band& rows) {
  if constexpr (is_masked<D>) {
    const hn::Rebind<In, D> d_in;
    const auto x = hn::MaskedLoad(mask_of(d_in, rows), d_in,
                                  reinterpret_cast<const In*>(rows.in) + rows.offset());
    if constexpr (std::is_same_v<In, float>)
      return hn::PromoteTo(d, x);
    else
      return x;
  } else {
    return load_vector<In>(d, rows.in, rows.column);
  }
}

template <class In, class D, std::size_t Rows>
HWY_INLINE void load_rows(D d, const panel& part, band rows, batch<D, Rows>& x) {
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < Rows; ++i, rows.advance(part, 1)) x[i] = load_row<In>(d, rows);
}

template <class D>
HWY_INLINE void store_row(D d, hn::Vec<D> results, const band& rows) {
  if constexpr (is_masked<D>) {
    hn::BlendedStore(results, mask_of(d, rows), d,
                     reinterpret_cast<hn::TFromD<D>*>(rows.out) + rows.offset());
  } else {
    store_lanes(d, results, rows.out, rows.column);
  }
}

/// Visits the columns from `rows.column` to `end`, which do not fill a vector.
template <class T, std::size_t Bundle, class Kernel>
HWY_INLINE void cover_end(const panel& part, band rows, std::size_t end, Kernel& kernel) {
  if constexpr (has_masks && Bundle == 8) {
    for (std::size_t column = rows.column; column < end; column = rows.column + 4) {
      const std::size_t lane = (part.first_column + column) % 4;
      rows.column = column - lane;
      rows.lanes = ((1U << std::min(end - column, 4 - lane)) - 1) << lane;
      kernel.visit(hn::CappedTag<T, 4>(), part, rows);
    }
  } else {
    if constexpr (lanes_of<whole<T>> > 2) {
      for (; rows.column + 2 <= end; rows.column += 2)
        kernel.visit(hn::CappedTag<T, 2>(), part, rows);
    }
    if (rows.column < end) kernel.visit(single<T>(), part, rows);
  }
}

/// Calls `kernel.visit(d, panel, band)` for all of a panel, and on each column from its first row
/// on. A carry stays in registers for a band, which has `kernel.height()` rows if the panel is
/// wide. If there is a `Bundle`, no band reaches across a multiple of so many carries.
template <class In, class Out, class T, std::size_t Bundle = 0, class Kernel>
HWY_INLINE void cover_panel(const panel part, Kernel& kernel) {
  const hn::CappedTag<T, Bundle == 0 ? 64 : Bundle> d;
  constexpr std::size_t lanes = lanes_of<decltype(d)>;
  const std::size_t bytes = part.width * sizeof(In);
  const bool is_dense = std::abs(part.in_pitch) < 256;
  const bool has_long_rows = bytes >= 2048 && std::abs(part.in_pitch) >= 16384;
  for (band rows{part.in, part.out, 0, 0, 0}; rows.row < part.rows;
       rows.advance(part, rows.end_row - rows.row)) {
    const std::size_t height = bytes <= 64 ? band::most_rows : bytes < 256 ? 16 : kernel.height();
    rows.end_row = std::min(rows.row + height, part.rows);
    if (part.prefetches && is_dense) prefetch_ahead(part, rows);
    for (rows.column = 0; rows.column < part.width;) {
      const std::size_t lane = Bundle == 0 ? 0 : (part.first_column + rows.column) % lanes;
      for (; lane == 0 && rows.column + lanes <= part.width; rows.column += lanes) {
        const bool starts_cache_line = rows.column * sizeof(In) % 64 < lanes * sizeof(In);
        if (part.prefetches && !is_dense && starts_cache_line)
          prefetch_after<In, Out>(part, rows, has_long_rows);
        kernel.visit(d, part, rows);
      }
      if constexpr (lanes > 1) {
        const std::size_t end = std::min(part.width, rows.column + lanes - lane);
        cover_end<T, Bundle>(part, rows, end, kernel);
        rows.column = end;
      }
    }
  }
}

}  // namespace distscan::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
