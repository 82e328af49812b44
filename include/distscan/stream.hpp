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
      : where_(where), op_(std::move(op)), init_(detail::engine<T, Op>::keep(init, op_, state_)) {
    detail::check_types<T, T, Op, Init>();
  }

  /// Collective. Scans one round, and returns the total so far.
  template <class In, class Out>
  T inclusive_scan(In&& in, Out&& out) {
    return round(scan_kind::inclusive, in, out);
  }

  template <class In, class Out>
  T exclusive_scan(In&& in, Out&& out) {
    return round(scan_kind::exclusive, in, out);
  }

 private:
  template <class In, class Out>
  T round(scan_kind kind, In& in, Out& out) {
    static_assert(std::is_same_v<detail::element_of<Out>, T>,
                  "distscan: the output of a stream<T> must have elements of type T");
    return detail::scan(where_, shapes::flat{kind}, in, out, op_, init_, &state_);
  }

  context where_;
  Op op_;
  scan_state state_;
  detail::engine<T, Op>::kept_init init_;
};

}  // namespace distscan
