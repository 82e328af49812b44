// The forms that C and Fortran have, beside the same peers as in C++.
#include "by_hand.hpp"
#include "distscan/distscan.h"

// In fortran.f90. Each makes one call to the module.
extern "C" {
void fortran_int64(int form, std::int64_t count, const std::int64_t* in, std::int64_t* out,
                   std::int64_t* totals);
void fortran_widening(std::int64_t count, const std::int32_t* in, std::int64_t* out);
void fortran_double(std::int64_t count, const double* in, double* out);
}

namespace bench {
namespace {

using std::int32_t, std::int64_t;

struct larger {
  int64_t operator()(int64_t a, int64_t b) const { return std::max(a, b); }
};

auto through_c(decltype(&distscan_inclusive_scan) function, MPI_Op op = MPI_SUM) {
  return [=]<class In, class Out>(std::span<const In> in, std::span<Out> out) {
    function(in.data(), mpi_type<In>(), out.data(), mpi_type<Out>(), std::ssize(in), op, nullptr,
             nullptr, MPI_COMM_WORLD);
  };
}

void race_forms_in(const std::string& language, auto inclusive, auto exclusive, auto maximum,
                   auto prefix) {
  for (const std::size_t count : usual_counts) {
    race_scan<int64_t>(language + " int64 sum", count, {}, inclusive);
    race_scan<int64_t>(language + " int64 in place", count, {.in_place = true}, inclusive);
    race_scan<int64_t>(language + " int64 exclusive", count, {.exclusive = true}, exclusive);
    race_scan<int32_t, int64_t>(language + " int32 into int64", count, {}, inclusive);
    race_scan<double>(language + " double exact", count, {}, inclusive);
    race_scan<int64_t, int64_t, larger>(language + " int64 maximum", count, {}, maximum, INT64_MIN,
                                        MPI_MAX);
  }
  for (const std::size_t count : {std::size_t{1}, std::size_t{256}, 128 * kibi}) {
    race_columns<int64_t>(language + " int64 prefix", count, prefix);
  }
}

// `rising` makes nearly every element a new maximum.
void race_maxloc(std::size_t count, bool rising) {
  const std::string name = rising ? "C MPI_MAXLOC rising" : "C MPI_MAXLOC";
  if (!is_wanted(name, count)) return;
  struct pair {
    double value;
    int index;
    bool operator==(const pair&) const = default;
  };
  std::vector<pair> in, out(count);
  for (const double value : make_input<double>(count)) {
    const auto index = static_cast<int>(rank() * count + in.size());
    in.push_back({rising ? value + index : value, index});
  }
  const auto better = [](const pair& a, const pair& b) {
    return b.value > a.value || (b.value == a.value && b.index < a.index) ? b : a;
  };
  const auto loop = [&] {
    std::inclusive_scan(in.begin(), in.end(), out.begin(), better);
    pair offset{};
    MPI_Exscan(&out.back(), &offset, 1, MPI_DOUBLE_INT, MPI_MAXLOC, MPI_COMM_WORLD);
    if (rank() == 0) return;
    for (pair& each : out) each = better(offset, each);
  };
  run({name,
       count,
       [&] {
         distscan_inclusive_scan(in.data(), MPI_DOUBLE_INT, out.data(), MPI_DOUBLE_INT,
                                 std::ssize(in), MPI_MAXLOC, nullptr, nullptr, MPI_COMM_WORLD);
       },
       {{"scan then add", loop}},
       [&] {
         const std::vector<pair> ours(out.begin(), out.end());
         loop();
         return ours == out;
       }});
}

}  // namespace

void race_bindings() {
  for (const std::size_t count : {std::size_t{1001}, 32 * kibi, 8 * mebi}) {
    for (const bool rising : {false, true}) race_maxloc(count, rising);
  }
  race_forms_in("C", through_c(distscan_inclusive_scan), through_c(distscan_exclusive_scan),
                through_c(distscan_inclusive_scan, MPI_MAX),
                [](const auto& values, auto& offsets, auto& totals) {
                  distscan_prefix(values.data(), MPI_INT64_T, offsets.data(), MPI_INT64_T,
                                  std::ssize(values), MPI_SUM, nullptr, totals.data(),
                                  MPI_COMM_WORLD);
                });

  MPI_Op add = MPI_OP_NULL;
  MPI_Op_create(
      [](void* earlier, void* later, int* count, MPI_Datatype* /*type*/) {
        for (int i = 0; i < *count; ++i)
          static_cast<int64_t*>(later)[i] += static_cast<int64_t*>(earlier)[i];
      },
      0, &add);
  race_scan<int64_t>("C user operator", 32 * kibi, {}, through_c(distscan_inclusive_scan, add));
  MPI_Op_free(&add);

#ifdef WITH_FORTRAN
  const auto form = [](int which) {
    return [which](auto in, auto out) {
      fortran_int64(which, std::ssize(in), in.data(), out.data(), nullptr);
    };
  };
  const auto inclusive = [&]<class In, class Out>(std::span<const In> in, std::span<Out> out) {
    if constexpr (std::is_same_v<In, double>) {
      fortran_double(std::ssize(in), in.data(), out.data());
    } else if constexpr (std::is_same_v<In, int32_t>) {
      fortran_widening(std::ssize(in), in.data(), out.data());
    } else {
      form(1)(in, out);
    }
  };
  race_forms_in(
      "Fortran", inclusive, form(2), form(3), [](const auto& values, auto& offsets, auto& totals) {
        fortran_int64(4, std::ssize(values), values.data(), offsets.data(), totals.data());
      });
#endif
}

}  // namespace bench
