// Every other form of array scan, in C++.
#include "forms.hpp"

namespace bench {
namespace {

using std::int32_t, std::int64_t;

template <class T>
struct larger {
  T operator()(T a, T b) const { return std::max(a, b); }
};

template <class T>
struct smaller {
  T operator()(T a, T b) const { return std::min(a, b); }
};

// The linear recurrence x -> scale x + shift.
void race_custom(std::size_t count) {
  if (!is_wanted("custom operator", count)) return;
  struct affine {
    double scale;
    double shift;
  };
  static constexpr auto then = [](const affine& a, const affine& b) {
    return affine{b.scale * a.scale, b.scale * a.shift + b.shift};
  };
  MPI_Op op = MPI_OP_NULL;
  MPI_Op_create(
      [](void* earlier, void* later, int*, MPI_Datatype*) {
        *static_cast<affine*>(later) =
            then(*static_cast<affine*>(earlier), *static_cast<affine*>(later));
      },
      0, &op);
  const std::vector<affine> in(count, {1, 2});
  std::vector<affine> out(count);
  const auto peer = [&] {
    std::inclusive_scan(in.begin(), in.end(), out.begin(), then);
    affine before{};
    MPI_Exscan(&out.back(), &before, 1, MPI_C_DOUBLE_COMPLEX, op, MPI_COMM_WORLD);
    if (rank() == 0) return;
    const affine offset = before;
    for (affine& value : out) value = then(offset, value);
  };
  run({"custom operator",
       count,
       [&] { distscan::inclusive_scan(MPI_COMM_WORLD, in, out, then, affine{1, 0}); },
       {{"scan then add", peer}},
       [&] { return out.back().shift == 2.0 * count * (rank() + 1); }});
  MPI_Op_free(&op);
}

}  // namespace

void race_forms() {
  const auto exclusive = [](auto in, auto out) {
    distscan::exclusive_scan(MPI_COMM_WORLD, in, out);
  };
  for (const std::size_t count : usual_counts) {
    race_scan<int64_t>("int64 exclusive", count, {.exclusive = true}, exclusive);
    race_scan<double>("double exact exclusive", count, {.exclusive = true}, exclusive);
    race_scan<int64_t>("int64 in place", count, {.in_place = true}, inclusive());
    race_scan<float>("float exact in place", count, {.data = "uniform", .in_place = true},
                     inclusive());
    race_scan<double>("double exact in place", count, {.in_place = true}, inclusive());
    race_scan<int32_t>("int32 unaligned", count, {.skew = 1}, inclusive());
    race_scan<double>("double exact unaligned", count, {.skew = 1}, inclusive());
    race_scan<int64_t>("int64 uneven blocks", count, {.uneven = true}, inclusive());
    race_scan<int32_t, int64_t>("int32 into int64", count, {}, inclusive());
    race_scan<std::uint8_t, int64_t>("uint8 into int64", count, {}, inclusive());
    race_scan<float, double>("float into double exact", count, {}, inclusive());
    race_scan<std::complex<double>>("complex exact", count, {}, inclusive());
    race_scan<int32_t, int32_t, smaller<int32_t>>(
        "int32 minimum", count, {}, inclusive(distscan::minimum{}), INT32_MAX, MPI_MIN);
    race_scan<std::int16_t, std::int16_t, larger<std::int16_t>>(
        "int16 maximum", count, {}, inclusive(distscan::maximum{}), INT16_MIN, MPI_MAX);
    race_scan<double, double, larger<double>>("double maximum", count, {},
                                              inclusive(distscan::maximum{}), -INFINITY, MPI_MAX);
    race_scan<double, double, smaller<double>>("double minimum that keeps falling", count,
                                               {"decay"}, inclusive(distscan::minimum{}), INFINITY,
                                               MPI_MIN);
    race_scan<double, double, std::multiplies<>>("double product", count, {"factors"},
                                                 inclusive(distscan::multiplies{}), 1, MPI_PROD);
    for (const std::size_t length : {3, 1000000}) {
      race_segmented<int32_t>("int32", count, length);
      race_segmented<int64_t>("int64", count, length);
      race_segmented<float>("float exact", count, length);
      race_segmented<double>("double exact", count, length);
    }
    race_reverse<int32_t>("int32 reverse", count);
    race_reverse<int64_t>("int64 reverse", count);
    race_reverse<double>("double exact reverse", count);
    race_stream<int64_t>("int64 stream", count);
    race_stream<double>("double exact stream", count);
    race_custom(count);
  }
}

}  // namespace bench
