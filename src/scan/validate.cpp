// The checks on a call's arguments, for every form and every language.
#include "distscan/detail/block.hpp"
#include "distscan/dynamic_scan.hpp"
#include "kernels/tile.hpp"
#include "scan/validate_grid.hpp"

namespace distscan::detail {
namespace {

// A call makes all of these tests, so the ones that pass must cost next to nothing.
[[noreturn, gnu::cold, gnu::noinline]] void refuse(std::string_view cause, errc code) {
  throw fault{code, std::string(cause)};
}

void require(bool holds, std::string_view cause, errc code = errc::invalid_argument) {
  if (!holds) refuse(cause, code);
}

struct named {
  const char* name;
  const elements& array;
};

[[noreturn, gnu::cold, gnu::noinline]] void refuse_length(named given, std::size_t count,
                                                          const elements* in) {
  using std::to_string;
  const std::string name = given.name;
  if (given.array.count == count) refuse(name + " is NULL", errc::invalid_argument);
  const std::string reason = in != nullptr ? ", since the input has " + to_string(in->count) : "";
  refuse(name + " must have " + to_string(count) + (count == 1 ? " element" : " elements") +
             ", not " + to_string(given.array.count) + reason,
         errc::invalid_argument);
}

/// `in` is the input, if `count` follows from its length.
void check_length(named given, std::size_t count, const elements* in = nullptr) {
  if (given.array.count != count || (count > 0 && !given.array)) refuse_length(given, count, in);
}

[[noreturn, gnu::cold, gnu::noinline]] void refuse_overlap(named first, named second,
                                                           bool may_coincide) {
  const char* remedy = first.array.data == second.array.data
                           ? ", and a scan in place needs types of one size"
                           : ", and are not the same range";
  refuse(
      std::string(first.name) + " and " + second.name + " overlap" + (may_coincide ? remedy : ""),
      errc::invalid_argument);
}

/// Arrays of objects with holes may interleave, and collide only if they are whole objects apart.
[[gnu::always_inline]] inline void check_overlap(named first, named second, bool may_coincide,
                                                 bool have_holes) {
  const auto stride = [](const elements& array) {
    return array.stride > 0 ? array.stride : size_of(array.type);
  };
  const std::uintptr_t a = kernels::address(first.array.data),
                       b = kernels::address(second.array.data);
  const std::size_t a_stride = stride(first.array), b_stride = stride(second.array);
  if (a + first.array.count * a_stride <= b || b + second.array.count * b_stride <= a) return;
  if (a == 0 || b == 0 || first.array.count == 0 || second.array.count == 0) return;
  if (may_coincide && a == b && a_stride == b_stride) return;
  if (!have_holes || (std::max(a, b) - std::min(a, b)) % a_stride == 0)
    refuse_overlap(first, second, may_coincide);
}

void check_source(const number_arithmetic& numbers, const elements& source) {
  require(source.type <= dtype::complex_long_double && source.stride == 0,
          "numbers need a dtype, and lie side by side");
  const std::string_view reason = refusal(numbers.op, source.type, numbers.type);
  require(reason.empty(), reason, errc::unsupported);
  require(!(numbers.is_logical || source.are_truths) || source.cursor == nullptr,
          "truth values must lie in memory");
}

void check_types(const number_arithmetic& numbers, const shape_facts& shape,
                 const scan_buffers& buffers) {
  require(numbers.type <= dtype::complex_long_double && numbers.op <= operation::bit_xor,
          "the type or the operator is unknown");
  require(buffers.out.stride == 0 && buffers.total.stride == 0,
          "numbers need a dtype, and lie side by side");
  require(buffers.init.cursor == nullptr, "init must lie in memory");
  for (const elements* range : {&buffers.in, &buffers.out, &buffers.total}) {
    require(range->cursor == nullptr || range->copy != nullptr,
            "a cursor needs a function to copy with");
  }
  check_source(numbers, buffers.in);
  if (buffers.init) check_source(numbers, buffers.init);
  require(!numbers.is_logical || numbers.op >= operation::bit_and,
          "only a bitwise operator can be logical", errc::unsupported);
  require(buffers.out.type == numbers.type || !shape.has_output,
          "the output must have the type of the results");
  require(!buffers.total || buffers.total.type == numbers.type,
          "total must have the type of the output");
  require(!(numbers.is_logical || buffers.in.are_truths) ||
              (!buffers.skips_nan && buffers.missing == nullptr),
          "truth values can be skipped only by a mask", errc::unsupported);
}

void check_round(const scan_spec& spec, const shape_facts& shape, const scan_state& state) {
  require(!state.has_failed, "an earlier round of this stream failed");
  require(shape.is_array && shape.has_output && !shape.is_closed && !shape.has_keys,
          "this form of scan cannot be streamed", errc::unsupported);
  if (!state.call) return;
  signature now(spec, {}, true), before = *state.call;
  require(!shape.has_groups || now.extent >= before.extent, "the number of groups has shrunk");
  if (shape.has_groups) now.extent = before.extent;
  now.call |= signature::exclusive;
  before.call |= signature::exclusive;
  require(now == before, "a round must have the shape, type and operator of the earlier ones");
}

void check_keys(const shapes::keys& shape, const scan_buffers& buffers) {
  const named keys{"keys", buffers.heads};
  check_length(keys, buffers.in.count, &buffers.in);
  check_overlap(keys, {"the output", buffers.out}, false, false);
  // Only the templates give a stride, and they read the keys themselves.
  require(keys.array.stride > 0 ||
              (keys.array.type == shape.type && shape.type <= dtype::complex_long_double &&
               keys.array.cursor == nullptr),
          "keys must lie in memory, and have the type that the shape names");
}

void check_lines(const shape_facts& shape, const scan_buffers& buffers) {
  check_grid(shape, buffers);
  if (buffers.init) check_length({"init", buffers.init}, 1);
  if (buffers.total) check_length({"totals", buffers.total}, shape.extent);
}

void check_shape(const shape_facts& shape, const scan_buffers& buffers, bool is_rank_0,
                 bool have_holes) {
  const std::size_t count = buffers.in.count;
  const named in{"the input", buffers.in}, out{"the output", buffers.out};
  const std::size_t row_length = shape.has_columns && !shape.has_groups ? shape.extent : 1;
  require(row_length > 0 && (!shape.has_columns || shape.extent <= UINT32_MAX),
          "the count of columns must be from 1 to 2^32 - 1");
  require(row_length == 1 || count % row_length == 0, "the block is not made of whole rows");
  check_length(in, shape.is_array ? count : shape.extent);
  check_length(out, shape.has_output ? count + (shape.is_closed ? 1 : 0) : 0,
               shape.has_output ? &buffers.in : nullptr);
  check_overlap(in, out, true, have_holes);
  require(shape.is_array ||
              (!buffers.skips_nan && buffers.missing == nullptr && buffers.skipped == nullptr),
          "only a scan of an array can skip inputs", errc::unsupported);

  if (buffers.init)
    check_length({"init", buffers.init}, shape.is_vector && buffers.init.count != 1 ? count : 1,
                 shape.is_vector ? &buffers.in : nullptr);
  if (buffers.total)
    check_length({"total", buffers.total}, shape.extent, shape.is_vector ? &buffers.in : nullptr);
  if (shape.is_vector) {
    if (buffers.total) {
      check_overlap(in, {"total", buffers.total}, true, have_holes);
      check_overlap(out, {"total", buffers.total}, false, have_holes);
    }
    if (is_rank_0 && buffers.init && buffers.init.count > 1) {
      check_overlap({"init", buffers.init}, out, true, have_holes);
      if (buffers.total)
        check_overlap({"init", buffers.init}, {"total", buffers.total}, true, have_holes);
    }
  } else {
    require(!buffers.total || shape.extent == 0 || buffers.total.data != nullptr,
            "total must lie in memory");
  }
  if (shape.is_segmented) {
    require(count == 0 || buffers.heads, "a segmented scan needs heads");
    check_length({"heads", buffers.heads}, count / row_length, &buffers.in);
    check_overlap({"heads", buffers.heads}, out, false, false);
    require(buffers.heads.are_truths
                ? buffers.heads.cursor == nullptr && is_integer(buffers.heads.type)
                : size_of(buffers.heads.type) == 1,
            "heads must be bytes, or truth values in memory");
  }
  if (buffers.skipped != nullptr)
    check_overlap({"the mask", elements::at(buffers.skipped, dtype::uint8, count)}, out, true,
                  false);
  if (shape.has_groups && count > 0) {
    check_overlap({"groups", elements::at(buffers.groups, dtype::uint32, count)}, out, true, false);
    require(buffers.groups != nullptr, "a grouped scan needs groups");
    require(*std::max_element(buffers.groups, buffers.groups + count) < shape.extent,
            "a group is not below group_count");
  }
}

}  // namespace

outcome validate(const scan_spec& spec, const scan_buffers& buffers, const scan_state* state,
                 bool is_rank_0) noexcept {
  outcome failure;
  attempt(failure, [&] {
    try {
      if (buffers.flaw) std::rethrow_exception(buffers.flaw);
    } catch (const error& given) {
      throw fault{given.code(), given.what()};
    }
    const shape_facts shape(spec.shape);
    if (state != nullptr) check_round(spec, shape, *state);
    const auto* objects = std::get_if<object_arithmetic>(&spec.arithmetic);
    if (objects == nullptr)
      check_types(std::get<number_arithmetic>(spec.arithmetic), shape, buffers);
    if (shape.grid != nullptr) return check_lines(shape, buffers);
    check_shape(shape, buffers, is_rank_0,
                objects != nullptr && objects->op != nullptr && objects->op->has_holes());
    if (shape.has_keys) check_keys(std::get<shapes::keys>(spec.shape), buffers);
  });
  return failure;
}

}  // namespace distscan::detail
