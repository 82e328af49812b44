// Every other form of array scan, in C++.
#include "by_hand.hpp"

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

template <class T>
bool nearly_equal(const std::vector<T>& a, const std::vector<T>& b) {
  const double tolerance = std::is_integral_v<T> ? 0 : sizeof(T) == 4 ? 1e-2 : 1e-9;
  return std::equal(a.begin(), a.end(), b.begin(),
                    [&](T x, T y) { return std::abs(x - y) <= tolerance * std::abs(x); });
}

// Races two functions of (in, out) that should give the same output.
template <class T, class Ours, class Peer>
void race_pair(const std::string& name, std::size_t count, Ours ours, Peer peer) {
  const std::vector<T> in = make_input<T>(count, "uniform");
  std::vector<T> out(count);
  run({name,
       count,
       [&] { ours(in, out); },
       {{"a loop", [&] { peer(in, out); }}},
       [&] {
         std::vector<T> expected(count);
         peer(in, expected);
         return nearly_equal(out, expected);
       }});
}

// The peer scans its block, and then mends the part before its first head.
template <class T>
void race_segmented(const std::string& type, std::size_t count, std::size_t length) {
  const std::string name = type + " segments of " + std::to_string(length);
  if (!is_wanted(name, count)) return;
  std::vector<std::uint8_t> heads(count);
  for (std::size_t i = 0; i < count; ++i) heads[i] = (rank() * count + i) % length == 0;
  const auto join = [](void* earlier, void* later, int* /*count*/, MPI_Datatype* /*type*/) {
    auto* run = static_cast<T*>(later);  // a sum, and whether it began at a head
    if (run[1] == 0) run[0] += static_cast<T*>(earlier)[0], run[1] = static_cast<T*>(earlier)[1];
  };
  MPI_Op op = MPI_OP_NULL;
  MPI_Datatype pair = MPI_DATATYPE_NULL;
  MPI_Op_create(join, 0, &op);
  MPI_Type_contiguous(2, mpi_type<T>(), &pair);
  MPI_Type_commit(&pair);
  race_pair<T>(
      name, count,
      [&](const auto& in, auto& out) {
        distscan::segmented_inclusive_scan(MPI_COMM_WORLD, in, heads, out);
      },
      [&](std::span<const T> in, std::span<T> out) {
        const std::uint8_t* flags = heads.data();
        T sum = 0;
        for (std::size_t i = 0; i < in.size(); ++i)
          out[i] = sum = (flags[i] != 0 ? 0 : sum) + in[i];
        const auto* head = static_cast<const std::uint8_t*>(std::memchr(flags, 1, in.size()));
        const std::array<T, 2> own{sum, T(head != nullptr)};
        std::array<T, 2> before{};
        MPI_Exscan(&own, &before, 1, pair, op, MPI_COMM_WORLD);
        const T offset = rank() == 0 ? 0 : before[0];
        for (T& value : out.first(head != nullptr ? head - flags : in.size())) value += offset;
      });
  MPI_Type_free(&pair);
  MPI_Op_free(&op);
}

template <class T>
void race_reverse(const std::string& name, std::size_t count) {
  if (!is_wanted(name, count)) return;
  MPI_Comm mirrored = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank(), &mirrored);
  race_pair<T>(
      name, count,
      [](const auto& in, auto& out) {
        distscan::inclusive_scan({MPI_COMM_WORLD, {.reverse = true}}, in, out);
      },
      [&](const auto& in, auto& out) {
        const T own = std::reduce(in.begin(), in.end());
        T offset = 0;
        MPI_Exscan(&own, &offset, 1, mpi_type<T>(), MPI_SUM, mirrored);
        std::inclusive_scan(in.rbegin(), in.rend(), out.rbegin(), std::plus<>(),
                            rank() == size() - 1 ? 0 : offset);
      });
  MPI_Comm_free(&mirrored);
}

// Rounds of 32 Ki elements.
template <class T>
void race_stream(const std::string& name, std::size_t count) {
  if (!is_wanted(name, count)) return;
  const auto in_rounds = [count](std::span<const T> in, std::span<T> out, auto round) {
    for (std::size_t first = 0; first < count; first += 32 * kibi) {
      const std::size_t length = std::min(32 * kibi, count - first);
      round(in.subspan(first, length), out.subspan(first, length));
    }
  };
  race_pair<T>(
      name, count,
      [&](const auto& all_in, auto& all_out) {
        distscan::stream<T> running(MPI_COMM_WORLD);
        in_rounds(all_in, all_out, [&](auto in, auto out) { running.inclusive_scan(in, out); });
      },
      [&](const auto& all_in, auto& all_out) {
        T carry = 0;
        in_rounds(all_in, all_out, [&](auto in, auto out) {
          T sum = std::reduce(in.begin(), in.end());
          const T start = carry + exscan(sum, T{});
          MPI_Allreduce(MPI_IN_PLACE, &sum, 1, mpi_type<T>(), MPI_SUM, MPI_COMM_WORLD);
          std::inclusive_scan(in.begin(), in.end(), out.begin(), std::plus<>(), start);
          carry += sum;
        });
      });
}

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
       [&] {
         distscan::inclusive_scan(MPI_COMM_WORLD, in, out, then, affine{1, 0});
       },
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
