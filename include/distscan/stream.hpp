// A scan over data that comes in rounds.
#pragma once

#include "distscan/scan.hpp"

namespace distscan {

/// Each round continues from the last one's unrounded total, so the results are those of one scan
/// over all rounds. After a round has thrown, every later one throws. The communicator must outlive
/// the stream.
template <class T, class Op = plus>
class stream {
 public:
  /// Not collective.
  template <class Init = default_init>
  explicit stream(const context& where, Op op = {}, const Init& init = {})
      : where_(where), op_(std::move(op)), init_(keep(init)) {
    detail::check_types<T, T, Op, Init>();
    if constexpr (!detail::built_in<T, Op>) {  // an init that does not fit fails the first round
      detail::custom<T, Op> arithmetic(op_, nullptr, false);
      rounds_.total = detail::seed(arithmetic, init);
    }
  }

  /// Collective. Scans one round, and returns the total so far.
  template <class In, class Out>
  T inclusive_scan(In&& in, Out&& out) {
    return round(detail::form::inclusive, in, out);
  }

  template <class In, class Out>
  T exclusive_scan(In&& in, Out&& out) {
    return round(detail::form::exclusive, in, out);
  }

 private:
  // A built-in operator takes `init` in its own type, so that it is neither rounded nor wrapped.
  using kept = std::conditional_t<detail::built_in<T, Op>, detail::any_number, T>;

  template <class Init>
  static kept keep(const Init& init) {
    if constexpr (detail::built_in<T, Op>) {
      return detail::any_number(detail::init_of(init));
    } else {
      return detail::prototype_from<T>(init);
    }
  }

  template <class In, class Out>
  T round(detail::form kind, In& in, Out& out) {
    static_assert(std::is_same_v<detail::element_of<Out>, T>,
                  "distscan: the output of a stream<T> must have elements of type T");
    return detail::scan({where_, detail::array_radix}, kind, in, out, op_, init_, &rounds_);
  }

  context where_;
  Op op_;
  kept init_;
  detail::stream_state rounds_;
};

}  // namespace distscan
