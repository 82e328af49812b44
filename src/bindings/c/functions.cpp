// The C interface: it checks the arguments, and hands them to the same code that C++ uses.
#include "arithmetic/types.hpp"
#include "bindings/c/handles.hpp"
#include "bindings/c/mpi_call.hpp"
#include "distscan/detail/numeric.hpp"
#include "distscan/distscan.h"
#include "kernels/convert.hpp"

namespace distscan::bindings {
namespace {

using detail::fault;
using detail::sequence;

static_assert(DISTSCAN_ERR_INVALID_ARGUMENT == static_cast<int>(errc::invalid_argument) &&
              DISTSCAN_ERR_MPI == static_cast<int>(errc::mpi));

thread_local std::array<char, 512> last_error{};

const image_operator* image_operator_of(const mpi_call& call) {
  if (call.out_type == MPI_DATATYPE_NULL) return nullptr;
  return is_user_operator(call.op) ? &user_operator : location_operator(call.op, call.out_type);
}

// Why the types and the operator cannot go together, or an empty string.
std::string_view refusal_of(const mpi_call& call, std::optional<predefined_operator> op,
                            std::optional<dtype> input, std::optional<dtype> output,
                            std::optional<dtype> init) {
  if (!op) {
    if (image_operator_of(call) == nullptr) return "this operator cannot scan this datatype";
#ifdef OPEN_MPI
    // Its MPI_Reduce_local crashes in a program that has only a session.
    int started = 0;
    MPI_Initialized(&started);
    if (started == 0 && is_user_operator(call.op))
      return "Open MPI can apply an operator from MPI_Op_create only after MPI_Init";
#endif
    const bool same = call.in_type == call.out_type && call.init_type == call.out_type;
    return same ? "" : "this operator needs one datatype for the input, the output and init";
  }
  if (!input || !output || !init) {
    return "a predefined operator needs predefined numeric datatypes, short of quadruple precision";
  }
  if (!op->is_logical && holds_truth_values(call.out_type)) {
    return "a logical output needs MPI_LAND, MPI_LOR or MPI_LXOR; to count, use an integer output";
  }
  const std::string_view reason = refusal(op->op, *input, *output);
  return reason.empty() ? refusal(op->op, *init, *output) : reason;
}

const char* flaw_of(const mpi_call& call) {
  if (call.count < 0) return "count is negative";
  if (call.out == MPI_IN_PLACE || call.init == MPI_IN_PLACE || call.total == MPI_IN_PLACE) {
    return "only the input may be MPI_IN_PLACE";
  }
  if (call.count > 0 && call.in == nullptr) return "the input is NULL";
  if (call.out == nullptr && (call.count > 0 || call.what == procedure::offsets))
    return "the output is NULL";
  if (call.count > 0 && call.in == call.out && call.in_type != call.out_type) {
    int in_size = 0;
    int out_size = 0;
    MPI_Type_size(call.in_type, &in_size);
    MPI_Type_size(call.out_type, &out_size);
    if (in_size != out_size) return "a scan in place needs types of one size";
  }
  return nullptr;
}

// Whether each of `numbers`, which must outlive the result, is nonzero.
sequence truth_of(sequence& numbers) {
  const auto read = [](void* source, std::size_t first, std::size_t count, void* buffer) {
    const auto& from = *static_cast<sequence*>(source);
    kernels::convert(
        {from.element(first), static_cast<std::byte*>(buffer), count, from.type, dtype::boolean});
  };
  return numbers ? sequence{dtype::boolean, nullptr, &numbers, read} : sequence{};
}

void serve_with_numbers(const detail::tree& ranks, const mpi_call& call, predefined_operator op,
                        sequence in, sequence out, sequence init) {
  detail::numeric_block block;
  block.count = static_cast<std::size_t>(call.count);
  block.exclusive = call.is_exclusive();
  block.is_closed = call.what == procedure::offsets;
  block.failure = call.failure;
  block.op = op.op;
  // Fortran compilers differ in the number that stands for true.
  block.in = op.is_logical || call.in_type == MPI_LOGICAL ? truth_of(in) : in;
  block.out = out;
  block.init = op.is_logical || call.init_type == MPI_LOGICAL ? truth_of(init) : init;
  const bool truth = op.op == operation::bit_and;  // the identity, where all ones would not do
  if (op.is_logical && !init) block.init = detail::init_of(truth);

  const detail::footprint input{"the input", block.count, in.data, size_of(in.type)};
  const detail::footprint output{"the output", block.count + block.is_closed, out.data,
                                 size_of(out.type)};
  detail::check_overlap(block.failure, input, output);
  if (call.what != procedure::prefix) return detail::scan_numbers(ranks, block, call.total);
  const detail::footprint totals{"total", block.count, call.total, size_of(out.type)};
  detail::check_overlap(block.failure, input, totals);
  detail::check_overlap(block.failure, output, totals, false);
  if (call.init_per_column && ranks.rank() == 0) {
    const detail::footprint starts{"init", block.count, init.data, size_of(init.type)};
    for (const auto& written : {output, totals})
      detail::check_overlap(block.failure, starts, written);
  }
  detail::prefix_each_numbers(ranks, block, sequence::at(call.total, out.type),
                              init && call.init_per_column);
}

void serve_or_throw(mpi_call& call) {
  const detail::tree ranks(
      call.comm, call.what == procedure::prefix ? detail::wide_radix : detail::array_radix);
  if (call.in == MPI_IN_PLACE) {
    call.in = call.out;
    if (call.in_type == MPI_DATATYPE_NULL) call.in_type = call.out_type;
  }
  const auto op = operator_of_handle(call.op);
  const auto output = dtype_of_handle(call.out_type);
  const auto input = call.in_type == call.out_type ? output : dtype_of_handle(call.in_type);
  const auto init = call.init_type == call.out_type ? output : dtype_of_handle(call.init_type);
  if (const std::string_view reason = refusal_of(call, op, input, output, init); !reason.empty()) {
    // A failure looks the same in every sweep, so this reaches ranks that passed good types too.
    ranks.agree(call.failure ? *call.failure : fault{errc::unsupported, std::string(reason)});
  }
  if (const char* flaw = flaw_of(call); flaw != nullptr && !call.failure) {
    call.failure = fault{errc::invalid_argument, flaw};
  }
  if (call.failure) call.count = 0;
  if (!op) return serve_with_mpi_operator(ranks, call, *image_operator_of(call));
  detail::any_value unwanted;  // a total that does not fit is an error all the same
  if (call.total == nullptr && call.what != procedure::prefix) call.total = &unwanted;
  serve_with_numbers(ranks, call, *op, sequence::at(call.in, *input),
                     sequence::at(call.out, *output), sequence::at(call.init, *init));
}

int remember(std::string_view message, errc code) {
  if (message.ends_with(detail::advice_to_wrap))
    message.remove_suffix(detail::advice_to_wrap.size());
  last_error[message.copy(last_error.data(), last_error.size() - 1)] = '\0';
  return static_cast<int>(code);
}

}  // namespace

int serve(mpi_call call) noexcept {
  try {
    serve_or_throw(call);
    return DISTSCAN_SUCCESS;
  } catch (const error& failure) {
    return remember(failure.what(), failure.code());
  } catch (const std::exception& failure) {
    return remember(failure.what(), errc::exception);
  }
}

}  // namespace distscan::bindings

