// Bytes between ranks, on a private copy of the caller's communicator.
#pragma once

#include <mpi.h>

#include <span>
#include <vector>

#include "distscan/detail/fault.hpp"

namespace distscan::detail {

/// One for each communicator, cached on it and freed with it. Messages of any length arrive in the
/// order sent. Once its buffers have grown, it allocates nothing. It can always send a single byte
/// and receive any message, so a rank with no memory left still takes part in a sweep.
class DISTSCAN_EXPORT channel {
 public:
  /// Memory that outlasts a call, since fresh memory would cost more than the messages.
  enum class area : std::uint8_t { envelopes, carries, vectors };

  /// Collective on the first call for `comm`. Throws if `comm` cannot be scanned on.
  static channel& of(MPI_Comm comm);

  explicit channel(MPI_Comm caller);
  channel(const channel&) = delete;
  channel& operator=(const channel&) = delete;
  ~channel();

  /// Collective. Makes the private communicator.
  void connect(MPI_Comm caller, bool checks_calls);

  int rank() const { return rank_; }
  int size() const { return size_; }

  /// Whether DISTSCAN_CHECK was set on any rank.
  bool checks_calls() const { return checks_calls_; }

  /// Starts a sweep. Messages are tagged with its number, and `receive` drops those of other
  /// sweeps, which calls on different trees leave behind.
  void begin_sweep() { tag_ = (tag_ + 1) % 32768; }

  /// Makes room to send so many messages of up to `bytes`, and to receive one.
  void reserve(std::size_t messages, std::size_t bytes) {
    if (messages > reserved_messages_ || bytes > reserved_bytes_) [[unlikely]]
      grow(messages, bytes);
  }

  /// Makes the next message with `fill(writer&)`. If that throws, another may be composed instead.
  template <class Fill>
  void compose(Fill fill) {
    if (composed_ == outbox_.size()) outbox_.emplace_back();
    writer& message = outbox_[composed_];
    message.truncate(0);
    fill(message);
    seal(message);
  }

  /// The next message is this one byte, which must be below 16. It needs no memory.
  void compose_byte(std::uint8_t byte) noexcept;

  /// Posts the message last composed. It may go to several ranks.
  void send(int to);

  /// Waits for a message, which can be read until the next `receive`. If there is no room for a
  /// long one, this keeps only its start, and sets `lost`.
  reader receive(int from, outcome& lost);

  /// Waits until everything posted has left. Every use of the channel ends with this.
  void flush();

  /// Bytes whose length both sides know, which need no copy. Those sent must stay until `flush`.
  void send_bytes(int to, std::span<const char> outgoing);
  void receive_bytes(int from, std::span<char> incoming);

  /// Room that lasts until the next call for that area, or until `trim`.
  std::span<char> scratch(area which, std::size_t bytes) {
    writer& room = areas_[static_cast<std::size_t>(which)];
    room.reserve(bytes);
    return {reinterpret_cast<char*>(room.data()), bytes};
  }

  /// Frees the carries and the vectors if they are large.
  void trim();

 private:
  void grow(std::size_t messages, std::size_t bytes);
  void seal(writer& message);
  reader receive_rest(int from, int tag, outcome& lost);
  void post(int to, const void* data, std::size_t length);
  void reserve_requests(std::size_t bytes);

  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  int tag_ = 0;
  bool checks_calls_ = false;
  writer inbox_, long_inbox_;
  std::array<writer, 3> areas_;
  std::vector<writer> outbox_;
  std::size_t composed_ = 0;
  std::span<const char> outgoing_;
  std::size_t reserved_messages_ = 0, reserved_bytes_ = 0;
  std::vector<MPI_Request> requests_;
};

}  // namespace distscan::detail
