#include "distscan/detail/comm/channel.hpp"

#include "comm/mpi_errors.hpp"

namespace distscan::detail {
namespace {

// The receiver takes the first piece of a message blind. If that is full, the length of the
// rest comes next, and then the rest in later pieces.
constexpr std::size_t first_piece = 17408;  // 16 KiB and its envelopes
constexpr std::size_t later_piece = std::size_t{1} << 20;
constexpr std::size_t largest_piece = std::size_t{1} << 30;  // MPI counts are int
constexpr std::size_t largest_kept_buffer = std::size_t{8} << 20;

/// No rank meets more than this many others in a sweep, at any radix.
constexpr std::size_t most_peers = 512;

/// Where a rank with no memory receives the later pieces. Nothing reads it, so threads may share
/// it. A shorter receive would not do, since Open MPI writes past the end of one.
std::array<char, later_piece> sink;

/// Returns whether it has freed the buffer.
bool free_if_large(writer& buffer) {
  if (buffer.capacity() <= largest_kept_buffer) return false;
  buffer = writer();
  return true;
}

}  // namespace

channel::channel(MPI_Comm caller) {
  check(MPI_Comm_rank(caller, &rank_));
  check(MPI_Comm_size(caller, &size_));
  // What a sweep that carries only failures needs.
  inbox_.reserve(first_piece);
  reserve_requests(0);
  scratch(area::envelopes, 128 * (std::min<std::size_t>(size_, most_peers) + 100));
}

// Enough to send such a message to every peer, and for the halves of a vector.
void channel::reserve_requests(std::size_t bytes) {
  const std::size_t pieces = bytes < first_piece ? 1 : 3 + bytes / later_piece;
  requests_.reserve(pieces * std::min<std::size_t>(size_, most_peers) + 64);
}

// Unlike MPI_Comm_dup, this does not run the caller's attribute callbacks.
void channel::connect(MPI_Comm caller, bool checks_calls) {
  checks_calls_ = checks_calls;
  if (size_ == 1) return;
  MPI_Group everyone = MPI_GROUP_NULL;
  check(MPI_Comm_group(caller, &everyone));
  const int status = MPI_Comm_create(caller, everyone, &comm_);
  MPI_Group_free(&everyone);
  check(status);
}

channel::~channel() {
  if (comm_ != MPI_COMM_NULL && !has_ended()) MPI_Comm_free(&comm_);
}

void channel::grow(std::size_t messages, std::size_t bytes) {
  reserved_messages_ = 0;
  outbox_.resize(std::max(outbox_.size(), messages));
  for (writer& message : std::span(outbox_).first(messages))
    message.reserve(bytes + sizeof(std::size_t));
  if (bytes >= first_piece) long_inbox_.reserve(bytes);
  reserve_requests(bytes);
  reserved_messages_ = messages;
  reserved_bytes_ = bytes;
}

// The length of a long message's rest is kept just past its end, where MPI can read it later.
void channel::seal(writer& message) {
  const std::size_t size = message.size();
  if (size >= first_piece) {
    reserve_requests(size);
    message.put(size - first_piece);
  }
  outgoing_ = {reinterpret_cast<const char*>(message.data()), size};
  ++composed_;
}

void channel::compose_byte(std::uint8_t byte) noexcept {
  static constexpr std::array<char, 16> bytes{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  outgoing_ = {&bytes[byte], 1};
}

void channel::send(int to) {
  post(to, outgoing_.data(), std::min(outgoing_.size(), first_piece));
  if (outgoing_.size() < first_piece) return;
  post(to, outgoing_.data() + outgoing_.size(), sizeof(std::size_t));
  for (std::size_t at = first_piece; at < outgoing_.size(); at += later_piece) {
    post(to, &outgoing_[at], std::min(outgoing_.size() - at, later_piece));
  }
}

reader channel::receive(int from, outcome& lost) {
  for (;;) {
    MPI_Status status;
    int length = first_piece;
    check(MPI_Recv(inbox_.data(), length, MPI_BYTE, from, MPI_ANY_TAG, comm_, &status));
    MPI_Get_count(&status, MPI_BYTE, &length);
    const reader message = length < static_cast<int>(first_piece)
                               ? reader(inbox_.data(), length)
                               : receive_rest(from, status.MPI_TAG, lost);
    if (status.MPI_TAG == tag_) return message;
  }
}

reader channel::receive_rest(int from, int tag, outcome& lost) {
  const auto receive_piece = [&](void* into, std::size_t length) {
    check(MPI_Recv(into, static_cast<int>(length), MPI_BYTE, from, tag, comm_, MPI_STATUS_IGNORE));
  };
  std::size_t rest = 0;
  receive_piece(&rest, sizeof rest);
  outcome no_room;
  attempt(no_room, [&] { long_inbox_.reserve(first_piece + rest); });
  for (std::size_t at = 0; at < rest; at += later_piece) {
    char* const into =
        no_room ? sink.data() : reinterpret_cast<char*>(long_inbox_.data()) + first_piece + at;
    receive_piece(into, std::min(rest - at, later_piece));
  }
  lost.keep_first(no_room);
  if (no_room) return {inbox_.data(), first_piece};
  std::copy_n(inbox_.data(), first_piece, long_inbox_.data());
  return {long_inbox_.data(), first_piece + rest};
}

void channel::flush() {
  for (MPI_Request& request : requests_) check(MPI_Wait(&request, MPI_STATUS_IGNORE));
  requests_.clear();
  bool has_freed = free_if_large(long_inbox_);
  for (; composed_ > 0; --composed_) has_freed |= free_if_large(outbox_[composed_ - 1]);
  if (has_freed) reserved_messages_ = 0;
}

void channel::send_bytes(int to, std::span<const char> outgoing) {
  for (std::size_t at = 0; at < outgoing.size(); at += largest_piece) {
    post(to, &outgoing[at], std::min(outgoing.size() - at, largest_piece));
  }
}

void channel::receive_bytes(int from, std::span<char> incoming) {
  for (std::size_t at = 0; at < incoming.size(); at += largest_piece) {
    const auto length = static_cast<int>(std::min(incoming.size() - at, largest_piece));
    check(MPI_Recv(&incoming[at], length, MPI_BYTE, from, tag_, comm_, MPI_STATUS_IGNORE));
  }
}

void channel::trim() {
  for (const area each : {area::carries, area::vectors})
    free_if_large(areas_[static_cast<std::size_t>(each)]);
}

void channel::post(int to, const void* data, std::size_t length) {
  check(MPI_Isend(data, static_cast<int>(length), MPI_BYTE, to, tag_, comm_,
                  &requests_.emplace_back()));
}

}  // namespace distscan::detail