using distscan::bindings::procedure;
using distscan::bindings::serve;

int distscan_inclusive_scan(const void* in, MPI_Datatype in_type, void* out, MPI_Datatype out_type,
                            int64_t count, MPI_Op op, const void* init, void* total,
                            MPI_Comm comm) {
  return serve(
      {procedure::inclusive_scan, in, in_type, out, out_type, count, op, init, total, comm});
}

int distscan_exclusive_scan(const void* in, MPI_Datatype in_type, void* out, MPI_Datatype out_type,
                            int64_t count, MPI_Op op, const void* init, void* total,
                            MPI_Comm comm) {
  return serve(
      {procedure::exclusive_scan, in, in_type, out, out_type, count, op, init, total, comm});
}

int distscan_offsets(const void* in, MPI_Datatype in_type, void* out, MPI_Datatype out_type,
                     int64_t count, MPI_Op op, const void* init, void* total, MPI_Comm comm) {
  return serve({procedure::offsets, in, in_type, out, out_type, count, op, init, total, comm});
}

int distscan_prefix(const void* in, MPI_Datatype in_type, void* out, MPI_Datatype out_type,
                    int64_t count, MPI_Op op, const void* init, void* total, MPI_Comm comm) {
  return serve({procedure::prefix, in, in_type, out, out_type, count, op, init, total, comm});
}

const char* distscan_last_error() { return distscan::bindings::last_error.data(); }
