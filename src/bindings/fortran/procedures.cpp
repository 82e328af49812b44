// The procedures of the Fortran module. They turn their arguments into an `mpi_call`.
#include <cstdio>

#include "bindings/fortran/descriptor.hpp"

// Fortran's MPI_IN_PLACE is a variable, which MPI gives C no portable way to find. These are its
// homes in Open MPI, in MPICH's `mpi_f08`, and in MPICH's `mpi`, where it follows MPI_BOTTOM.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" [[gnu::weak]] DISTSCAN_EXPORT MPI_Fint mpi_fortran_in_place_, MPIR_F08_MPI_IN_PLACE,
    mpipriv1_[2];
// NOLINTEND(readability-identifier-naming)

namespace distscan::bindings {
namespace {

/// What follows `in` in every procedure. An argument that is absent is null.
struct optional_arguments {
  argument out;
  const MPI_Fint* op;
  argument init, total;
  int* ierr;
  const int *dim, *reverse, *fast, *inclusive;
  argument heads, keys;
  distscan_stream* stream;
};

bool is_in_place(argument array) {
  if (array == nullptr || array->rank > 0) return false;
  const auto address = [](const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
  };
  const std::uintptr_t at = address(array->base_addr);
  return at == address(&mpi_fortran_in_place_) || at == address(&MPIR_F08_MPI_IN_PLACE) ||
         at == address(mpipriv1_) + sizeof(MPI_Fint);
}

bool may_be_assumed_size(argument array) {
  return array->rank > 0 && array->dim[array->rank - 1].extent == -1;
}

// `out` is `in` if the caller left it out.
void check_in_place(argument in, argument out, argument init, argument total) {
  if (is_in_place(out) || is_in_place(init) || is_in_place(total)) {
    throw error(errc::invalid_argument, "only the input may be MPI_IN_PLACE, and it needs out");
  }
  if (is_in_place(in) && may_be_assumed_size(out)) {
    throw error(
        errc::invalid_argument,
        "out may be an assumed-size array, which has no known length; pass it as in instead");
  }
}

// Whether handles can be converted. Before MPI_Init, the only ones are those of an MPI session.
// Open MPI aborts on its three predefined communicators, whose handles are 0, 1 and 2.
bool is_running(MPI_Fint comm) {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return ended == 0 && (started != 0 || comm < 0 || comm > 2);
}

/// Owns what an `mpi_call` refers to.
class fortran_call {
 public:
  void describe(mpi_call& call, argument in, optional_arguments given) {
    const auto is_true = [](const int* logical) { return logical != nullptr && *logical != 0; };
    chosen_.reverse = is_true(given.reverse);
    chosen_.fast = is_true(given.fast);
    chosen_.inclusive = is_true(given.inclusive);
    chosen_.stream = given.stream;
    call.options = &chosen_;
    const bool reduces = call.what == procedure::reduce;
    if (reduces) {
      require((given.out == nullptr) != (given.total == nullptr),
              "reduce needs one result: out, or total");
      require(!is_in_place(in), "reduce has no MPI_IN_PLACE");
      given.out = given.total = given.out != nullptr ? given.out : given.total;
    }
    argument out = given.out != nullptr ? given.out : in;
    check_in_place(in, out, given.init, given.total);
    const auto take = [&](fortran_array& holder, argument array) {
      return given.dim != nullptr ? holder.view(array) : holder.pack(array);
    };
    call.out = reduces ? mpi_buffer{nullptr, type_of(out)} : take(out_, out);
    call.in = in == out || is_in_place(in) ? call.out : take(in_, in);
    if (given.dim != nullptr)
      choose_lines(is_in_place(in) ? out : in, reduces ? in : out, *given.dim);
    if (call.what == procedure::offsets && is_in_place(in) && call.in.count > 0) --call.in.count;
    if (given.heads != nullptr) chosen_.heads = heads_.pack(given.heads);
    if (given.keys != nullptr) chosen_.keys = keys_.pack(given.keys);
    if (given.init != nullptr) call.init = init_.pack(given.init);
    // The library takes one value for all columns, but here only a scalar means that.
    require(call.what != procedure::prefix || given.init == nullptr || given.init->rank == 0 ||
                call.init.count == call.in.count,
            "init has the wrong size");
    if (given.total != nullptr) call.total = total_.pack(given.total);
    require(given.total == nullptr || call.total.type == call.out.type,
            "total must have the type and kind of out");
  }

  void write_back() const {
    out_.write_back();
    total_.write_back();
  }

 private:
  // With the dimensions in reverse, C order is array element order.
  void choose_lines(argument in, argument out, int dim) {
    require(dim >= 1 && dim <= in->rank, "dim must be from 1 to the rank of in");
    for (int axis = 0; axis < in->rank; ++axis) {
      require(out->rank == in->rank && extent_of(out, axis) == extent_of(in, axis),
              "with dim, out must have the shape of in");
      extents_[in->rank - 1 - axis] = extent_of(in, axis);
    }
    chosen_.grid = {std::span(extents_).first(in->rank), static_cast<std::size_t>(in->rank - dim)};
  }

  fortran_array in_, out_, init_, total_, heads_, keys_;
  call_options chosen_;
  std::array<std::size_t, CFI_MAX_RANK> extents_;
};

void serve_fortran(procedure what, const MPI_Fint* comm, argument in,
                   const optional_arguments& given) noexcept {
  const bool has_handles = is_running(*comm);
  mpi_call call{what,
                {},
                {},
                {},
                {},
                has_handles && given.op != nullptr ? MPI_Op_f2c(*given.op) : MPI_SUM,
                has_handles ? MPI_Comm_f2c(*comm) : MPI_COMM_WORLD};
  fortran_call held;
  try {
    held.describe(call, in, given);
  } catch (...) {
    call.flaw = std::current_exception();
  }

  const int code = serve(call);
  held.write_back();
  if (given.ierr != nullptr) *given.ierr = code;
  if (given.ierr != nullptr || code == DISTSCAN_SUCCESS) return;
  std::fprintf(stderr, "%s\n", distscan_last_error());
  int started = 0;
  MPI_Initialized(&started);
  if (has_handles && started != 0) MPI_Abort(MPI_COMM_WORLD, code);
  std::exit(code);
}

}  // namespace

// Fortran wants a name for each specific interface. Handles of `mpi` and `mpi_f08` are one integer.
#define DISTSCAN_FORTRAN(what, name, input, described)                                            \
  extern "C" DISTSCAN_EXPORT void name(const MPI_Fint* comm, input, argument out,                 \
                                       const MPI_Fint* op, const void* /*keywords_follow*/,       \
                                       argument init, argument total, int* ierr, const int* dim,  \
                                       const int* reverse, const int* fast, const int* inclusive, \
                                       argument heads, argument keys, distscan_stream* stream) {  \
    serve_fortran(                                                                                \
        procedure::what, comm, described,                                                         \
        {out, op, init, total, ierr, dim, reverse, fast, inclusive, heads, keys, stream});        \
  }
#define DISTSCAN_FORTRAN_ARRAY(what, name) DISTSCAN_FORTRAN(what, name, argument in, in)
#define DISTSCAN_FORTRAN_SCALAR(what, name, type, size) \
  DISTSCAN_FORTRAN(what, name, void* in, scalar_argument(in, type, size))

#include "procedures.inc"

extern "C" DISTSCAN_EXPORT void distscan_last_error_f(argument message) {
  auto* text = static_cast<char*>(message->base_addr);
  std::fill_n(text, message->elem_len, ' ');
  std::string_view(distscan_last_error()).copy(text, message->elem_len);
}

}  // namespace distscan::bindings
