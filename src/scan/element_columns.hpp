// The kinds of columns whose carries are plain elements, and travel as they lie.
#pragma once

#include "kernels/plain_columns.hpp"
#include "scan/block_accumulator.hpp"
#include "scan/column_bounds.hpp"
#include "scan/panel_cutter.hpp"

namespace distscan::detail {

/// Each column is one element. Checked sums wrap on their way, which leaves an offset right unless
/// an earlier result has overflowed, and step 3 finds that one.
template <class Arithmetic>
class element_columns : public byte_columns {
  static constexpr bool is_checked = std::is_same_v<Arithmetic, checked>;

 public:
  using carry = Arithmetic::carry;

  /// Without step 3, totals that are not proven may be wrong.
  static constexpr bool may_lose = is_checked;

  element_columns(const Arithmetic& arithmetic, operation op, dtype output)
      : byte_columns{size_of(stored_type(output))},
        single(arithmetic, op, output),
        op_(op),
        output_(output),
        stored_(stored_type(output)),
        kernels_(kernels::vector_kernels(op, part_type(stored_))) {}

  std::size_t cells_for(std::size_t columns) const { return columns * width; }
  static char blank() { return 0; }

  /// Pieces stay in the cache on few ranks, and halve into messages still worth sending on many.
  static std::size_t piece_length(int ranks) { return std::size_t{16384} * std::min(ranks, 8); }

  void combine(std::span<const char> earlier, std::span<const char> later,
               std::span<char> result) const {
    kernels_.combine(earlier.data(), later.data(), result.data(),
                     result.size() / size_of(part_type(stored_)));
  }

  carry get(std::span<const char> cells, std::size_t column) const {
    carry sum = single.identity();
    single.push(sum, single.read({.in = std::as_bytes(cells).data(), .in_type = stored_}, column));
    return sum;
  }

  void set(std::span<char> cells, std::size_t column, const carry& sum) const {
    single.put(sum, std::as_writable_bytes(cells).data(), column);
  }

  void fill(std::span<char> cells, const carry& sum) const {
    if (cells.empty()) return;
    set(cells, 0, sum);
    repeat(cells, width);
  }

  static void bound(const carry& sum, bounds& largest) {
    if constexpr (is_checked)
      raise_bound(largest, of_magnitude, std::bit_width(checked::reach_of(sum)));
  }

  /// For values that are swept where they lie.
  static void bound(const tile& values, bounds& largest) {
    if (is_checked) raise_bound(largest, of_magnitude, kernels::summarize_integers(values).bits);
  }

  /// A block may come in several panels, so the bound allows for all of its rows.
  void reduce(const panel& part, std::span<char> cells, bounds& largest, std::size_t rows) const {
    if (!is_checked) return void(scan(part, cells, true));
    raise_bound(largest, of_magnitude,
                kernels::sum_integer_columns(part, cells.data()) + std::bit_width(rows - 1));
  }

  void reduce_line(const tile& line, std::span<char> cells, std::size_t column,
                   bounds& largest) const {
    char* const sum = &cells[column * width];
    if (!is_checked) return kernels_.reduce(line, sum);
    const auto [wrapped, bits] = kernels::summarize_integers(line);
    width == 8 ? kernels::store(wrapped, sum)
               : kernels::store(static_cast<std::uint32_t>(wrapped), sum);
    raise_bound(largest, of_magnitude, bits + std::bit_width(line.count - 1));
  }

  void scan_line(const tile& line, std::span<char> cells, std::size_t column) const {
    kernels_.scan(line, &cells[column * width], nullptr);
  }

  bool is_proven(const bounds& largest, unsigned terms) const {
    if (!is_checked) return largest[of_magnitude] == 0;
    return largest[of_magnitude] + static_cast<std::size_t>(std::bit_width(terms)) <=
           value_bits(output_);
  }

  spot scan(const panel& part, std::span<char> cells, bool proven) const {
    if (!is_checked || proven) {
      kernels::plain_column_kernel(op_, part_type(stored_))(part.as_reals(), cells.data());
      return {};
    }
    const auto bits = static_cast<int>(value_bits(output_));
    const bool is_signed = is_signed_integer(output_);
    spot first = kernels::scan_checked_columns(part, cells.data(), is_signed ? ~0ULL << bits : 0,
                                               bits + is_signed);
    if (first && part.exclusive) ++first.row;
    return first;
  }

  spot write(const panel& row, std::span<char> cells) const {
    std::memcpy(row.out, &cells[row.first_column * width], row.width * width);
    return {};
  }

  block_accumulator<Arithmetic> single;

 private:
  operation op_;
  dtype output_, stored_;
  kernels::plain_kernels kernels_;
};

/// One addition rounds correctly. So a `prefix_each` on two ranks needs no more, if there is no
/// `init` and the values are finite and have the type of the results.
struct two_term_columns : element_columns<plain> {
  static constexpr bool may_lose = true;

  explicit two_term_columns(const block_view& block)
      : element_columns(plain(operation::fast_plus, block.out.type), operation::fast_plus,
                        block.out.type) {}

  static void bound(const carry& /*init*/, bounds& largest) {
    raise_bound(largest, of_magnitude, unbounded);
  }

  static void bound(const tile& values, bounds& largest) {
    if (!std::isfinite(fold<float, double>(values, operation::fast_plus)))
      raise_bound(largest, of_magnitude, unbounded);
  }

  /// Its bits are the least integer. Without one, adding the identity would change nothing.
  static bool has_negative_zero(const tile& values) {
    const bool are_floats = part_type(values.in_type) == dtype::float32;
    return fold<std::int32_t, std::int64_t>(values, operation::minimum) ==
           (are_floats ? INT32_MIN : INT64_MIN);
  }

  static void reduce(const panel& /*part*/, std::span<char> /*cells*/, bounds& largest,
                     std::size_t /*rows*/) {
    raise_bound(largest, of_magnitude, unbounded);
  }

 private:
  // Reads floats, or the parts of complex floats, as Narrow, and doubles as Wide.
  template <class Narrow, class Wide>
  static Wide fold(const tile& values, operation op) {
    const auto as = [&]<class T>(T sum) -> Wide {
      const std::size_t count = values.count * size_of(values.in_type) / sizeof(T);
      kernels::vector_kernels(op, dtype_of<T>)
          .reduce({values.in, nullptr, count, dtype_of<T>, dtype_of<T>}, &sum);
      return sum;
    };
    return part_type(values.in_type) == dtype::float32 ? as(Narrow{}) : as(Wide{});
  }
};

/// Such a kind needs no memory in a sweep, and its cells may lie in the caller's arrays.
template <class Kind>
concept holds_elements = std::derived_from<Kind, byte_columns>;

}  // namespace distscan::detail
