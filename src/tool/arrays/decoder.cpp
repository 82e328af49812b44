#include "arrays/decoder.hpp"

#include <cmath>

#include "tables/text_formatter.hpp"

namespace distscan::tool {
namespace {

/// Sets `state` wherever `is_marked` holds, and returns whether it ever does.
template <class T>
bool mark(const T* __restrict stored, std::size_t count, cell_state* __restrict states,
          cell_state state, auto is_marked) {
  std::uint8_t any = 0;
  for (std::size_t index = 0; index < count; ++index) {
    const bool found = is_marked(stored[index]);
    any |= static_cast<std::uint8_t>(found);
    states[index] = found ? state : states[index];
  }
  return any != 0;
}

template <class T>
bool is_nan(const T& value) {
  return value != value;  // NOLINT(misc-redundant-expression)
}

}  // namespace

decoder::decoder(conventions meaning, const request& asked, std::string input_name)
    : meaning_(std::move(meaning)),
      input_name_(std::move(input_name)),
      of_missing_(asked.table.carries_over_gaps ? cell_state::skipped : cell_state::gap) {
  for (const std::string& text : asked.missing) {
    const std::optional<scalar> number = parse_scalar(text, dtype::complex_long_double);
    const auto value =
        number ? meaning_.as_stored(number->as<std::complex<long double>>()) : std::nullopt;
    if (!value || (!is_complex(meaning_.type) && text.ends_with('j'))) {
      misuse("--missing {} is not a value of type {}", excerpt(text), name_of(meaning_.type));
    }
    skipped_.push_back(*value);
  }
  if (asked.skip_nan && meaning_.doubtful && !is_integer(meaning_.type))
    skipped_.push_back(*parse_scalar("nan", meaning_.type));
  if (asked.fill_is_missing == true && meaning_.doubtful)
    meaning_.missing.push_back(*meaning_.doubtful);
  if (asked.fill_is_missing) meaning_.doubtful.reset();
}

std::optional<scalar> decoder::marker() const {
  if (meaning_.packed) return std::nullopt;
  if (!meaning_.missing.empty()) return meaning_.missing[0];
  return visit_type(meaning_.type, [&]<class T>(std::type_identity<T>) {  // out of bounds
    return scalar::of(meaning_.least ? std::numeric_limits<T>::lowest()
                                     : std::numeric_limits<T>::max());
  });
}

template <class T>
void decoder::find_states(const T* stored, std::size_t count,
                          std::vector<cell_state>& states) const {
  states.assign(count, cell_state::present);
  const auto mark_equal = [&](const scalar& marker, cell_state state) {
    const T wanted = marker.as<T>();
    if (is_nan(wanted))
      return mark(stored, count, states.data(), state,
                  [](const T& value) { return is_nan(value); });
    return mark(stored, count, states.data(), state,
                [wanted](const T& value) { return value == wanted; });
  };
  // Each later test overrides the earlier ones, so a cell stays in doubt only if no other explains
  // it.
  constexpr auto in_doubt = static_cast<cell_state>(0xff);
  const bool has_doubts = meaning_.doubtful && mark_equal(*meaning_.doubtful, in_doubt);
  bool any = false;
  for (const scalar& marker : skipped_) any |= mark_equal(marker, cell_state::skipped);
  for (const scalar& marker : meaning_.missing) any |= mark_equal(marker, of_missing_);
  if constexpr (!complex_number<T>) {
    if (meaning_.least)
      any |= mark(stored, count, states.data(), of_missing_,
                  [bound = meaning_.least->as<T>()](T value) { return value < bound; });
    if (meaning_.greatest)
      any |= mark(stored, count, states.data(), of_missing_,
                  [bound = meaning_.greatest->as<T>()](T value) { return value > bound; });
  }
  if (has_doubts && std::ranges::contains(states, in_doubt)) {
    misuse(
        "{}: {} is the storage's fill value, so it may be an unwritten cell or data; say which "
        "with --fill-is-missing or --no-fill-is-missing",
        input_name_, to_text({meaning_.type}, meaning_.doubtful->bytes.data()));
  }
  if (!any) states.clear();
}

const char* decoder::decode(const char* stored, std::size_t count,
                            std::vector<cell_state>& states) {
  return visit_type(meaning_.type, [&]<class T>(std::type_identity<T>) -> const char* {
    const auto* values = reinterpret_cast<const T*>(stored);
    if (meaning_.marks_missing() || meaning_.doubtful || !skipped_.empty())
      find_states(values, count, states);
    if constexpr (dtype_of<T> <= dtype::float64) {
      const auto unpack = [&]<class Real>(Real scale, Real offset) {
        unpacked_.resize(std::max(unpacked_.size(), count * sizeof(Real)));
        std::transform(values, values + count, reinterpret_cast<Real*>(unpacked_.data()),
                       [=](T value) { return static_cast<Real>(value) * scale + offset; });
        return unpacked_.data();
      };
      if (const auto& packed = meaning_.packed) {
        return packed->unpacked == dtype::float32
                   ? unpack(static_cast<float>(packed->scale), static_cast<float>(packed->offset))
                   : unpack(packed->scale, packed->offset);
      }
    }
    return stored;
  });
}

}  // namespace distscan::tool
