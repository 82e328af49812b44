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

dynamic_stream scan_settings::open(const context& where, dynamic_stream::settings form) const {
  form.input = input;
  form.output = output;
  form.op = asked_.op;
  form.exclusive = asked_.exclusive;
  form.init = init_ ? init_->bytes.data() : nullptr;
  form.skip_nan = asked_.skip_nan && !is_integer(input);
  return {where, form};
}

// One line is a flat scan, whose steps can be traced.
void scan_settings::scan(const context& where, const std::array<std::size_t, 3>& lengths,
                         const elements& in, void* out, const std::uint8_t* skipped,
                         scan_state* state) const {
  const scan_kind kind = asked_.exclusive ? scan_kind::exclusive : scan_kind::inclusive;
  const bool is_flat = state != nullptr && lengths[0] == 1 && lengths[2] == 1;
  dynamic_scan(where,
               {number_arithmetic{asked_.op, output},
                is_flat ? scan_shape(shapes::flat{kind}) : shapes::along{kind, {lengths, 1}, true}},
               {.in = in,
                .out = elements::at(out, output, in.count),
                .init = init(),
                .skips_nan = asked_.skip_nan && !is_integer(in.type),
                .skipped = skipped},
               state);
}

scalar scan_settings::total_from(auto write) const {
  scalar result;
  try {
    write(result.bytes.data());
  } catch (const error& thrown) {
    fail("{}: in the total, {}", input_name_, explain(thrown));
  }
  return result;
}

scalar scan_settings::start() const { return total(scan_state()); }

scalar scan_settings::total(const scan_state& state) const {
  return total_from([&](void* into) {
    stream_total({number_arithmetic{asked_.op, output}, shapes::flat{}},
                 {.init = init(), .total = elements::at(into, output)}, state);
  });
}

scalar scan_settings::total(const dynamic_stream& stream) const {
  return total_from([&](void* into) { stream.total(into); });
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
