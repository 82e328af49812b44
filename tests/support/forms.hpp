// Runs whichever public scan a `scan_form` describes.
#pragma once

#include "distscan/segmented.hpp"
#include "support/data.hpp"
#include "support/oracle.hpp"
#include "support/ranks.hpp"

namespace support {

inline scan_form random_form(std::size_t count, std::mt19937_64& random) {
  scan_form form{random() % 2 == 0, random() % 3 == 0};
  const std::array<std::size_t, 4> lengths{1, 3, 50, 3000};
  if (random() % 3 == 0) form.heads = make_heads(count, lengths[random() % 4], random);
  return form;
}

inline std::string describe(const scan_form& form) {
  return std::string(form.exclusive ? "exclusive" : "inclusive") +
         (form.reverse ? " reverse" : "") + (form.heads.empty() ? "" : " segmented");
}

template <class In, class Out, class... Rest>
auto run(const scan_form& form, const cut& own, int radix, In&& in, Out&& out,
         const Rest&... rest) {
  const distscan::context where(MPI_COMM_WORLD, {.reverse = form.reverse, .radix = radix});
  if (form.heads.empty()) {
    return form.exclusive ? distscan::exclusive_scan(where, in, out, rest...)
                          : distscan::inclusive_scan(where, in, out, rest...);
  }
  const auto heads = own.of(form.heads);
  return form.exclusive ? distscan::segmented_exclusive_scan(where, in, heads, out, rest...)
                        : distscan::segmented_inclusive_scan(where, in, heads, out, rest...);
}

/// Scans `whole` on a random cut and tree, in place half of the time, and compares the bits.
template <class In, class Out, class... Rest>
void expect_scan(const std::vector<In>& whole, const scan_form& form, const answer<Out>& expected,
                 std::mt19937_64& random, const Rest&... rest) {
  SCOPED_TRACE(describe(form));
  const cut own = random_cut(whole.size(), random);
  const int radix = std::array{0, 0, 3, 8}[random() % 4];
  const bool in_place = random() % 2 == 0;
  const std::vector<In> in = own.of(whole);
  std::vector<Out> out(own.count(), expected.total);
  const std::vector<In>* source = &in;
  if constexpr (std::is_same_v<In, Out>) {
    if (in_place) source = &(out = in);
  }
  const Out total = run(form, own, radix, *source, out, rest...);
  EXPECT_TRUE(identical(out, own.of(expected.out)));
  EXPECT_TRUE(identical(std::array{total}, std::vector{expected.total}));
}

}  // namespace support
