// The ways to hold the carries of columns.
//
// Besides what comm/columns.hpp asks, a kind has:
//
//   single                       the accumulator of one column
//   cells_for(columns), blank()  how many cells hold so many columns, and a cell of the identity
//   piece_length(ranks)          how many columns go into one sweep
//   get(cells, column), set(cells, column, carry), fill(cells, carry)
//   bound(carry, bounds&)        raises the bounds to cover a column's total
//   reduce(panel, cells, bounds&, rows of the block)
//   is_proven(bounds, terms)     whether nothing can fail once so many totals have been swept
//   scan(panel, cells, proven), write(panel, cells)
//
// The last two return the first result that does not fit. A kind may also take a short line as one
// tile, with `reduce_line` and, where it is proven, `scan_line`.
#pragma once

#include "distscan/detail/comm/column_sweep.hpp"
#include "kernels/exact_columns.hpp"
#include "kernels/plain_columns.hpp"
#include "kernels/split.hpp"
#include "scan/block_accumulator.hpp"
#include "scan/panel_cutter.hpp"

namespace distscan::detail {

/// What the `bounds` are of. The last two say that some rank visits its lines in that order.
enum bound_index : std::uint8_t { of_magnitude, of_fineness, of_c_order, of_fortran_order };

/// A magnitude that proves nothing.
inline constexpr int unbounded = 10000;

inline void raise_bound(bounds& largest, bound_index which, std::size_t value) {
  largest[which] = std::max(largest[which], static_cast<std::uint16_t>(value));
}

/// Each column is one element. Checked sums wrap on their way, which leaves an offset right unless
/// an earlier result has overflowed, and step 3 finds that one.
template <class Arithmetic>
class element_columns : public byte_columns {
  static constexpr bool is_checked = std::is_same_v<Arithmetic, checked>;

 public:
  using carry = typename Arithmetic::carry;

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

/// Correctly rounded sums, in bundles of eight real columns.
template <class Arithmetic>
class exact_columns {
  using bundle = kernels::bundle;
  static constexpr std::size_t parts =
      std::is_same_v<typename Arithmetic::carry, kernels::exact_sum> ? 1 : 2;
  static constexpr int bias = 1100;  // makes exponents positive

 public:
  using carry = typename Arithmetic::carry;
  using cell = bundle;
  using buffer = cell_pool<bundle>::cells;
  static constexpr std::size_t width = 1;

  /// Only a short `prefix_each` is worth measuring, to spare it the closing sweep.
  exact_columns(const Arithmetic& arithmetic, const block_view& block)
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
    const auto doublings = static_cast<int>(std::bit_width(terms));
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

/// The arithmetic's own carry in each column, and one element at a time: for products, long
/// doubles, and integer totals that may not fit.
template <class Arithmetic>
struct single_columns : carry_columns<Arithmetic> {
  using carry = typename Arithmetic::carry;
  using cell = typename carry_columns<Arithmetic>::cell;

  single_columns(const Arithmetic& arithmetic, const block_view& block)
      : carry_columns<Arithmetic>(arithmetic), single(arithmetic, block.op, block.out.type) {}

  static std::size_t cells_for(std::size_t columns) { return columns; }
  cell blank() const { return {single.identity()}; }
  static std::size_t piece_length(int /*ranks*/) { return 32768; }

  static carry get(std::span<const cell> cells, std::size_t column) { return cells[column].carry; }
  static void set(std::span<cell> cells, std::size_t column, const carry& sum) {
    cells[column].carry = sum;
  }
  static void fill(std::span<cell> cells, const carry& sum) { std::ranges::fill(cells, cell{sum}); }
  static void bound(const carry& /*sum*/, bounds& /*largest*/) {}
  static bool is_proven(const bounds& /*largest*/, unsigned /*terms*/) { return false; }

  void reduce(const panel& part, std::span<cell> cells, bounds& /*largest*/,
              std::size_t /*rows*/) const {
    for_each(part, cells, [](const Arithmetic& own, const tile& row, std::size_t i, carry& sum) {
      own.push(sum, own.read(row, i));
      return true;
    });
  }

  spot scan(const panel& part, std::span<cell> cells, bool /*proven*/) const {
    return for_each(part, cells,
                    [](const Arithmetic& own, const tile& row, std::size_t i, carry& sum) {
                      return scan_element(own, row, i, sum);
                    });
  }

  spot write(const panel& row, std::span<cell> cells) const {
    return for_each(row, cells,
                    [](const Arithmetic& own, const tile& out, std::size_t i, carry& sum) {
                      return own.put(sum, out.out, i);
                    });
  }

  block_accumulator<Arithmetic> single;

 private:
  template <class Step>
  spot for_each(const panel part, std::span<cell> cells, Step step) const {
    const Arithmetic arithmetic = this->inner;  // a local, which the stores cannot alias
    spot first;
    for (std::size_t row = 0; row < part.rows; ++row) {
      const tile run{.in = part.in_row(row),
                     .out = part.out_row(row),
                     .in_type = part.in_type,
                     .exclusive = part.exclusive};
      for (std::size_t i = 0; i < part.width; ++i) {
        if (!step(arithmetic, run, i, cells[part.first_column + i].carry) && !first)
          first = {row, i};
      }
    }
    return first;
  }
};

/// Calls `work` with the quickest kind for a block's operator and type.
template <class Work>
void with_columns(const block_view& block, Work work) {
  with_arithmetic<kernels::exact_sum>(block.op, block.out.type, [&]<class A>(const A& arithmetic) {
    if constexpr (std::is_same_v<A, float_product>) {
      work(single_columns(arithmetic, block));
    } else if constexpr (std::is_same_v<A, plain> || std::is_same_v<A, checked>) {
      const bool has_vectors =
          block.op != operation::multiplies && part_type(block.out.type) < dtype::long_double;
      has_vectors ? work(element_columns(arithmetic, block.op, block.out.type))
                  : work(single_columns(arithmetic, block));
    } else {
      work(exact_columns(arithmetic, block));
    }
  });
}

}  // namespace distscan::detail
