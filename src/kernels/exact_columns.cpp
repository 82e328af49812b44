// Every addition here is checked or has its error kept, so the carries are exact without a proof.
#include "kernels/exact_columns.hpp"

#include "kernels/rounding.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/exact_columns.cpp"
#include <hwy/foreach_target.h>

#include "kernels/stacks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace distscan::kernels::HWY_NAMESPACE {

/// Zero if `sum` is exactly a + b, and finite. Taking the larger of them from a rounded sum is
/// exact.
template <class V>
HWY_INLINE V inexactness(V sum, V a, V b) {
  return hn::Or(hn::Xor(hn::Sub(sum, a), b), hn::Xor(fused_add::undo(sum, b), a));
}

template <class D>
HWY_INLINE auto is_finite(D d, hn::Vec<D> v) {
  return hn::Lt(hn::Abs(v), hn::Set(d, INFINITY));
}

/// Settles the sums that are not finite. The positive quiet NaN stands for every NaN.
template <class D>
HWY_INLINE settled_lanes<D> settle(D d, hn::Vec<D> high) {
  const auto nan = hn::Set(d, std::numeric_limits<double>::quiet_NaN());
  return {is_finite(d, high), hn::IfThenElse(hn::Eq(high, high), high, nan)};
}

/// Whether no bit is set.
template <class D>
HWY_INLINE bool is_clear(D /*d*/, hn::Vec<D> v) {
  const hn::RebindToUnsigned<D> du;
  return hn::AllTrue(du, hn::Eq(hn::BitCast(du, v), hn::Zero(du)));
}

template <class D>
HWY_INLINE hn::Vec<D> deep_mass(D d, const bundle& held, std::size_t lane) {
  auto mass = hn::Zero(d);
  for (const bundle::level& level : held.deep)
    mass = hn::Add(mass, hn::Abs(load_lanes(d, level.data(), lane)));
  return mass;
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
  static constexpr std::size_t together = 4;  // rows that are checked at once

  bundle* sums;
  column_margin margin{};
  std::size_t deep_visits = 0;

  // Each row that is written is a stream of its own, and many of those slow the cache down. That
  // costs less than going deep more often.
  std::size_t height() { return std::exchange(deep_visits, 0) > 3 ? 16 : stores ? 4 : 8; }

  template <class D>
  HWY_INLINE void visit(D d, const panel& part, band rows) {
    const std::size_t index = part.first_column + rows.column, lane = index % bundle::width;
    bundle& held = sums[index / bundle::width];
    if (held.is_shallow()) [[likely]] {
      auto high = load_lanes(d, held.high.data(), lane), low = load_lanes(d, held.low.data(), lane);
      const settled_lanes<D> known = settle(d, high);
      // Floats seldom need a second level, and doubles nearly always.
      if (std::is_same_v<In, float> && is_clear(d, low))
        in_registers<1>(d, part, rows, known, high, low);
      in_registers<2>(d, part, rows, known, high, low);
      store_lanes(d, high, held.high.data(), lane);
      store_lanes(d, hn::IfThenElseZero(known.is_open, low), held.low.data(), lane);
      if (rows.row == rows.end_row) [[likely]]
        return;
    }
    ++deep_visits;
    go_deep(d, part, band(rows), held);
  }

  // Goes on while so many levels lose nothing.
  template <int Levels, class D>
  static HWY_INLINE void in_registers(D d, const panel& part, band& rows,
                                      const settled_lanes<D>& known, hn::Vec<D>& high,
                                      hn::Vec<D>& low) {
    while (rows.row + together <= rows.end_row) {
      if (!take<Levels, together>(d, part, rows, known, high, low)) [[unlikely]]
        return;
    }
    while (rows.row < rows.end_row && take<Levels, 1>(d, part, rows, known, high, low)) {
    }
  }

  // Changes nothing unless all sums are exact. A column that is NaN already has nothing to lose,
  // nor has an infinity that stays.
  template <int Levels, std::size_t Rows, class D>
  static HWY_INLINE bool take(D d, const panel& part, band& rows, const settled_lanes<D>& known,
                              hn::Vec<D>& high, hn::Vec<D>& low) {
    batch<D, Rows> x{};
    load_rows<In>(d, part, rows, x);
    batch<D, Rows + 1> highs{high}, lows{low};
    auto wrong = hn::Zero(d);
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < Rows; ++i) {
      highs[i + 1] = highs[i], lows[i + 1] = lows[i];
      if constexpr (Levels == 2) add_with_error(highs[i + 1], x[i]);
      auto& last = Levels == 2 ? lows : highs;
      last[i + 1] = hn::Add(last[i], x[i]);
      wrong = hn::Or(wrong, inexactness(last[i + 1], last[i], x[i]));
    }
    const auto spoilt = hn::IfThenElseZero(hn::Eq(high, high), hn::Xor(high, highs[Rows]));
    if (!hn::AllTrue(d, hn::Eq(hn::IfThenElse(known.is_open, wrong, spoilt), hn::Zero(d))))
        [[unlikely]]
      return false;
    const auto put_from = [&](std::size_t first) HWY_ATTR __attribute__((always_inline)) {
      if constexpr (stores) {
        band at = rows;
        HWY_UNROLL(4)
        for (std::size_t i = first; i < first + Rows; ++i, at.advance(part, 1))
          store_row(hn::Rebind<Out, D>(), rounded<Out, Levels>(d, known, highs[i], lows[i]), at);
      }
    };
    part.exclusive ? put_from(0) : put_from(1);
    high = highs[Rows], low = lows[Rows];
    rows.advance(part, Rows);
    return true;
  }

  // The results come from the top two levels, with a margin for the rest. What those two lose is
  // kept, and sinks after the last row.
  template <class D>
  HWY_NOINLINE void go_deep(D d, const panel& given, const band& start, bundle& held) const {
    const panel part = given;  // locals, which the stores cannot alias
    band rows = start;
    constexpr std::size_t lanes = lanes_of<D>;
    if (!held.singles.empty() || held.deep.size() > bundle::deepest)
      return held.walk(given, band(rows), lanes);
    const std::size_t lane = (part.first_column + rows.column) % bundle::width;
    auto high = load_lanes(d, held.high.data(), lane), low = load_lanes(d, held.low.data(), lane);
    auto mass = stores ? deep_mass(d, held, lane) : hn::Zero(d), any_lost = hn::Zero(d);
    const auto keep = [&]() HWY_ATTR {
      store_lanes(d, high, held.high.data(), lane);
      store_lanes(d, low, held.low.data(), lane);
    };
    std::array<double, band::most_rows * lanes> lost;
    std::size_t done = 0;
    for (; rows.row < rows.end_row; rows.advance(part, 1), ++done) {
      const auto x = load_row<In>(d, rows);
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
        if (const unsigned doubts = put<Out>(d, high, low, mass, margin, rows)) [[unlikely]] {
          keep();
          held.round_alone(lane, doubts, {lost.data(), (done + !part.exclusive) * lanes}, lanes,
                           dtype_of<Out>, band(rows));
        }
      }
      high = next_high, low = next_low;
    }
    keep();
    if (!is_clear(d, hn::Abs(any_lost))) sink(d, lost.data(), done, held, lane);
    if (rows.row < rows.end_row) held.walk(given, band(rows), lanes);
  }
};

