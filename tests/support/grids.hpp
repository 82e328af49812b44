// Blocks with random extents and strides, and the right answers along their axis.
#pragma once

#include <numeric>

#include "distscan/along.hpp"
#include "support/forms.hpp"

namespace support {

using sizes = std::vector<std::size_t>;

/// A grid that is cut along its axis, with this rank's block laid out in a way of its own.
struct cut_grid {
  /// `shared` gives the same numbers on all ranks.
  cut_grid(sizes extents, std::size_t axis, std::mt19937_64& shared)
      : length(extents[axis]), rows(random_cut(length, shared)) {
    for (std::size_t i = 0; i < extents.size(); ++i) line_count *= i == axis ? 1 : extents[i];
    extents[axis] = rows.count();
    block = {extents, axis};
    // In one grid of four, the ranks' layouts differ.
    const std::uint64_t seed = shared();
    std::mt19937_64 random(seed + (seed % 4 == 0 ? rank() : 0));
    in_size = out_size = lay_out(block.strides, block.first, random);
    if (random() % 3 == 0) out_size = lay_out(block.out_strides, block.out_first, random);
  }

  /// Calls `visit(line, row of the whole grid, index in the input, index in the output)`.
  void for_each(auto visit) const {
    const bool is_apart = !block.out_strides.empty();
    for (std::size_t line = 0; line < line_count; ++line) {
      for (std::size_t row = 0; row < rows.count(); ++row) {
        std::size_t in = block.first, out = block.out_first, rest = line;
        for (std::size_t i = block.extents.size(); i-- > 0;) {
          const std::size_t index = i == block.axis ? row : rest % block.extents[i];
          if (i != block.axis) rest /= block.extents[i];
          in += index * block.strides[i];
          if (is_apart) out += index * block.out_strides[i];
        }
        visit(line, rows.first + row, in, is_apart ? out : in);
      }
    }
  }

  std::size_t length, line_count = 1, in_size = 0, out_size = 0;
  cut rows;
  distscan::grid block;

 private:
  // C order, Fortran order or any other, with or without halos.
  std::size_t lay_out(sizes& strides, std::size_t& first, std::mt19937_64& random) const {
    sizes order(block.extents.size());
    std::iota(order.rbegin(), order.rend(), 0);
    const auto choice = random() % 6;
    if (choice >= 3) std::ranges::reverse(order);
    if (choice == 5) std::ranges::shuffle(order, random);
    const std::size_t halo = random() % 3 == 0 ? 1 + random() % 2 : 0;
    std::size_t size = random() % 8 == 0 ? 2 : 1;
    strides.resize(order.size());
    for (const std::size_t i : order) {
      strides[i] = size;
      first += halo * size;
      size *= block.extents[i] + 2 * halo;
    }
    return size;
  }
};

inline cut_grid random_grid(std::mt19937_64& random) {
  const std::array<std::pair<sizes, std::size_t>, 18> shapes{{{{40, 37}, 0},
                                                              {{21, 70}, 1},
                                                              {{9, 11, 18}, 1},
                                                              {{5, 6, 33}, 2},
                                                              {{13, 4, 19}, 0},
                                                              {{300, 3}, 0},
                                                              {{2, 4200, 3}, 1},
                                                              {{700}, 0},
                                                              {{2, 2500}, 1},
                                                              {{5, 900}, 1},
                                                              {{50, 7, 2}, 1},
                                                              {{700, 3, 3}, 1},
                                                              {{6, 5, 4, 3}, 2},
                                                              {{2, 1, 3, 9, 4}, 3},
                                                              {{2, 900}, 0},
                                                              {{90, 1}, 1},
                                                              {{0, 5}, 0},
                                                              {{4, 0, 3}, 2}}};
  const auto& [extents, axis] = shapes[random() % shapes.size()];
  return {extents, axis, random};
}

/// `draw(length)` makes a line, and `solve(line, form)` its answer. Halos must stay as they are.
template <class Draw, class Solve, class Op, class Init>
void expect_along(const cut_grid& grid, std::mt19937_64& random, Draw draw, Solve solve, Op op,
                  const Init& init) {
  using In = decltype(draw(0))::value_type;
  const scan_form form{random() % 2 == 0, random() % 3 == 0};
  const distscan::context where(MPI_COMM_WORLD,
                                {.reverse = form.reverse, .radix = random() % 4 == 0 ? 3 : 0});
  const bool in_place = random() % 2 == 0 && grid.block.out_strides.empty();
  SCOPED_TRACE(describe(form) + " of " + testing::PrintToString(grid.block.extents) + ", strides " +
               testing::PrintToString(grid.block.strides));

  const In halo = draw(1)[0];
  const auto unset = solve(std::vector{halo}, scan_form{}).total;
  using Out = std::remove_const_t<decltype(unset)>;
  std::vector<std::vector<In>> lines;
  std::vector<answer<Out>> answers;
  std::vector<Out> right_totals;
  while (lines.size() < grid.line_count)
    right_totals.push_back(
        answers.emplace_back(solve(lines.emplace_back(draw(grid.length)), form)).total);

  std::vector<In> in(grid.in_size, halo);
  grid.for_each([&](auto line, auto row, auto at, auto /*out*/) { in[at] = lines[line][row]; });
  std::vector<Out> out(grid.out_size, unset), totals(grid.line_count, unset);
  const std::vector<In>* source = &in;
  if constexpr (std::is_same_v<In, Out>) {
    if (in_place) source = &(out = in);
  }
  std::vector<Out> right = out;
  grid.for_each(
      [&](auto line, auto row, auto /*in*/, auto at) { right[at] = answers[line].out[row]; });

  distscan::reduce_along(where, grid.block, in, totals, op, init);
  EXPECT_TRUE(identical(totals, right_totals));
  totals.assign(totals.size(), unset);
  form.exclusive
      ? distscan::exclusive_scan_along(where, grid.block, *source, out, op, init, totals)
      : distscan::inclusive_scan_along(where, grid.block, *source, out, op, init, totals);
  EXPECT_TRUE(identical(out, right));
  EXPECT_TRUE(identical(totals, right_totals));
}

}  // namespace support
