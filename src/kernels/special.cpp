#include "kernels/special.hpp"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/special.cpp"
#include <hwy/foreach_target.h>

#include "kernels/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace distscan::kernels::HWY_NAMESPACE {

template <class T, class D>
HWY_INLINE auto narrowed(D d, hn::Vec<D> v) {
  if constexpr (std::is_same_v<T, float>) {
    return to_float(d, v);
  } else {
    return v;
  }
}

template <class T>
struct separator {
  std::byte* finite;
  double* specials;

  template <std::size_t Ways, class D>
  HWY_INLINE void cover_range(D d, const tile part, std::size_t first, std::size_t end) const {
    for (std::size_t i = first; i < end; i += lanes_of<D>) {
      const auto x = load_vector<T>(d, part.in, i);
      const auto is_finite =
          hn::Lt(hn::Abs(x), hn::Set(d, std::numeric_limits<double>::infinity()));
      store_lanes(hn::Rebind<T, D>(), narrowed<T>(d, hn::IfThenElseZero(is_finite, x)), finite, i);
      store_lanes(d, hn::IfThenZeroElse(is_finite, x), specials, i);
    }
  }
};

template <class T>
struct overlay {
  const double* specials;

  template <std::size_t Ways, class D>
  HWY_INLINE void cover_range(D d, const tile part, std::size_t first, std::size_t end) const {
    const hn::Rebind<T, D> d_out;
    const auto nan = hn::Set(d_out, std::numeric_limits<T>::quiet_NaN());
    for (std::size_t i = first; i < end; i += lanes_of<D>) {
      const auto special = narrowed<T>(d, load_lanes(d, specials, i));
      const auto result =
          hn::IfThenElse(hn::Eq(special, hn::Zero(d_out)), load_lanes(d_out, part.out, i), special);
      store_lanes(d_out, hn::IfThenElse(hn::Eq(special, special), result, nan), part.out, i);
    }
  }
};

template <class T>
struct filler {
  T value;

  template <std::size_t Ways, class D>
  HWY_INLINE void cover_range(D d, const tile part, std::size_t first, std::size_t end) const {
    batch_writer<D, Ways> out(part, end);
    for (std::size_t i = first; i < end; i += Ways * lanes_of<D>) {
      batch<D, Ways> same{};
      for (auto& way : same) way = hn::Set(d, value);
      out.put(same, i);
    }
  }
};

template <class T, std::size_t Ways, class Kernel>
HWY_INLINE void apply(const tile& run, Kernel kernel) {
  cover<T, Ways>(run, kernel);
}

void separate_specials_in(const tile& run, std::byte* finite, double* specials) {
  run.in_type == dtype::float32 ? apply<double, 1>(run, separator<float>{finite, specials})
                                : apply<double, 1>(run, separator<double>{finite, specials});
}

void overlay_tile(const double* specials, const tile& run) {
  run.out_type == dtype::float32 ? apply<double, 1>(run, overlay<float>{specials})
                                 : apply<double, 1>(run, overlay<double>{specials});
}

void fill_tile(double special, const tile& run) {
  run.out_type == dtype::float32 ? apply<float, 2>(run, filler<float>{static_cast<float>(special)})
                                 : apply<double, 2>(run, filler<double>{special});
}

}  // namespace distscan::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace distscan::kernels {

HWY_EXPORT(separate_specials_in);
HWY_EXPORT(overlay_tile);
HWY_EXPORT(fill_tile);

void separate_specials(const tile& run, std::byte* finite, double* specials) {
  HWY_DYNAMIC_DISPATCH(separate_specials_in)(run, finite, specials);
}
void overlay_specials(const double* specials, const tile& run) {
  HWY_DYNAMIC_DISPATCH(overlay_tile)(specials, run);
}
void fill(double special, const tile& run) { HWY_DYNAMIC_DISPATCH(fill_tile)(special, run); }

}  // namespace distscan::kernels
#endif
