// The one exception that distscan throws.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "distscan/detail/export.hpp"

namespace distscan {

enum class errc : std::uint8_t {
  invalid_argument = 1,  // a bad range, communicator or option
  unsupported,           // a pairing of types and operator that has no meaning
  result_overflow,       // an integer result does not fit the output type
  input_overflow,        // an input does not fit the output type
  init_overflow,         // the initial value does not fit the output type
  exception,             // an operator, a range or an allocation threw
  mpi,                   // an MPI call failed
};

class DISTSCAN_EXPORT error : public std::runtime_error {
 public:
  error(errc code, const std::string& message, int rank = -1, std::int64_t index = -1)
      : std::runtime_error(message), code_(code), rank_(rank), index_(index) {}

  errc code() const noexcept { return code_; }

  /// The rank where the cause lies, or -1 if it lies with no one rank.
  int rank() const noexcept { return rank_; }

  /// The first global index that does not fit, or -1 if the cause is not one element.
  std::int64_t index() const noexcept { return index_; }

 private:
  errc code_;
  int rank_;
  std::int64_t index_;
};

}  // namespace distscan
