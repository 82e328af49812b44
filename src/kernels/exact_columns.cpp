// Every addition here is checked or has its error kept, so the carries are exact without a proof.
#include "kernels/exact_columns.hpp"

#include "kernels/rounding.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/exact_columns.cpp"
#include <hwy/foreach_target.h>

#include "kernels/panels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace distscan::kernels::HWY_NAMESPACE {

/// `two_sum`, which leaves the error in `x`.
template <class V>
HWY_INLINE void add_with_error(V& sum, V& x) {
  const V before = sum;
  sum = hn::Add(before, x);
  const V from_x = fused_add::undo(sum, before);
  x = hn::Add(fused_add::undo(before, fused_add::undo(sum, from_x)), hn::Sub(x, from_x));
}

/// Whether `sum` is exactly a + b. Taking the larger of them from a rounded sum is exact.
template <class V>
HWY_INLINE auto is_exact(V sum, V a, V b) {
  return hn::And(hn::Eq(hn::Sub(sum, a), b), hn::Eq(hn::Sub(sum, b), a));
}

template <class D>
HWY_INLINE auto is_finite(D d, hn::Vec<D> v) {
  return hn::Lt(hn::Abs(v), hn::Set(d, INFINITY));
}

/// Whether no bit is set.
template <class D>
HWY_INLINE bool is_clear(D /*d*/, hn::Vec<D> v) {
  const hn::RebindToUnsigned<D> du;
  return hn::AllTrue(du, hn::Eq(hn::BitCast(du, v), hn::Zero(du)));
}

/// Rounds `high + low`, or `high` alone. The positive quiet NaN stands for every NaN.
template <class Out, int Levels, class D>
HWY_INLINE auto rounded(D d, hn::Mask<D> is_number, hn::Vec<D> high, hn::Vec<D> low) {
  if constexpr (Levels == 2 && std::is_same_v<Out, double>) {
    high = fused_add::apply(high, low);
  } else if constexpr (Levels == 2) {
    add_with_error(high, low);
    high = to_odd(d, high, hn::IfThenElseZero(hn::Eq(low, low), low));  // an infinity has no error
  }
  high = hn::IfThenElse(is_number, high, hn::Set(d, std::numeric_limits<double>::quiet_NaN()));
  if constexpr (std::is_same_v<Out, double>) {
    return high;
  } else {
    return to_float(d, high);
  }
}

/// Adds vectors to the deep levels. One level at a time, the additions need not wait for each
/// other.
template <class D>
HWY_INLINE void sink(D d, double* terms, std::size_t count, bundle& held, std::size_t lane) {
  for (std::size_t index = 0;; ++index) {
    double* const level = held.deep_level(index).data();
    auto sum = load_lanes(d, level, lane), any = hn::Zero(d);
    for (std::size_t i = 0; i < count; ++i) {
      auto x = load_lanes(d, terms, i * lanes_of<D>);
      add_with_error(sum, x);
      store_lanes(d, x, terms, i * lanes_of<D>);
      any = hn::Or(any, x);
    }
    store_lanes(d, sum, level, lane);
    if (is_clear(d, hn::Abs(any))) return;
  }
}

/// Out is void for a panel that has no output.
template <class In, class Out>
struct exact_scanner {
  static constexpr bool stores = !std::is_void_v<Out>;

  bundle* sums;
  column_margin margin{};

  template <class D>
  HWY_INLINE void visit(D d, const panel& part, band rows) {
    const std::size_t index = part.first_column + rows.column, lane = index % bundle::width;
    bundle& held = sums[index / bundle::width];
    if (held.is_shallow()) [[likely]] {
      auto high = load_lanes(d, held.high.data(), lane), low = load_lanes(d, held.low.data(), lane);
      const auto is_number = hn::Eq(high, high);
      if (is_clear(d, low)) in_registers<1>(d, part, rows, is_number, high, low);
      in_registers<2>(d, part, rows, is_number, high, low);
      store_lanes(d, high, held.high.data(), lane);
      store_lanes(d, hn::IfThenElseZero(is_number, low), held.low.data(), lane);
      if (rows.first_row == rows.end_row) [[likely]]
        return;
    }
    go_deep(d, part, rows.column, rows.first_row, rows.end_row, held);
  }

