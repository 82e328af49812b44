#include "distscan/detail/fault.hpp"

namespace distscan::detail {

fault fault::current() {
  try {
    throw;
  } catch (const fault& ours) {
    return ours;
  } catch (const std::exception& other) {
    return {errc::exception, other.what()};
  } catch (...) {
    return {errc::exception, "an exception that is not a std::exception"};
  }
}

void fault::pack(writer& message, int sender) const {
  message.put(code);
  message.put(index);
  message.put(rank >= 0 ? rank : sender);
  message.put(reaches_all);
  message.put(is_total);
  message.put(cause.size());
  message.append(cause.data(), cause.size());
}

fault fault::unpack(reader& message) {
  fault received{message.get<errc>(),         {},
                 message.get<std::int64_t>(), message.get<int>(),
                 message.get<bool>(),         message.get<bool>()};
  const auto length = message.get<std::size_t>();
  received.cause.assign(message.take(length), length);
  return received;
}

std::unique_ptr<fault> outcome::copy_of(const fault& failure) {
  return std::make_unique<fault>(failure);
}

void fault::raise() const {
  std::string text = "distscan: ";
  if (rank >= 0) text += "rank " + std::to_string(rank) + ": ";
  if (index >= 0) {
    text += code == errc::input_overflow ? "the input" : is_total ? "the total" : "the result";
    text += " at index " + std::to_string(index) + " ";
  }
  throw error(code, text + cause, rank, index);
}

}  // namespace distscan::detail
