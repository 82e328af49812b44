// The scans that a user would write, and a race against them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <span>

#include "distscan/distscan.hpp"
#include "race.hpp"
#include "support/data.hpp"

namespace bench {

inline constexpr std::array<std::size_t, 5> usual_counts{1, 1001, 32 * kibi, 1000003, 64 * mebi};

template <class T>
MPI_Datatype mpi_type() {
  constexpr auto type = static_cast<std::size_t>(distscan::dtype_of<T>);
  const std::array<MPI_Datatype, 14> types{
      MPI_C_BOOL,  MPI_INT8_T,      MPI_INT16_T,         MPI_INT32_T,         MPI_INT64_T,
      MPI_UINT8_T, MPI_UINT16_T,    MPI_UINT32_T,        MPI_UINT64_T,        MPI_FLOAT,
      MPI_DOUBLE,  MPI_LONG_DOUBLE, MPI_C_FLOAT_COMPLEX, MPI_C_DOUBLE_COMPLEX};
  return types[type];
}

template <class T>
T exscan(T own, T identity, MPI_Op op = MPI_SUM, MPI_Comm comm = MPI_COMM_WORLD) {
  T offset = identity;
  MPI_Exscan(&own, &offset, 1, mpi_type<T>(), op, comm);
  return rank() == 0 ? identity : offset;
}

/// Integers are from 0 to 9, so that no sum overflows.
template <class T>
std::vector<T> make_input(std::size_t count, std::string_view kind = "normal") {
  std::mt19937_64 random(rank());
  if constexpr (distscan::real_number<T>) {
    return support::make_data<T>(kind, count, random);
  } else {
    std::vector<T> data(count);
    for (T& value : data) value = static_cast<T>(static_cast<int>(random() % 10));
    return data;
  }
}

template <class In, class Out, class Op = std::plus<Out>>
struct by_hand {
  std::span<const In> in;
  std::span<Out> out;
  bool exclusive = false;
  Out identity{};
  MPI_Op mpi_op = MPI_SUM;
  bool wants_total = false;
  Op op{};

  Out offset_after(Out own) const {
    const Out offset = exscan(own, identity, mpi_op);
    if (wants_total) MPI_Allreduce(MPI_IN_PLACE, &own, 1, mpi_type<Out>(), mpi_op, MPI_COMM_WORLD);
    return offset;
  }

  void scan_from(Out start) const {
    if (exclusive) {
      std::exclusive_scan(in.begin(), in.end(), out.begin(), start, op);
    } else {
      std::inclusive_scan(in.begin(), in.end(), out.begin(), op, start);
    }
  }

  void scan_then_add() const {
    const Out last = exclusive ? Out(in.back()) : identity;
    scan_from(identity);
    const Out offset = offset_after(op(out.back(), last));
    if (rank() == 0) return;
    for (Out& value : out) value = op(offset, value);
  }

  void reduce_then_scan() const {
    scan_from(offset_after(std::reduce(in.begin(), in.end(), identity, op)));
  }

  std::vector<contender> peers() const {
    return {{"scan then add", [*this] { scan_then_add(); }},
            {"reduce then scan", [*this] { reduce_then_scan(); }}};
  }

  /// One read of the block and one copy of it.
  void floor() const {
    const auto* words = reinterpret_cast<const unsigned char*>(in.data());
    unsigned char bits = 0;
    for (std::size_t i = 0; i < in.size_bytes(); ++i) bits |= words[i];
    std::memcpy(static_cast<void*>(out.data()), in.data(),
                std::min(in.size_bytes(), out.size_bytes()));
    *reinterpret_cast<volatile unsigned char*>(out.data()) = bits;
  }

