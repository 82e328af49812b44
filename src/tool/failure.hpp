// The errors that the tool reports to its user.
#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace distscan::tool {

/// Outside `team::attempt`, every rank must throw the same one.
struct failure : std::runtime_error {
  static constexpr int bad_input = 1;
  static constexpr int bad_usage = 2;

  failure(const std::string& message, int exit_status)
      : std::runtime_error(message), status(exit_status) {}

  int status;
};

template <class... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  throw failure(fmt::format(message, std::forward<Arguments>(arguments)...), failure::bad_input);
}

template <class... Arguments>
[[noreturn]] void misuse(fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  throw failure(fmt::format(message, std::forward<Arguments>(arguments)...), failure::bad_usage);
}

/// Quotes the start of a file's text for a message, with unprintable bytes escaped.
inline std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  return fmt::format("{:?}{}", text.substr(0, longest), text.size() > longest ? "..." : "");
}

}  // namespace distscan::tool