  // Goes on while so many levels lose nothing. A column that is NaN already has nothing to lose.
  template <int Levels, class D>
  static HWY_INLINE void in_registers(D d, const panel& part, band& rows, hn::Mask<D> is_number,
                                      hn::Vec<D>& high, hn::Vec<D>& low) {
    const auto is_nan = hn::Not(is_number);
    for (std::size_t& row = rows.first_row; row < rows.end_row; ++row) {
      auto x = load_vector<In>(d, part.in_row(row), rows.column);
      auto next_high = high, next_low = low;
      if constexpr (Levels == 2) add_with_error(next_high, x);
      auto& last = Levels == 2 ? next_low : next_high;
      const auto before = last;
      last = hn::Add(before, x);
      if (!hn::AllTrue(d, hn::Or(is_exact(last, before, x), is_nan))) [[unlikely]]
        return;
      if constexpr (stores) {
        if (!part.exclusive) high = next_high, low = next_low;
        store_lanes(hn::Rebind<Out, D>(), rounded<Out, Levels>(d, is_number, high, low),
                    part.out_row(row), rows.column);
      }
      high = next_high, low = next_low;
    }
  }

  // The results come from the top two levels, with a margin for the rest. What those two lose is
  // kept, and sinks after the last row.
  template <class D>
  HWY_NOINLINE void go_deep(D d, const panel part, std::size_t column, std::size_t row,
                            std::size_t end_row, bundle& held) const {
    constexpr std::size_t lanes = lanes_of<D>;
    if (!held.singles.empty() || held.deep.size() > bundle::deepest)
      return held.walk(part, {column, row, end_row}, lanes);
    const std::size_t lane = (part.first_column + column) % bundle::width;
    auto high = load_lanes(d, held.high.data(), lane), low = load_lanes(d, held.low.data(), lane);
    auto mass = hn::Zero(d), any_lost = hn::Zero(d);
    for (std::size_t index = 0; stores && index < held.deep.size(); ++index)
      mass = hn::Add(mass, hn::Abs(load_lanes(d, held.deep[index].data(), lane)));
    const auto keep = [&]() HWY_ATTR {
      store_lanes(d, high, held.high.data(), lane);
      store_lanes(d, low, held.low.data(), lane);
    };
    std::array<double, band::most_rows * lanes> lost;
    std::size_t done = 0;
    for (; row < end_row; ++row, ++done) {
      const auto x = load_vector<In>(d, part.in_row(row), column);
      auto next_high = high, next_low = low, rest = x;
      add_with_error(next_high, rest);
      add_with_error(next_low, rest);
      if (const auto is_sound = hn::Eq(rest, rest); !hn::AllTrue(d, is_sound)) {
        const auto were_finite = hn::And(is_finite(d, x), is_finite(d, high));
        if (!hn::AllFalse(d, hn::AndNot(is_sound, were_finite))) break;  // a sum has overflowed
        next_low = hn::IfThenElseZero(is_sound, next_low);
        rest = hn::IfThenElseZero(is_sound, rest);
      }
      store_lanes(d, rest, lost.data(), done * lanes);
      any_lost = hn::Or(any_lost, rest);
      if constexpr (stores) {
        mass = hn::Add(mass, hn::Abs(rest));
        if (!part.exclusive) high = next_high, low = next_low;
        std::byte* const out = part.out_row(row) + column * sizeof(Out);
        if (const unsigned doubts = put(d, high, low, mass, out)) [[unlikely]] {
          keep();
          put_alone(held, lane, doubts, {lost.data(), (done + !part.exclusive) * lanes}, lanes,
                    out);
        }
      }
      high = next_high, low = next_low;
    }
    keep();
    if (!is_clear(d, hn::Abs(any_lost))) sink(d, lost.data(), done, held, lane);
    if (row < end_row) held.walk(part, {column, row, end_row}, lanes);
  }

