#include "scan_settings.hpp"

#include <cmath>
#include <cstdlib>

namespace distscan::tool {
namespace {

/// Reads a number from the front of `text`, and moves `text` past it.
template <real_number T>
std::optional<T> take_real(const char*& text) {
  char* end = nullptr;
  errno = 0;
  const T value = std::is_same_v<T, float>    ? std::strtof(text, &end)
                  : std::is_same_v<T, double> ? std::strtod(text, &end)
                                              : std::strtold(text, &end);
  if (std::exchange(text, end) == end || (errno == ERANGE && std::isinf(value)))
    return std::nullopt;
  return value;
}

template <number T>
std::optional<T> take_number(const char*& text) {
  if constexpr (real_number<T>) {
    return take_real<T>(text);
  } else if constexpr (complex_number<T>) {
    using part = typename T::value_type;
    std::optional<part> real = take_real<part>(text), imaginary = 0;
    if (*text == 'j') {
      std::swap(real, imaginary);
    } else if (*text != '\0') {
      imaginary = take_real<part>(text);
      if (*text != 'j') return std::nullopt;
    }
    if (*text == 'j') ++text;
    return real && imaginary ? std::optional(T(*real, *imaginary)) : std::nullopt;
  } else {
    static_assert(std::numeric_limits<long double>::digits >= 64, "it must hold every integer");
    const std::optional<long double> value = take_real<long double>(text);
    const bool fits = value && *value == std::trunc(*value) &&
                      *value >= std::numeric_limits<T>::min() &&
                      *value <= std::numeric_limits<T>::max();
    return fits ? std::optional(static_cast<T>(*value)) : std::nullopt;
  }
}

}  // namespace

std::optional<scalar> parse_scalar(const std::string& text, dtype type) {
  return visit_type(type, [&]<class T>(std::type_identity<T>) -> std::optional<scalar> {
    const char* rest = text.c_str();
    const std::optional<T> value = take_number<T>(rest);
    if (!value || *rest != '\0') return std::nullopt;
    return scalar::of(*value);
  });
}

dtype default_output_type(operation op, dtype input) {
  if (!is_integer(input) || op > operation::multiplies) return input;
  return integer_type(is_signed_integer(input) || input == dtype::boolean, 8);
}

scan_settings::scan_settings(const request& asked, dtype input_type, dtype output_type,
                             const std::optional<scalar>& missing)
    : input(input_type), output(output_type), asked_(asked), missing_(missing) {
  if (const std::string_view reason = refusal(asked.op, input, output); !reason.empty()) {
    misuse("cannot scan {} into {} with --op {}: {}", name_of(input), name_of(output),
           asked.op_name, reason);
  }
  if (asked.init) init_ = parse_scalar(*asked.init, output);
  if (asked.init && !init_) {
    misuse("--init {} is not a value of type {}; change it, or --out-dtype", excerpt(*asked.init),
           name_of(output));
  }
}

dynamic_stream scan_settings::open(const context& where, dynamic_stream::settings form) const {
  form.input = input;
  form.output = output;
  form.op = asked_.op;
  form.exclusive = asked_.exclusive;
  form.init = init_ ? init_->bytes.data() : nullptr;
  form.missing = missing_ ? missing_->bytes.data() : nullptr;
  form.skip_nan =
      asked_.skip_nan || (missing_ && visit_type(input, [&]<class T>(std::type_identity<T>) {
                            return std::isnan(std::real(missing_->as<T>()));
                          }));
  return {where, form};
}

scalar scan_settings::start() const { return total(open(MPI_COMM_SELF)); }

scalar scan_settings::total(const dynamic_stream& stream) const {
  scalar result;
  try {
    stream.total(result.bytes.data());
  } catch (const error& thrown) {
    fail("{}: in the total, {}", asked_.input == "-" ? "standard input" : asked_.input,
         explain(thrown));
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
