#include "distscan/detail/fault.hpp"

namespace distscan::detail {
namespace {

// This is made while there is still memory. Copying an `error` takes none.
const error no_memory_error(errc::exception, "distscan: a rank ran out of memory");

/// So that a failure fits the first piece of a message.
constexpr std::size_t longest_cause = 4000;

}  // namespace

void outcome::share(counted* other) noexcept {
  shared_ = other;
  ++shared_->owners;
}

void outcome::release() noexcept {
  if (--shared_->owners == 0) delete shared_;
}

outcome outcome::out_of_memory() noexcept {
  static counted lasting{{.code = errc::exception, .cause = {}, .is_out_of_memory = true}, 1};
  outcome result;
  result.share(&lasting);
  return result;
}

outcome outcome::current() noexcept {
  outcome result;
  const auto keep = [&](fault failure) {
    failure.cause.resize(std::min(failure.cause.size(), longest_cause));
    auto made = std::make_unique<counted>();
    made->failure = std::move(failure);
    result.share(made.release());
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
  message.put(is_out_of_memory);
  if (is_out_of_memory) return;
  message.put(code);
  message.put(index);
  message.put(rank >= 0 ? rank : sender);
  message.put(is_total);
  message.put(cause.size());
  message.append(cause.data(), cause.size());
}

outcome outcome::unpack(reader& message) noexcept {
  try {
    if (message.get<std::uint8_t>() != 0) return out_of_memory();
    fault received{message.get<errc>(),
                   {},
                   message.get<std::int64_t>(),
                   message.get<int>(),
                   message.get<std::uint8_t>() != 0};
    const auto length = message.get<std::size_t>();
    received.cause.assign(message.take(length), length);
    throw received;
  } catch (...) {
    return current();
  }
}

void fault::raise(int own_rank) const {
  if (is_out_of_memory) throw error(no_memory_error);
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
