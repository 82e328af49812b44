// The column kernels on every target. The library's tests reach only the best one.
#include "kernels/exact_columns.hpp"
#include "kernels/plain_columns.hpp"
#include "kernels/shuffle.hpp"
#include "support/data.hpp"
#include "support/oracle.hpp"
#include "support/targets.hpp"

namespace {

using namespace distscan;
using namespace support;
using kernels::bundle;

/// Rows with a gap after each, which no kernel may write to.
template <class In, class Out>
struct table {
  table(std::size_t height, std::size_t columns, std::mt19937_64& random)
      : rows(height),
        width(columns),
        pitch(columns + random() % 3),
        first_column(random() % 11),
        exclusive(random() % 2 == 0),
        in(rows * pitch, 1),
        out(rows * pitch, 7),
        right(out) {}

  void set(std::size_t column, const std::vector<In>& inputs, const std::vector<Out>& results) {
    for (std::size_t row = 0; row < rows; ++row) {
      in[row * pitch + column] = inputs[row];
      right[row * pitch + column] = results[row];
    }
  }

  kernels::panel panel(bool stores) {
    return {reinterpret_cast<const std::byte*>(in.data()),
            stores ? reinterpret_cast<std::byte*>(out.data()) : nullptr,
            static_cast<std::ptrdiff_t>(pitch * sizeof(In)),
            static_cast<std::ptrdiff_t>(stores ? pitch * sizeof(Out) : 0),
            rows,
            width,
            first_column,
            dtype_of<In>,
            dtype_of<Out>,
            exclusive,
            true};
  }

  std::size_t rows, width, pitch, first_column;
  bool exclusive;
  std::vector<In> in;
  std::vector<Out> out, right;
};

struct depths_seen {
  bool one_level = false, two_levels = false, deep = false, singles = false;
};

template <class In, class Out>
void expect_rounded(std::string_view kind, std::mt19937_64& random, depths_seen& seen) {
  SCOPED_TRACE(kind);
  table<In, Out> cells(1 + random() % 70, 1 + random() % 45, random);
  std::vector<Out> doubled;
  for (std::size_t column = 0; column < cells.width; ++column) {
    auto line = make_data<In>(random() % 4 == 0 ? "normal" : kind, cells.rows, random);
    cells.set(column, line, rounded_scan<Out>(line, {cells.exclusive}).out);
    for (std::size_t row = 0; row < cells.rows; ++row) line.push_back(line[row]);
    doubled.push_back(rounded_scan<Out>(line).total);
  }
  on_every_target([&] {
    std::vector<bundle> scanned(7), summed(7);
    std::ranges::fill(cells.out, 7);
    kernels::scan_exact_columns(cells.panel(true), scanned.data());
    EXPECT_TRUE(identical(cells.out, cells.right));
    for (const bundle& sums : scanned) {
      seen.one_level |= sums.is_shallow() && !sums.has_low() && sums.high[0] != 0;
      seen.two_levels |= sums.is_shallow() && sums.has_low();
      seen.deep |= !sums.deep.empty();
      seen.singles |= !sums.singles.empty();
    }

    kernels::scan_exact_columns(cells.panel(false), summed.data());
    kernels::add_bundles(scanned, summed);
    kernels::panel row = cells.panel(true);
    row.rows = 1;
    kernels::round_columns(row, summed.data());
    EXPECT_TRUE(identical(std::span(cells.out).first(cells.width), doubled));
  });
}

TEST(Columns, AreCorrectlyRoundedAtEveryDepth) {
  std::mt19937_64 random(1);
  depths_seen seen;
  const auto expect_each = [&](const auto& kinds) {
    for (const std::string_view kind : kinds) {
      expect_rounded<double, double>(kind, random, seen);
      expect_rounded<double, float>(kind, random, seen);
      expect_rounded<float, float>(kind, random, seen);
      expect_rounded<float, double>(kind, random, seen);
    }
  };
  expect_each(ordinary_kinds);
  expect_each(simulation_kinds);
  expect_each(hostile_kinds);
  EXPECT_TRUE(seen.one_level && seen.two_levels && seen.deep && seen.singles);
}

TEST(Columns, OneThatIsWideOrNaNLeavesOtherBundlesShallow) {
  std::mt19937_64 random(1);
  table<double, double> cells(64, 32, random);
  cells.first_column = 0;
  cells.set(3, make_data<double>("long tails", 64, random), cells.out);
  cells.set(9, std::vector<double>(64, NAN), cells.out);
  cells.set(17, std::vector<double>(64, -INFINITY), cells.out);
  std::vector<bundle> sums(4);
  kernels::scan_exact_columns(cells.panel(true), sums.data());
  EXPECT_FALSE(sums[0].is_shallow());
  EXPECT_TRUE(sums[1].is_shallow() && sums[2].is_shallow());
}

template <class In, class Out>
void expect_plain(operation op, auto by_hand) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 20; ++trial) {
    table<In, Out> cells(1 + random() % 40, 1 + random() % 80, random);
    for (std::size_t column = 0; column < cells.width; ++column) {
      std::vector<In> line(cells.rows);
      for (In& value : line)
        value =
            static_cast<In>(static_cast<int>(random() % 2000) - (std::is_signed_v<In> ? 1000 : 0));
      cells.set(column, line, sequential_scan(line, {cells.exclusive}, Out{5}, by_hand).out);
    }
    on_every_target([&] {
      std::vector<Out> carries(100, 5), summed = carries;
      kernels::plain_column_kernel(op, dtype_of<Out>)(cells.panel(true), carries.data());
      EXPECT_TRUE(identical(cells.out, cells.right));
      kernels::plain_column_kernel(op, dtype_of<Out>)(cells.panel(false), summed.data());
      EXPECT_TRUE(identical(summed, carries));
      if (op != operation::plus) return;

      summed.assign(100, 5);
      const int bits = kernels::sum_integer_columns(cells.panel(false), summed.data());
      EXPECT_TRUE(identical(summed, carries));
      EXPECT_TRUE(bits <= 11 && std::ranges::all_of(cells.in, [&](std::int64_t x) {
                    return std::abs(x) <= 1 << bits;
                  }));
      // Every sum fits, but for those of one column that starts at the limit.
      summed.assign(100, 5);
      summed[cells.first_column + cells.width - 1] = std::numeric_limits<Out>::max();
      const In first = std::exchange(cells.in[cells.width - 1], 1);
      EXPECT_EQ(kernels::scan_checked_columns(cells.panel(true), summed.data(),
                                              std::numeric_limits<Out>::min(), 8 * sizeof(Out)),
                (kernels::spot{0, cells.width - 1}));
      cells.in[cells.width - 1] = first;
    });
  }
}

