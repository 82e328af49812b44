// Races against the loops that a user would write for segments, reverse scans and streams.
#pragma once

#include "by_hand.hpp"

namespace bench {

// The peer's errors go with the largest result, since its sums may pass through zero.
template <class T>
bool nearly_equal(const std::vector<T>& ours, const std::vector<T>& theirs) {
  double largest = 0;
  for (const T value : theirs)
    largest = std::isfinite(value) ? std::max<double>(largest, std::abs(value)) : largest;
  const double tolerance = std::is_integral_v<T> ? 0 : (sizeof(T) == 4 ? 1e-2 : 1e-9) * largest;
  return std::ranges::equal(ours, theirs, [&](T x, T y) {
    return std::isfinite(x) && std::isfinite(y) ? std::abs(x - y) <= tolerance
                                                : std::isnan(x) == std::isnan(y);
  });
}

// Races two functions of (in, out) that should give the same output.
template <class T, class Ours, class Peer>
void race_pair(const std::string& name, std::size_t count, std::string_view kind, Ours ours,
               Peer peer) {
  const std::vector<T> in = make_input<T>(count, kind);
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
void race_segmented(const std::string& type, std::size_t count, std::size_t length,
                    std::string_view kind = "uniform") {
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
      name, count, kind,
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
void race_reverse(const std::string& name, std::size_t count, std::string_view kind = "uniform") {
  if (!is_wanted(name, count)) return;
  MPI_Comm mirrored = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank(), &mirrored);
  race_pair<T>(
      name, count, kind,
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
void race_stream(const std::string& name, std::size_t count, std::string_view kind = "uniform") {
  if (!is_wanted(name, count)) return;
  const auto in_rounds = [count](std::span<const T> in, std::span<T> out, auto round) {
    for (std::size_t first = 0; first < count; first += 32 * kibi) {
      const std::size_t length = std::min(32 * kibi, count - first);
      round(in.subspan(first, length), out.subspan(first, length));
    }
  };
  race_pair<T>(
      name, count, kind,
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

}  // namespace bench
