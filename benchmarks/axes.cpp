// Scans along an axis, reductions and scans by key, beside the loops that a user would write.
#include "forms.hpp"

namespace bench {
namespace {

struct box {
  std::size_t outer, length, inner;

  std::size_t volume() const { return outer * length * inner; }
  std::string text() const {
    return (outer > 1 ? std::to_string(outer) + "x" : "") + "(" + std::to_string(length) + ")" +
           (inner > 1 ? "x" + std::to_string(inner) : "");
  }
};

// `Inner` is the width if the compiler is to know it, and otherwise 0.
template <class T, std::size_t Inner>
struct along_by_hand {
  box shape;
  const T* __restrict in;
  T* __restrict out;
  std::vector<T> totals = std::vector<T>(shape.outer * shape.inner), offsets = totals;

  std::size_t inner() const { return Inner > 0 ? Inner : shape.inner; }

  // Calls `step(sum, index)` on each element, with its line's entry of `sums`.
  void sweep(std::vector<T>& sums, auto step) const {
    const std::size_t width = inner(), length = shape.length;
    for (std::size_t slab = 0; slab < shape.outer; ++slab) {
      std::array<T, Inner> few;
      T* __restrict own = Inner > 0 ? few.data() : &sums[slab * width];
      for (std::size_t i = 0; i != Inner; ++i) own[i] = sums[slab * width + i];
      for (std::size_t row = slab * length; row < (slab + 1) * length; ++row) {
#ifndef __clang__
#pragma GCC ivdep
#endif
        for (std::size_t column = 0; column < width; ++column)
          step(own[column], row * width + column);
      }
      for (std::size_t i = 0; i != Inner; ++i) sums[slab * width + i] = own[i];
    }
  }

  void scan(std::vector<T>& sums) const {
    sweep(sums, [from = in, to = out](T& sum, std::size_t i) { to[i] = sum += from[i]; });
  }

  void find_offsets() {
    MPI_Exscan(totals.data(), offsets.data(), static_cast<int>(totals.size()), mpi_type<T>(),
               MPI_SUM, MPI_COMM_WORLD);
  }

  void scan_then_add() {
    std::ranges::fill(totals, T{});
    scan(totals);
    find_offsets();
    if (rank() > 0) sweep(offsets, [to = out](const T& offset, std::size_t i) { to[i] += offset; });
  }