template <class Out>
struct rounder {
  const bundle* sums;
  column_margin margin;

  static std::size_t height() { return 1; }

  template <class D>
  HWY_INLINE void visit(D d, const panel& part, const band& row) const {
    const std::size_t index = part.first_column + row.column, lane = index % bundle::width;
    const bundle& held = sums[index / bundle::width];
    const auto high = load_lanes(d, held.high.data(), lane),
               low = load_lanes(d, held.low.data(), lane);
    if (held.is_shallow()) [[likely]]
      return store_row(hn::Rebind<Out, D>(), rounded<Out, 2>(d, settle(d, high), high, low), row);
    const unsigned doubts = held.singles.empty()
                                ? put<Out>(d, high, low, deep_mass(d, held, lane), margin, row)
                                : row.lanes & ((1U << lanes_of<D>)-1);
    if (doubts != 0) held.round_alone(lane, doubts, {}, lanes_of<D>, dtype_of<Out>, row);
  }
};

template <class Out>
void round_as(const panel& row, const bundle* sums) {
  rounder<Out> kernel{sums, margin_for_columns()};
  cover_panel<Out, Out, double, bundle::width>(row, kernel);
}

void round_row(const panel& row, const bundle* sums) {
  (row.out_type == dtype::float32 ? round_as<float> : round_as<double>)(row, sums);
}

template <class In, class Out>
void scan_as(const panel& part, bundle* sums) {
  exact_scanner<In, Out> kernel{sums, margin_for_columns()};
  cover_panel<In, Out, double, bundle::width>(part, kernel);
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
      kernel.visit(
          d, part,
          {part.in_row(first), nullptr, lane, first, std::min(count, first + band::most_rows)});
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
HWY_EXPORT(round_row);
HWY_EXPORT(add_each);

void scan_exact_columns(const panel& part, bundle* sums) {
  if (part.residues == nullptr) return HWY_DYNAMIC_DISPATCH(scan_panel)(part, sums);
  for (std::size_t column = 0; column < part.width; ++column)
    sums[(part.first_column + column) / bundle::width].walk(
        part, {part.in, part.out, column, 0, part.rows}, 1);
}

void round_columns(const panel& row, const bundle* sums) {
  HWY_DYNAMIC_DISPATCH(round_row)(row, sums);
}

void add_bundles(std::span<const bundle> terms, std::span<bundle> sums) {
  HWY_DYNAMIC_DISPATCH(add_each)(terms, sums);
}

}  // namespace distscan::kernels
#endif
