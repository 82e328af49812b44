// The kind of columns for correctly rounded sums.
#pragma once

#include "kernels/exact_columns.hpp"
#include "kernels/split.hpp"
#include "scan/block_accumulator.hpp"
#include "scan/column_bounds.hpp"
#include "scan/panel_cutter.hpp"

namespace distscan::detail {

/// A bundle holds eight real columns.
template <class Arithmetic>
class bundle_columns {
  using bundle = kernels::bundle;
  static constexpr std::size_t parts =
      std::is_same_v<typename Arithmetic::carry, kernels::exact_sum> ? 1 : 2;
  static constexpr int bias = 1100;  // makes exponents positive

 public:
  using carry = Arithmetic::carry;
  using cell = bundle;
  using buffer = cell_pool<bundle>::cells;
  static constexpr std::size_t width = 1;

  /// Only a short `prefix_each` is worth measuring, to spare it the closing sweep.
  bundle_columns(const Arithmetic& arithmetic, const block_view& block)
      : single(arithmetic, block.op, block.out.type),
        is_vector_(block.is_vector),
        measures_(block.is_vector && block.extent <= 1024) {}

  static std::size_t cells_for(std::size_t columns) {
    return (columns * parts + bundle::width - 1) / bundle::width;
  }
  static bundle blank() { return {}; }

  /// A column may take 300 bytes, and the scratch of a `prefix_each` must not grow with the ranks.
  std::size_t piece_length(int ranks) const {
    return 8192 / parts * (is_vector_ ? 1 : std::clamp(ranks / 2, 1, 16));
  }

  static void combine(std::span<const bundle> earlier, std::span<const bundle> later,
                      std::span<bundle> result) {
    kernels::add_bundles(result.data() == later.data() ? earlier : later, result);  // it commutes
  }

  void prepare_whole(const tree& ranks, std::size_t count) { pool_.emplace(ranks, count); }
  buffer copy(std::span<const bundle> cells) { return {*pool_, cells.data()}; }

  std::span<bundle> spare(const tree& /*ranks*/, std::size_t count,
                          std::span<const bundle> /*values*/) {
    spare_.resize(count);
    return spare_;
  }

  static void pack(writer& message, std::span<const bundle> cells) {
    message.reserve(message.size() + cells.size_bytes());
    for (const bundle& each : cells) {
      // Another core has read this memory last, and is slow to give it up.
      for (const int ahead : {1024, 1088})
        __builtin_prefetch(message.data() + message.size() + ahead, 1);
      each.pack(message);
    }
  }

  static void unpack_over(reader& message, std::span<bundle> cells) {
    for (bundle& each : cells) each.unpack(message);
  }

  buffer unpack(reader& message, std::size_t /*count*/) {
    buffer cells(*pool_, nullptr);
    unpack_over(message, cells);
    return cells;
  }

  static carry get(std::span<const bundle> cells, std::size_t column) {
    const auto real = [&](std::size_t index) {
      return cells[index / bundle::width].get(index % bundle::width);
    };
    if constexpr (parts == 1) {
      return real(column);
    } else {
      return {real(2 * column), real(2 * column + 1)};
    }
  }

  static void set(std::span<bundle> cells, std::size_t column, const carry& sum) {
    const auto real = [&](std::size_t index, const kernels::exact_sum& part) {
      cells[index / bundle::width].set(index % bundle::width, part);
    };
    if constexpr (parts == 1) {
      real(column, sum);
    } else {
      real(2 * column, sum[0]);
      real(2 * column + 1, sum[1]);
    }
  }

  static void fill(std::span<bundle> cells, const carry& sum) {
    if (cells.empty()) return;
    for (std::size_t column = 0; column < bundle::width / parts; ++column) set(cells, column, sum);
    std::fill(cells.begin() + 1, cells.end(), cells.front());
  }

  static void bound(const carry& /*sum*/, bounds& largest) {
    raise_bound(largest, of_magnitude, unbounded);
  }

  void reduce(const panel& given, std::span<bundle> cells, bounds& largest,
              std::size_t /*rows*/) const {
    const panel part = given.as_reals();
    kernels::scan_exact_columns(part, cells.data());
    if (!measures_ || part.residues != nullptr)
      return raise_bound(largest, of_magnitude, unbounded);
    const auto [mass, grain] =
        kernels::measure({.in = part.in, .count = part.width, .in_type = part.in_type});
    raise_bound(largest, of_magnitude,
                std::isfinite(mass) ? bias + std::ilogb(std::max(mass, 0x1p-1022)) + 1 : unbounded);
    raise_bound(largest, of_fineness, bias - std::ilogb(grain));
  }

  /// A bundle of two levels takes no memory. No sum of the terms reaches 2^top, and they take at
  /// most two additions each, which err by under 2^(top - 53). The errors are multiples of the
  /// grain, and so the second level holds their sum while that is below 2^53 grains.
  static bool is_proven(const bounds& largest, unsigned terms) {
    const int doublings = std::bit_width(terms);
    const int top = largest[of_magnitude] - bias + doublings;
    return largest[of_fineness] > 0 && top < 1023 &&
           top - 53 + doublings + 1 < bias - largest[of_fineness] + 53;
  }

  static spot scan(const panel& part, std::span<bundle> cells, bool /*proven*/) {
    kernels::scan_exact_columns(part.as_reals(), cells.data());
    return {};
  }

  static spot write(const panel& row, std::span<bundle> cells) {
    kernels::round_columns(row.as_reals(), cells.data());
    return {};
  }

  block_accumulator<Arithmetic> single;

 private:
  bool is_vector_, measures_;
  std::optional<cell_pool<bundle>> pool_;
  std::vector<bundle> spare_;
};

}  // namespace distscan::detail