  void reduce_then_scan() {
    std::ranges::fill(totals, T{});
    sweep(totals, [from = in](T& sum, std::size_t i) { sum += from[i]; });
    find_offsets();
    if (rank() == 0) std::ranges::fill(offsets, T{});
    scan(offsets);
  }
};

// A kind of data varies along each line.
template <class T>
std::vector<T> make_field(const box& shape, std::string_view kind) {
  if (kind == "normal") return make_input<T>(shape.volume());
  std::vector<T> field(shape.volume());
  if constexpr (distscan::real_number<T>) {
    std::mt19937_64 random(1);
    for (std::size_t line = 0; line < shape.outer * shape.inner; ++line) {
      const bool is_plain =
          (kind == "a third masked" && line % 7 > 1) || (kind == "one wide column" && line != 5);
      std::vector<T> values = support::make_data<T>(is_plain                    ? "normal"
                                                    : kind == "one wide column" ? "all exponents"
                                                                                : kind,
                                                    shape.length * size(), random);
      if (kind == "a third masked" && !is_plain) std::ranges::fill(values, NAN);
      for (std::size_t row = 0; row < shape.length; ++row) {
        field[(line / shape.inner * shape.length + row) * shape.inner + line % shape.inner] =
            values[rank() * shape.length + row];
      }
    }
  }
  return field;
}

template <class T, std::size_t Inner = 0, class Op = distscan::plus>
void race_along(const std::string& type, const box& shape, std::string_view kind = "normal") {
  const std::string name =
      type + " along " + shape.text() + (kind == "normal" ? "" : " [" + std::string(kind) + "]");
  if (!is_wanted(name, shape.volume())) return;
  const std::vector<T> in = make_field<T>(shape, kind);
  std::vector<T> out(in.size());
  along_by_hand<T, Inner> hand{shape, in.data(), out.data()};
  const distscan::grid block{{shape.outer, shape.length, shape.inner}, 1};
  run({name,
       shape.volume(),
       [&] { distscan::inclusive_scan_along(MPI_COMM_WORLD, block, in, out, Op()); },
       {{"scan then add", [&] { hand.scan_then_add(); }},
        {"reduce then scan", [&] { hand.reduce_then_scan(); }}},
       [&] {
         const std::vector<T> ours(out.begin(), out.end());
         hand.scan_then_add();
         return nearly_equal(ours, out);
       }});
}

template <class T, class Op = distscan::plus>
void race_shapes(const std::string& type) {
  for (const box shape : {box{1, 64, 512},
                          {1, 64, 131072},
                          {1, 1024, 8192},
                          {128, 256, 256},
                          {24, 24, 24},
                          {1, 1, 1000003},
                          {1, 8, 1000003},
                          {1, 1001, 1001},
                          {1, 100003, 17},
                          {50021, 5, 7}})
    race_along<T, 0, Op>(type, shape);
  race_along<T, 3, Op>(type, {1, 3 * mebi, 3});
  race_along<T, 3, Op>(type, {1, 11003, 3});
  for (const std::size_t length : {1, 5, 24, 64, 256, 1001, 4096}) {
    for (const std::size_t volume : {32 * kibi, 8 * mebi})
      race_along<T, 1, Op>(type, {volume / length, length, 1});
  }
}

template <class T>
void race_fields(const std::string& type) {
  std::vector<std::string_view> kinds{"a third masked", "one wide column"};
  kinds.insert(kinds.end(), support::simulation_kinds.begin(), support::simulation_kinds.end());
  for (const std::string_view kind : kinds) {
    for (const box shape : {box{1, 64, 512}, {1, 1024, 8192}}) race_along<T>(type, shape, kind);
  }
}

template <class T>
void race_reduce(const std::string& type, std::size_t count, std::string_view kind) {
  const std::string name = type + " reduce [" + std::string(kind) + "]";
  if (!is_wanted(name, count)) return;
  const std::vector<T> in = make_input<T>(count, kind);
  std::vector<T> ours(1), theirs(1);
  const auto peer = [&] {
    theirs[0] = std::reduce(in.begin(), in.end());
    MPI_Allreduce(MPI_IN_PLACE, theirs.data(), 1, mpi_type<T>(), MPI_SUM, MPI_COMM_WORLD);
  };
  run({name,
       count,
       [&] { ours[0] = distscan::reduce(MPI_COMM_WORLD, in); },
       {{"std::reduce + MPI_Allreduce", peer}},
       [&] {
         auto sum = std::accumulate(in.begin(), in.end(), 0.0L);
         MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_LONG_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
         return nearly_equal(ours, {static_cast<T>(sum)});
       }});
}

// The peer has it easy: it knows that no run spans ranks.
template <class T>
void race_keys(const std::string& type, std::size_t count, std::size_t length) {
  const std::string name = type + " by key in runs of " + std::to_string(length);
  if (!is_wanted(name, count)) return;
  std::vector<std::int64_t> keys(count);
  for (std::size_t i = 0; i < count; ++i)
    keys[i] = static_cast<std::int64_t>(rank() * count + i / length);
  race_pair<T>(
      name, count, "uniform",
      [&](const auto& in, auto& out) {
        distscan::inclusive_scan_by_key(MPI_COMM_WORLD, keys, in, out);
      },
      [&](std::span<const T> in, std::span<T> out) {
        T sum = out[0] = in[0];
        for (std::size_t i = 1; i < in.size(); ++i)
          out[i] = sum = (keys[i] == keys[i - 1] ? sum : 0) + in[i];
        exscan(sum, T{});
      });
}

}  // namespace

void race_axes() {
  race_shapes<std::int64_t>("int64");
  race_shapes<std::int32_t>("int32");
  race_shapes<double, distscan::fast_plus>("double fast");
  race_shapes<double>("double exact");
  race_shapes<float>("float exact");
  race_fields<double>("double exact");
  race_fields<float>("float exact");
  for (const std::size_t count : usual_counts) {
    for (const std::string_view kind : {"uniform", "normal"}) {
      race_reduce<double>("double exact", count, kind);
      race_reduce<float>("float exact", count, kind);
    }
    race_reduce<std::int64_t>("int64", count, "uniform");
    for (const std::size_t length : {3, 1000}) {
      race_keys<std::int64_t>("int64", count, length);
      race_keys<double>("double exact", count, length);
    }
  }
}

}  // namespace bench