  // Makes each result from both ends of its interval. Returns a bit for each lane where they
  // differ.
  template <class D>
  HWY_INLINE unsigned put(D d, hn::Vec<D> high, hn::Vec<D> low, hn::Vec<D> mass,
                          std::byte* out) const {
    const hn::Rebind<Out, D> d_out;
    const hn::RebindToUnsigned<decltype(d_out)> d_bits;
    const auto reach = hn::IfThenElseZero(hn::Gt(mass, hn::Zero(d)),
                                          hn::MulAdd(hn::Abs(low), hn::Set(d, margin.of_low),
                                                     hn::Mul(mass, hn::Set(d, margin.of_mass))));
    const auto is_number = hn::Eq(high, high);
    const auto least = rounded<Out, 2>(d, is_number, high, hn::Sub(low, reach));
    const auto most = rounded<Out, 2>(d, is_number, high, hn::Add(low, reach));
    store_lanes(d_out, least, out, 0);
    std::array<std::uint8_t, 8> doubts{};
    hn::StoreMaskBits(d_bits, hn::Ne(hn::BitCast(d_bits, least), hn::BitCast(d_bits, most)),
                      doubts.data());
    return doubts[0];
  }

  static HWY_NOINLINE void put_alone(const bundle& held, std::size_t first_lane, unsigned doubts,
                                     std::span<const double> lost, std::size_t lanes,
                                     std::byte* out) {
    for (; doubts != 0; doubts &= doubts - 1) {
      const std::size_t lane = std::countr_zero(doubts);
      exact_sum sum = held.get(first_lane + lane);
      for (std::size_t i = lane; i < lost.size(); i += lanes) sum.add(lost[i]);
      sum.round_to(dtype_of<Out>, out, lane);
    }
  }
};

template <class In, class Out>
void scan_as(const panel& part, bundle* sums) {
  exact_scanner<In, Out> kernel{sums, margin_for_columns()};
  cover_panel<double, bundle::width>(part, kernel);
}

template <class In>
void scan_from(const panel& part, bundle* sums) {
  if (part.out == nullptr) return scan_as<In, void>(part, sums);
  (part.out_type == dtype::float32 ? scan_as<In, float> : scan_as<In, double>)(part, sums);
}

void scan_panel(const panel& part, bundle* sums) {
  (part.in_type == dtype::float32 ? scan_from<float> : scan_from<double>)(part, sums);
}

/// A bundle's levels are the rows of a panel.
HWY_INLINE void add_levels(const bundle::level* levels, std::size_t count, bundle& sum) {
  const hn::CappedTag<double, bundle::width> d;
  exact_scanner<double, void> kernel{&sum};
  const panel part{.in = reinterpret_cast<const std::byte*>(levels),
                   .in_pitch = sizeof *levels,
                   .rows = count,
                   .width = bundle::width};
  for (std::size_t first = 0; first < count; first += band::most_rows) {
    for (std::size_t lane = 0; lane < bundle::width; lane += hn::Lanes(d))
      kernel.visit(d, part, {lane, first, std::min(count, first + band::most_rows)});
  }
}

void add_each(std::span<const bundle> terms, std::span<bundle> sums) {
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const bundle& term = terms[i];
    add_levels(&term.high, 1, sums[i]);
    if (term.has_low()) add_levels(&term.low, 1, sums[i]);
    if (term.is_shallow()) [[likely]]
      continue;
    add_levels(term.deep.data(), term.deep.size(), sums[i]);
    if (!term.singles.empty()) sums[i].turn_to_singles();
    for (std::size_t lane = 0; lane < term.singles.size(); ++lane)
      sums[i].singles[lane].add(term.singles[lane]);
  }
}

}  // namespace distscan::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace distscan::kernels {

HWY_EXPORT(scan_panel);
HWY_EXPORT(add_each);

void scan_exact_columns(const panel& part, bundle* sums) {
  if (part.residues == nullptr) return HWY_DYNAMIC_DISPATCH(scan_panel)(part, sums);
  for (std::size_t column = 0; column < part.width; ++column)
    sums[(part.first_column + column) / bundle::width].walk(part, {column, 0, part.rows}, 1);
}

void round_columns(panel part, bundle* sums) {
  static constexpr std::array<float, 1024> zeros{};
  part.in = reinterpret_cast<const std::byte*>(zeros.data());
  part.in_type = dtype::float32;
  for (std::size_t left = part.width; left > 0; left -= part.width) {
    part.width = std::min(left, zeros.size());
    HWY_DYNAMIC_DISPATCH(scan_panel)(part, sums);
    part.first_column += part.width;
    part.out += part.width * size_of(part.out_type);
  }
}

void add_bundles(std::span<const bundle> terms, std::span<bundle> sums) {
  HWY_DYNAMIC_DISPATCH(add_each)(terms, sums);
}

}  // namespace distscan::kernels
#endif
