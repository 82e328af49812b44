// The forms that C and Fortran have, beside the same peers as in C++.
#include "by_hand.hpp"
#include "distscan/distscan.h"

// In fortran.f90. Each makes one call to the module.
extern "C" {
void fortran_int64(int form, std::int64_t count, const std::int64_t* in, std::int64_t* out,
                   std::int64_t* totals);
void fortran_widening(std::int64_t count, const std::int32_t* in, std::int64_t* out);
void fortran_form(int form, std::int64_t count, const double* in, double* out,
                  const std::int32_t* marks);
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

// In the order of fortran.f90's cases.
enum form : std::uint8_t { reverse, fast, heads, keys, axis, reduce, stream, inclusive_prefix };
constexpr std::size_t width = 512;

void in_cxx(form which, std::span<const double> in, std::span<double> out,
            std::span<const int32_t> marks) {
  using namespace distscan;
  MPI_Comm comm = MPI_COMM_WORLD;
  switch (which) {
    case reverse: return void(distscan::inclusive_scan({comm, {.reverse = true}}, in, out));
    case fast: return void(distscan::inclusive_scan(comm, in, out, fast_plus()));
    case heads: return void(segmented_inclusive_scan(comm, in, marks, out));
    case keys: return void(inclusive_scan_by_key(comm, marks, in, out));
    case axis: return inclusive_scan_along(comm, {{in.size() / width, width}}, in, out);
    case form::reduce: return void(out[0] = distscan::reduce(comm, in));
    case form::stream: return void(distscan::stream<double>(comm).inclusive_scan(in, out));
    default: return inclusive_scan_along(comm, {{1, in.size()}}, in, out);
  }
}

void in_c(form which, std::span<const double> in, std::span<double> out,
          std::span<const int32_t> marks) {
  const std::array<int64_t, 2> extents{std::ssize(in) / int64_t{width}, width};
  distscan_stream running{nullptr};
  distscan_options options = DISTSCAN_OPTIONS_INIT;
  options.reverse = which == reverse, options.fast = which == fast,
  options.inclusive = which == inclusive_prefix;
  if (which == heads) options.heads = marks.data(), options.head_type = MPI_INT;
  if (which == keys) options.keys = marks.data(), options.key_type = MPI_INT;
  if (which == axis) options.dimensions = 2, options.extents = extents.data();
  if (which == stream) options.stream = &running;
  if (which == reduce) {
    distscan_reduce(in.data(), MPI_DOUBLE, out.data(), MPI_DOUBLE, std::ssize(in), MPI_SUM, nullptr,
                    MPI_COMM_WORLD, nullptr);
  } else {
    (which == inclusive_prefix ? distscan_prefix_with : distscan_inclusive_scan_with)(
        in.data(), MPI_DOUBLE, out.data(), MPI_DOUBLE, std::ssize(in), MPI_SUM, nullptr, nullptr,
        MPI_COMM_WORLD, &options);
  }
  distscan_stream_free(&running);
}

// Here the peer is distscan's own C++ call.
void race_beside_cxx(const std::string& language, auto call) {
  constexpr std::array names{"reverse", "fast",   "heads",  "keys",
                             "axis",    "reduce", "stream", "inclusive prefix"};
  for (const std::size_t count : {2 * width, 64 * width, 8192 * width}) {
    for (std::size_t index = 0; index < names.size(); ++index) {
      const std::string name = language + " beside C++: " + names[index];
      if (!is_wanted(name, count)) continue;
      const auto which = static_cast<form>(index);
      const std::vector<double> in = make_input<double>(count);
      std::vector<double> out(count), right(count);
      std::vector<int32_t> marks(count);
      for (std::size_t i = 0; i < count; i += 100) marks[i] = 1;
      in_cxx(which, in, right, marks);
      run({name,
           count,
           [&] { call(which, in, out, marks); },
           {{"C++", [&] { in_cxx(which, in, out, marks); }}},
           [&] { return out == right; }});
    }
  }
}

}  // namespace

void race_bindings() {
  race_beside_cxx("C", in_c);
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
  race_beside_cxx("Fortran", [](int which, const auto& in, auto& out, const auto& marks) {
    fortran_form(which, std::ssize(in), in.data(), out.data(), marks.data());
  });
  const auto of_int64 = [](int which) {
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
      of_int64(1)(in, out);
    }
  };
  race_forms_in("Fortran", inclusive, of_int64(2), of_int64(3),
                [](const auto& values, auto& offsets, auto& totals) {
                  fortran_int64(4, std::ssize(values), values.data(), offsets.data(),
                                totals.data());
                });
#endif
}

}  // namespace bench
