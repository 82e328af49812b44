#include "scan_settings.hpp"

namespace distscan::tool {

dtype default_output_type(operation op, dtype input) {
  if (!is_integer(input) || op > operation::multiplies) return input;
  return integer_type(is_signed_integer(input) || input == dtype::boolean, 8);
}

scan_settings::scan_settings(const job& current, dtype input_type, dtype output_type,
                             std::optional<scalar> init)
    : input(input_type),
      output(output_type),
      asked_(current.asked),
      input_name_(current.files.input().name()),
      init_(init) {
  if (const std::string_view reason = refusal(asked_.op, input, output); !reason.empty()) {
    misuse("cannot scan {} into {} with --op {}: {}", name_of(input), name_of(output),
           asked_.op_name, reason);
  }
  if (asked_.init && !init_) init_ = parse_scalar(*asked_.init, output);
  if (asked_.init && !init_) {
    misuse("--init {} is not a value of type {}; change it, or --out-dtype", excerpt(*asked_.init),
           name_of(output));
  }
}

// One line is a flat scan, whose steps can be traced.
scan_shape scan_settings::along(const std::array<std::size_t, 3>& lengths, bool is_streamed) const {
  if (is_streamed && lengths[0] == 1 && lengths[2] == 1) return shapes::flat{kind()};
  return shapes::along{kind(), {lengths, 1}, true};
}

void scan_settings::scan(const context& where, const scan_shape& shape, const round_part& block,
                         scan_state* state) const {
  dynamic_scan(where, {number_arithmetic{asked_.op, output}, shape},
               {.in = block.in,
                .out = elements::at(block.out, output, block.in.count),
                .init = init(),
                .groups = block.groups,
                .skips_nan = asked_.skip_nan && !is_integer(block.in.type),
                .skipped = as_flags(block.states)},
               state);
}

scalar scan_settings::total(const scan_state& state) const {
  scalar result;
  try {
    stream_total({number_arithmetic{asked_.op, output}, shapes::flat{}},
                 {.init = init(), .total = elements::at(result.bytes.data(), output)}, state);
  } catch (const error& thrown) {
    fail("{}: in the total, {}", input_name_, explain(thrown));
  }
  return result;
}

std::string scan_settings::explain(const error& thrown) const {
  if (thrown.code() != errc::result_overflow && thrown.code() != errc::input_overflow)
    return thrown.what();
  const bool can_wrap = thrown.code() == errc::result_overflow && asked_.op == operation::plus;
  return fmt::format("the {} does not fit {}; choose {}{}",
                     thrown.code() == errc::result_overflow ? "result" : "value", name_of(output),
                     size_of(output) < 8 ? "a wider --out-dtype" : "--out-dtype float64",
                     can_wrap ? ", or --fast to let it wrap" : "");
}

}  // namespace distscan::tool
