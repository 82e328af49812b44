// How kernels go through a panel. Highway compiles this once for each target.
#if defined(DISTSCAN_PANELS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DISTSCAN_PANELS_INL
#undef DISTSCAN_PANELS_INL
#else
#define DISTSCAN_PANELS_INL
#endif

#include <hwy/cache_control.h>

#include "kernels/panel.hpp"
#include "kernels/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace distscan::kernels::HWY_NAMESPACE {

/// Calls `kernel.visit(d, panel, band)` for all of a panel, and on each column from its first row
/// on. A carry stays in registers for a band. No band reaches across a multiple of `Bundle`
/// carries.
template <class T, std::size_t Bundle = 1024, class Kernel>
HWY_INLINE void cover_panel(const panel part, Kernel& kernel) {
  constexpr std::size_t lanes = lanes_of<hn::CappedTag<T, Bundle>>;
  // A band of a wide panel touches a page for each row, and their lines compete for the cache.
  const auto pitch = static_cast<std::size_t>(std::abs(part.in_pitch));
  const std::size_t height = pitch <= 64 ? band::most_rows : pitch <= 256 ? 16 : 4;
  for (std::size_t row = 0; row < part.rows; row += height) {
    for (band rows{0, row, std::min(row + height, part.rows)}; rows.column < part.width;) {
      const std::size_t room =
          std::min(part.width - rows.column, Bundle - (part.first_column + rows.column) % Bundle);
      if (lanes > 2 && room >= lanes) [[likely]] {
        if constexpr (lanes > 2) kernel.visit(hn::CappedTag<T, Bundle>(), part, rows);
        rows.column += lanes;
      } else if (lanes > 1 && room >= 2) {
        if constexpr (lanes > 1) kernel.visit(hn::CappedTag<T, 2>(), part, rows);
        rows.column += 2;
      } else {
        kernel.visit(single<T>(), part, rows);
        ++rows.column;
      }
    }
  }
}

}  // namespace distscan::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
