#include "support/calls.hpp"

#include <cmath>

#include "distscan/distscan.h"
#include "support/ranks.hpp"

namespace support {
namespace {

using namespace distscan;

// Static, so that it takes neither memory nor stack during a call.
template <class T, std::size_t Length, int Which = 0>
std::array<T, Length>& filled(const T& value) {
  static std::array<T, Length> array;
  array.fill(value);
  return array;
}

struct greater_of {
  template <class T>
  T operator()(const T& a, const T& b) const noexcept {
    return std::max(a, b);
  }
};

template <class T, class Op = plus, int Radix = 0, bool Reverse = false>
bool counts_up(MPI_Comm comm) {
  auto& data = filled<T, 5000>(1);
  return distscan::inclusive_scan({comm, {Reverse, Radix}}, data, data, Op()) ==
         T(5000) * T(size(comm));
}

template <class T, class Op>
bool stays_one(MPI_Comm comm) {
  auto& data = filled<T, 50>(1);
  return inclusive_scan(comm, data, data, Op(), T(1)) == 1 && data.back() == 1;
}

// The sums of these need the full width of an exact carry.
double spread(int rank) { return std::ldexp(1.0, 900 - 140 * rank); }

bool sums_wide_data(MPI_Comm comm) {
  auto& data = filled<double, 5000>(0);
  for (std::size_t i = 0; i < data.size(); ++i)
    data[i] = (i % 20 < 10 ? 1 : -1) * spread(static_cast<int>(i % 10));
  return exclusive_scan(comm, data, data) == 0 && data[20] == 0;
}

bool sums_segments(MPI_Comm comm) {
  auto& data = filled<double, 50>(1);
  return segmented_inclusive_scan(comm, data, filled<char, 50>(1), data) == 1;
}

bool makes_offsets(MPI_Comm comm) {
  auto& out = filled<long double, 51>(0);
  return offsets(comm, filled<int, 50>(1), out) == 50 * size(comm) &&
         out.back() == 50 * (rank(comm) + 1);
}

bool takes_steps(MPI_Comm comm) {
  auto& data = filled<short, 50>(1);
  return add_offset(comm, data, data, sweep(comm, local_scan(comm, data, data))) == 50 * size(comm);
}

bool streams(MPI_Comm comm) {
  auto& out = filled<double, 50>(0);
  stream<double> running(comm);
  running.inclusive_scan(filled<float, 50>(1), out);
  return running.exclusive_scan(filled<float, 50>(1), out) == 100 * size(comm);
}

template <class Shape, std::size_t Count>
bool sums_side_by_side(MPI_Comm comm) {
  auto& data = filled<double, Count>(spread(rank(comm)));
  std::array<std::uint32_t, Count> groups{};
  for (std::uint32_t i = 0; i < Count; ++i) groups[i] = i;
  const elements array = elements::at(data.data(), dtype::float64, Count);
  scan_state state;
  dynamic_scan(comm, {number_arithmetic{}, Shape{scan_kind::inclusive, Count}},
               {.in = array, .out = array, .groups = groups.data()}, &state);
  return data.back() == spread(0);
}

template <class T, std::size_t Width, bool Reduces = false>
bool sums_lines(MPI_Comm comm) {
  const T value = std::is_integral_v<T> ? 1 << 24 : static_cast<T>(spread(rank(comm)));
  auto& data = filled<T, 6 * Width>(value);
  auto& totals = filled<T, 2 * Width, 1>(0);
  static const grid block{{Width, 2, 3}, 2};
  Reduces ? reduce_along(comm, block, data, totals)
          : exclusive_scan_along(comm, block, data, data, plus(), 0, totals);
  return totals.back() ==
         (std::is_integral_v<T> ? 3 * size(comm) * value : static_cast<T>(3 * spread(0)));
}

bool maximizes_lines(MPI_Comm comm) {
  auto& data = filled<int, 50>(rank(comm));
  static const grid block{{5, 10}};
  inclusive_scan_along(comm, block, data, data, greater_of(), 0);
  return data.back() == rank(comm);
}

bool reduces(MPI_Comm comm) { return reduce(comm, filled<double, 50>(1)) == 50 * size(comm); }

template <class Key, bool Reverse = false>
bool sums_by_key(MPI_Comm comm) {
  auto& data = filled<double, 50>(1);
  return inclusive_scan_by_key({comm, {Reverse}}, filled<Key, 50>(7), data, data) ==
         50 * size(comm);
}

template <class T, class Op = plus, int Radix = 0>
bool takes_prefix(MPI_Comm comm) {
  return prefix({comm, {.radix = Radix}}, T(2), Op()).offset == T(2 * rank(comm));
}

template <class T, std::size_t Length, bool Reverse = false>
bool takes_prefixes(MPI_Comm comm) {
  auto& values = filled<T, Length>(1);
  auto& totals = filled<T, Length, 1>(0);
  prefix_each({comm, {Reverse, Reverse ? 2 : 0}}, values, values, totals, plus(), 7);
  const int before = Reverse ? size(comm) - 1 - rank(comm) : rank(comm);
  return values.back() == T(7) + T(before) && totals.back() == T(7) + T(size(comm));
}

bool takes_wide_prefixes(MPI_Comm comm) {
  auto& values = filled<double, 6>(spread(rank(comm)));
  auto& totals = filled<double, 6, 1>(0);
  prefix_each(comm, values, values, totals);
  return totals.back() == spread(0);
}

// Its messages are longer than the piece that a rank always has room for.
bool takes_long_prefix(MPI_Comm comm) {
  struct page {
    std::array<int, 6000> cells;
  };
  const auto later = [](const page& /*earlier*/, const page& next) noexcept { return next; };
  static page own, result;
  own.cells.fill(rank(comm));
  return inclusive_scan(comm, std::span(&own, 1), std::span(&result, 1), later, own).cells.back() ==
         size(comm) - 1;
}

#if DISTSCAN_WITH_BOOST_MPI
template <std::size_t Length>
bool joins_text(MPI_Comm comm) {
  static const std::string word(Length, 'x'), empty;
  if constexpr (Length < 100) {
    return prefix({comm, {.radix = 2}}, word, std::plus<>(), empty).offset.size() ==
           Length * rank(comm);
  } else {
    static std::array<std::string, 1> before, all;
    prefix_each({comm, {.radix = 2}}, std::span(&word, 1), before, all, std::plus<>(), empty);
    return all[0].size() == Length * size(comm);
  }
}
#endif

void check(int code) {
  static const error no_memory(errc::exception, "out of memory");
  if (code == DISTSCAN_ERR_EXCEPTION) throw error(no_memory);
  if (code != DISTSCAN_SUCCESS) throw error(static_cast<errc>(code), distscan_last_error());
}

template <auto Function, bool Minimum, std::size_t Length>
bool locates(MPI_Comm comm) {
  using pair = std::array<int, 2>;
  auto& pairs = filled<pair, Length + 1>({rank(comm), rank(comm)});
  auto& totals = filled<pair, Length, 1>({});
  check(Function(MPI_IN_PLACE, MPI_2INT, pairs.data(), MPI_2INT, Length,
                 Minimum ? MPI_MINLOC : MPI_MAXLOC, nullptr, totals.data(), comm));
  return totals[0][1] == (Minimum ? 0 : size(comm) - 1);
}

template <bool Logical>
bool joins_bits(MPI_Comm comm) {
  int value = 2, total = 0;
  check(distscan_inclusive_scan(MPI_IN_PLACE, MPI_INT, &value, MPI_INT, 1,
                                Logical ? MPI_LOR : MPI_BOR, nullptr, &total, comm));
  return total == (Logical ? 1 : 2);
}

bool applies_created_operator(MPI_Comm comm) {
  static MPI_Op later = [] {
    MPI_Op made = MPI_OP_NULL;
    MPI_Op_create([](void*, void*, int*, MPI_Datatype*) {}, 0, &made);
    return made;
  }();
  double value = rank(comm), total = 0;
  check(distscan_inclusive_scan(MPI_IN_PLACE, MPI_DOUBLE, &value, MPI_DOUBLE, 1, later, nullptr,
                                &total, comm));
  return total == size(comm) - 1;
}

}  // namespace

const std::vector<sample_call>& sample_calls() {
  using std::int32_t, std::int64_t;
  constexpr auto binary = sample_call::binary, wide = sample_call::wide,
                 reversed = sample_call::reversed;
  static const std::vector<sample_call> calls{
      {"int32", binary, counts_up<int32_t>},
      {"int64", binary, counts_up<int64_t>},
      {"uint64", binary, counts_up<std::uint64_t>},
      {"float", binary, counts_up<float>},
      {"double", binary, counts_up<double>},
      {"complex", binary, counts_up<std::complex<double>>},
      {"fast_plus", binary, counts_up<double, fast_plus>},
      {"maximum", binary, stays_one<double, maximum>},
      {"minimum", binary, stays_one<double, minimum>},
      {"multiplies", binary, stays_one<double, multiplies>},
      {"custom of 8 bytes", binary, stays_one<double, greater_of>},
      {"custom of 4 bytes", binary, stays_one<int, greater_of>},
      {"huge custom", binary, takes_long_prefix},
      {"exclusive", binary, sums_wide_data},
      {"segments", binary, sums_segments},
      {"offsets", binary, makes_offsets},
      {"steps", binary, takes_steps},
      {"stream", binary, streams},
      {"2 columns", binary, sums_side_by_side<shapes::columns, 2>},
      {"3 columns", binary, sums_side_by_side<shapes::columns, 3>},
      {"2 groups", binary, sums_side_by_side<shapes::groups, 2>},
      {"3 groups", binary, sums_side_by_side<shapes::groups, 3>},
      {"2 lines", binary, sums_lines<double, 1>},
      {"many lines", binary, sums_lines<int32_t, 5000>},
      {"totals of lines", binary, sums_lines<int32_t, 1, true>},
      {"custom lines", binary, maximizes_lines, false},
      {"reduce", binary, reduces},
      {"int keys", binary, sums_by_key<int>},
      {"float keys", binary, sums_by_key<float>},
      {"MPI_MAXLOC", binary, locates<distscan_inclusive_scan, false, 50>},
      {"MPI_MINLOC", binary, locates<distscan_inclusive_scan, true, 50>},
      {"MPI_MAXLOC offsets", binary, locates<distscan_offsets, false, 50>},
      {"MPI_BOR", binary, joins_bits<false>},
      {"MPI_LOR", binary, joins_bits<true>},
      {"MPI_Op_create", binary, applies_created_operator},
      {"prefix at radix 2", binary, takes_prefix<double, plus, 2>},
      {"double at radix 8", wide, counts_up<double, plus, 8>},
      {"prefix of int", wide, takes_prefix<int>},
      {"prefix of double", wide, takes_prefix<double>},
      {"prefix of short, wrapping", wide, takes_prefix<short, fast_plus>},
      {"5 int32", wide, takes_prefixes<int32_t, 5>},
      {"5 int64", wide, takes_prefixes<int64_t, 5>},
      {"many int64", wide, takes_prefixes<int64_t, 20000>},
      {"many doubles", wide, takes_prefixes<double, 20000>},
      {"6 wide doubles", wide, takes_wide_prefixes},
      {"5 MPI_MAXLOC", wide, locates<distscan_prefix, false, 5>},
      {"many MPI_MAXLOC", wide, locates<distscan_prefix, false, 20000>},
      {"reverse", reversed, counts_up<double, plus, 0, true>},
      {"keys in reverse", reversed, sums_by_key<int, true>},
      {"5 in reverse", reversed, takes_prefixes<int64_t, 5, true>},
      {"many in reverse", reversed, takes_prefixes<int64_t, 20000, true>},
#if DISTSCAN_WITH_BOOST_MPI
      {"text", sample_call::rooted, joins_text<20>, false},
      {"long text", sample_call::rooted, joins_text<40000>, false},
#endif
  };
  return calls;
}

}  // namespace support
