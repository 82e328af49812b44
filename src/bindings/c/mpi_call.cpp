// Turns MPI's handles into a spec and buffers for `dynamic_scan`.
#include "bindings/c/mpi_call.hpp"

#include <array>
#include <cstdio>
#include <utility>

#include "bindings/c/handles.hpp"
#include "bindings/c/object_operators.hpp"

namespace distscan::bindings {
namespace {

static_assert(DISTSCAN_ERR_INVALID_ARGUMENT == static_cast<int>(errc::invalid_argument) &&
              DISTSCAN_ERR_MPI == static_cast<int>(errc::mpi));

thread_local std::array<char, 512> last_error{};

constexpr call_options no_options;

/// A conflict among the options is left for `check_options`.
scan_shape shape_of(const mpi_call& call, const call_options& chosen) {
  const scan_kind kind = call.what == procedure::inclusive_scan || chosen.inclusive
                             ? scan_kind::inclusive
                             : scan_kind::exclusive;
  switch (call.what) {
    case procedure::offsets: return shapes::offsets{};
    case procedure::prefix:
      return shapes::rank_vector{static_cast<std::size_t>(call.in.count), kind};
    case procedure::reduce:
      return chosen.grid ? scan_shape(shapes::reduction_along{*chosen.grid}) : shapes::reduction{};
    default: break;
  }
  if (chosen.grid) return shapes::along{kind, *chosen.grid};
  if (chosen.keys)
    return shapes::keys{kind, dtype_of_handle(chosen.keys->type).value_or(dtype::boolean)};
  return chosen.heads ? scan_shape(shapes::segments{kind}) : shapes::flat{kind};
}

void check_options(const mpi_call& call, const call_options& chosen) {
  const bool is_scan =
      call.what == procedure::inclusive_scan || call.what == procedure::exclusive_scan;
  const int forms = (chosen.heads ? 1 : 0) + (chosen.keys ? 1 : 0) + (chosen.grid ? 1 : 0);
  require(forms <= 1, "heads, keys and an axis cannot be combined", errc::unsupported);
  require(is_scan || forms == 0 || (call.what == procedure::reduce && chosen.grid),
          "only scans take heads or keys, and only scans and reduce take an axis",
          errc::unsupported);
  require(!chosen.inclusive || call.what == procedure::prefix,
          "only a prefix can be made inclusive", errc::unsupported);
  require(!chosen.fast || call.op == MPI_SUM, "only MPI_SUM can be fast", errc::unsupported);
}

elements numbers_of(MPI_Datatype type) {
  const std::optional<dtype> number = dtype_of_handle(type);
  require(number.has_value(),
          "a predefined operator, heads and keys need predefined numeric datatypes, short of "
          "quadruple precision",
          errc::unsupported);
  // Fortran compilers differ in the number that stands for true.
  return {.type = *number, .are_truths = type == MPI_LOGICAL};
}

void add_options(const mpi_call& call, const call_options& chosen, scan_buffers& buffers) {
  if (const std::optional<mpi_buffer>& marks = chosen.heads ? chosen.heads : chosen.keys) {
    buffers.heads = elements::at(marks->data, numbers_of(marks->type).type,
                                 static_cast<std::size_t>(marks->count));
    buffers.heads.are_truths = chosen.heads && size_of(buffers.heads.type) > 1;
  }
  if (!chosen.grid) return;
  buffers.in_at.strides = call.in.strides;
  buffers.out_at.strides = call.out.strides;
  buffers.in = array_around(buffers.in, chosen.grid->extents, buffers.in_at);
  if (call.what != procedure::reduce)
    buffers.out = array_around(buffers.out, chosen.grid->extents, buffers.out_at);
}

// `kind_of(type)` gives elements of an MPI type, which do not lie anywhere yet.
template <class KindOf>
void fill(scan_buffers& buffers, const mpi_call& call, KindOf kind_of) {
  const elements output = kind_of(call.out.type);
  const auto describe = [&](const mpi_buffer& given, elements& array) {
    require(given.data != MPI_IN_PLACE, "only the input may be MPI_IN_PLACE");
    array = given.type == call.out.type ? output : kind_of(given.type);
    array.data = const_cast<void*>(given.data);
    array.count = static_cast<std::size_t>(given.count);
  };
  describe(call.in, buffers.in);
  describe(call.out, buffers.out);
  if (call.init.data != nullptr) describe(call.init, buffers.init);
  if (call.total.data != nullptr) describe(call.total, buffers.total);
}

number_arithmetic describe_numbers(const mpi_call& call, const call_options& chosen,
                                   predefined_operator op, scan_buffers& buffers) {
  fill(buffers, call, numbers_of);
  add_options(call, chosen, buffers);
  require(op.is_logical || !holds_truth_values(call.out.type),
          "a logical output needs MPI_LAND, MPI_LOR or MPI_LXOR; to count, use an integer output",
          errc::unsupported);
  return {chosen.fast ? operation::fast_plus : op.op, buffers.out.type, op.is_logical};
}

mpi_objects describe_objects(const mpi_call& call, const call_options& chosen,
                             scan_buffers& buffers) {
  require(call.what != procedure::reduce && !chosen.reverse && !chosen.heads && !chosen.keys &&
              !chosen.grid && chosen.stream == nullptr,
          "this operator serves only plain forward scans, offsets and prefixes", errc::unsupported);
  mpi_objects objects;
  if (call.out.type != MPI_DATATYPE_NULL) {
    objects = is_user_operator(call.op) ? user_operator(call.op, call.out.type, call.comm)
                                        : location_operator(call.op, call.out.type);
  }
  require(objects.arithmetic.op != nullptr, "this operator cannot scan this datatype",
          errc::unsupported);
  fill(buffers, call, [&](MPI_Datatype type) {
    require(type == call.out.type,
            "this operator needs one datatype for the input, the output and init",
            errc::unsupported);
    return elements{
        .stride = static_cast<std::uint32_t>(objects.stride <= UINT32_MAX ? objects.stride : 0)};
  });
  return objects;
}

void serve_or_throw(const mpi_call& call) {
  prepare(call.comm);
  const call_options& chosen = call.options != nullptr ? *call.options : no_options;
  scan_spec spec{{}, shape_of(call, chosen)};
  scan_buffers buffers;
  mpi_objects objects;
  try {
    if (chosen.stream != nullptr && chosen.stream->state == nullptr)
      chosen.stream->state = new scan_state;
    if (call.flaw) std::rethrow_exception(call.flaw);
    require(call.what != procedure::reduce || call.in.data != MPI_IN_PLACE,
            "reduce has no MPI_IN_PLACE");
    require(call.in.count >= 0, "count is negative");
    if (call.options != nullptr) check_options(call, chosen);
    if (const auto op = operator_of_handle(call.op)) {
      spec.arithmetic = describe_numbers(call, chosen, *op, buffers);
    } else {
      objects = describe_objects(call, chosen, buffers);
      spec.arithmetic = objects.arithmetic;
    }
  } catch (...) {
    buffers.flaw = std::current_exception();
  }
  dynamic_scan({call.comm, {chosen.reverse, chosen.radix}}, spec, buffers,
               chosen.stream != nullptr ? static_cast<scan_state*>(chosen.stream->state) : nullptr);
}

int remember(std::string_view message, errc code) {
  const bool advises = message.ends_with(advice_to_wrap);
  if (advises) message.remove_suffix(advice_to_wrap.size());
  std::snprintf(last_error.data(), last_error.size(), "%.*s%s", static_cast<int>(message.size()),
                message.data(), advises ? "the option `fast` to let it wrap" : "");
  return static_cast<int>(code);
}

}  // namespace

int serve(const mpi_call& call) noexcept {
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

const char* distscan_last_error() { return distscan::bindings::last_error.data(); }

void distscan_stream_free(distscan_stream* stream) {
  if (stream != nullptr)
    delete static_cast<distscan::scan_state*>(std::exchange(stream->state, nullptr));
}