  /// Whether `out` is the scan of `original`, to `tolerance` times the sum of the magnitudes.
  bool matches(std::span<const In> original, double tolerance = 0) const {
    if constexpr (distscan::real_number<Out> && std::is_same_v<Op, std::plus<Out>>) {
      const auto magnitudes = [](long double sum, In value) { return sum + std::abs(value); };
      long double sum = exscan(std::accumulate(original.begin(), original.end(), 0.0L), 0.0L);
      long double size =
          exscan(std::accumulate(original.begin(), original.end(), 0.0L, magnitudes), 0.0L);
      for (std::size_t i = 0; i < out.size(); ++i) {
        const long double before = std::exchange(sum, sum + original[i]);
        const long double expected = exclusive ? before : sum;
        size += std::abs(original[i]);
        const bool is_right = std::isnan(expected)
                                  ? std::isnan(out[i])
                                  : out[i] == static_cast<Out>(expected) ||
                                        std::abs(out[i] - expected) <= tolerance * size;
        if (!is_right) return false;
      }
      return true;
    } else {
      std::vector<Out> expected(out.size());
      by_hand{original, expected, exclusive, identity, mpi_op, false, op}.scan_then_add();
      return std::equal(out.begin(), out.end(), expected.begin());
    }
  }
};

struct shape {
  std::string_view data = "normal";
  bool exclusive = false;
  bool in_place = false;
  std::size_t skew = 0;     // elements by which the input, and twice as many the output, are moved
  bool uneven = false;      // the last rank has three times the others' share
  double tolerance = 0;     // 0 for the precision of the output type
  bool with_total = false;  // the peer gives every rank the total too, as distscan does
};

/// Races `ours(in, out)` against the two hand-written scans.
template <class In, class Out = In, class Op = std::plus<Out>, class Ours>
void race_scan(const std::string& name, std::size_t count, const shape& form, Ours ours,
               Out identity = {}, MPI_Op mpi_op = MPI_SUM) {
  if (!is_wanted(name, count)) return;
  const std::size_t own = !form.uneven ? count : 1 + count / 2 * (rank() == size() - 1 ? 3 : 1);
  const std::vector<In> source = make_input<In>(own + form.skew, form.data);
  std::vector<Out> memory(own + 2 * form.skew);
  const auto original = std::span(source).last(own);
  by_hand<In, Out, Op> hand{
      original, std::span(memory).last(own), form.exclusive, identity, mpi_op, form.with_total};
  race contest{name,
               count,
               [&] { ours(hand.in, hand.out); },
               {},
               [&] {
                 return hand.matches(original, form.tolerance > 0 ? form.tolerance
                                               : sizeof(Out) == 4 ? 1e-7
                                                                  : 1e-12);
               }};
  if constexpr (std::is_same_v<In, Out>) {
    if (form.in_place) {
      hand.in = hand.out;
      contest.restore = [&] { std::copy(original.begin(), original.end(), hand.out.begin()); };
    } else {
      contest.floor = [&] { hand.floor(); };
    }
  }
  contest.peers = hand.peers();
  run(contest);
}

/// Races `ours(values, offsets, totals)` against MPI's two collectives.
template <class T, class Ours>
void race_columns(const std::string& name, std::size_t count, Ours ours) {
  if (!is_wanted(name, count)) return;
  const std::vector<T> values = make_input<T>(count);
  std::vector<T> offsets(count);
  std::vector<T> totals(count);
  const auto collectives = [&] {
    MPI_Exscan(values.data(), offsets.data(), static_cast<int>(count), mpi_type<T>(), MPI_SUM,
               MPI_COMM_WORLD);
    MPI_Allreduce(values.data(), totals.data(), static_cast<int>(count), mpi_type<T>(), MPI_SUM,
                  MPI_COMM_WORLD);
  };
  const auto is_right = [&] {
    const std::vector<T> our_offsets = offsets;
    const std::vector<T> our_totals = totals;
    collectives();
    const auto near = [](T a, T b) { return std::abs(a - b) < 1e-9; };
    return std::ranges::equal(our_offsets, offsets, near) &&
           std::ranges::equal(our_totals, totals, near);
  };
  run({name,
       count,
       [&] { ours(values, offsets, totals); },
       {{"MPI_Exscan + MPI_Allreduce", collectives}},
       is_right});
}

/// `inclusive_scan` with these arguments after the ranges.
template <class... Rest>
auto inclusive(Rest... rest) {
  return [=](auto in, auto out) { distscan::inclusive_scan(MPI_COMM_WORLD, in, out, rest...); };
}

}  // namespace bench
