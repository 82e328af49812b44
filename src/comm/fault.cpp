#include "distscan/detail/fault.hpp"

namespace distscan::detail {
namespace {

// These are made while there is still memory. Copying an `error` takes none.
const fault no_memory{errc::exception, "a rank ran out of memory"};
const error no_memory_error(no_memory.code, "distscan: " + no_memory.cause);

/// So that a failure fits the first piece of a message.
constexpr std::size_t longest_cause = 4000;

}  // namespace

outcome outcome::out_of_memory() noexcept {
  outcome result;
  result.failure_ = {std::shared_ptr<void>(), &no_memory};
  return result;
}

outcome outcome::current() noexcept {
  outcome result;
  const auto keep = [&](fault failure) {
    failure.cause.resize(std::min(failure.cause.size(), longest_cause));
    result.failure_ = std::make_shared<const fault>(std::move(failure));
  };
  try {
    try {
      throw;
    } catch (const fault& ours) {
      keep(ours);
    } catch (const std::bad_alloc&) {
      return out_of_memory();
    } catch (const std::exception& other) {
      keep({errc::exception, other.what()});
    } catch (...) {
      keep({errc::exception, "an exception that is not a std::exception"});
    }
  } catch (const std::bad_alloc&) {
    return out_of_memory();
  }
  return result;
}

void fault::pack(writer& message, int sender) const {
  message.put(this == &no_memory);
  if (this == &no_memory) return;
  message.put(code);
  message.put(index);
  message.put(rank >= 0 ? rank : sender);
  message.put(is_total);
  message.put(cause.size());
  message.append(cause.data(), cause.size());
}

fault fault::unpack(reader& message) {
  if (message.get<std::uint8_t>() != 0) throw std::bad_alloc();
  fault received{message.get<errc>(),
                 {},
                 message.get<std::int64_t>(),
                 message.get<int>(),
                 message.get<std::uint8_t>() != 0};
  const auto length = message.get<std::size_t>();
  received.cause.assign(message.take(length),
                        length);  // if this throws, the message is passed over
  return received;
}

void fault::raise(int own_rank) const {
  if (this == &no_memory) throw error(no_memory_error);
  const int named = rank >= 0 ? rank : own_rank;
  try {
    std::string text = "distscan: ";
    if (named >= 0) text += "rank " + std::to_string(named) + ": ";
    if (index >= 0) {
      text += code == errc::input_overflow ? "the input" : is_total ? "the total" : "the result";
      text += " at index " + std::to_string(index) + " ";
    }
    throw error(code, text + cause, named, index);
  } catch (const std::bad_alloc&) {
    throw error(no_memory_error);
  }
}

}  // namespace distscan::detail