TEST(Columns, PlainOperators) {
  using std::int32_t, std::int64_t, std::uint32_t, std::uint64_t;
  expect_plain<int32_t, int32_t>(operation::plus, std::plus<>());
  expect_plain<int32_t, int64_t>(operation::plus, std::plus<>());
  expect_plain<uint32_t, uint32_t>(operation::plus, std::plus<>());
  expect_plain<uint64_t, uint64_t>(operation::plus, std::plus<>());
  expect_plain<float, double>(operation::fast_plus, std::plus<>());
  expect_plain<double, double>(operation::minimum, std::ranges::min);
  expect_plain<float, float>(operation::maximum, std::ranges::max);
  expect_plain<uint64_t, uint64_t>(operation::bit_xor, std::bit_xor<>());
}

template <class T>
void expect_transposed(std::size_t rows, std::size_t columns) {
  std::vector<T> from(rows * columns), right(from.size());
  for (std::size_t i = 0; i < from.size(); ++i)
    right[(rows - 1 - i % rows) * columns + i / rows] = from[i] = static_cast<T>(i);
  on_every_target([&] {
    std::vector<T> to(from.size());
    const std::ptrdiff_t size = sizeof(T);
    kernels::copy_lattice({reinterpret_cast<std::byte*>(&from[rows - 1]), -size,
                           static_cast<std::ptrdiff_t>(rows) * size},
                          {reinterpret_cast<std::byte*>(to.data()),
                           static_cast<std::ptrdiff_t>(columns) * size, size},
                          rows, columns, size);
    EXPECT_EQ(to, right);
  });
}

TEST(Columns, LinesAreTransposed) {
  for (const auto& [rows, columns] : {std::pair{1, 9}, {8, 8}, {13, 21}, {40, 3}}) {
    expect_transposed<std::int16_t>(rows, columns);
    expect_transposed<std::int32_t>(rows, columns);
    expect_transposed<std::int64_t>(rows, columns);
  }
}

}  // namespace
