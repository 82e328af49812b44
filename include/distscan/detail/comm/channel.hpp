// Bytes between ranks, on a private copy of the caller's communicator.
#pragma once

#include <mpi.h>

#include <memory>
#include <span>

#include "distscan/detail/comm/wire.hpp"
#include "distscan/detail/export.hpp"

namespace distscan::detail {

/// One for each communicator, cached on it and freed with it. Messages of any length arrive in the
/// order sent. Once its buffers have grown, it allocates nothing.
class DISTSCAN_EXPORT channel {
 public:
  /// Collective on the first call for `comm`. Throws if `comm` cannot be scanned on.
  static channel& of(MPI_Comm comm);

  explicit channel(MPI_Comm caller);
  channel(const channel&) = delete;
  channel& operator=(const channel&) = delete;
  ~channel();

  int rank() const { return rank_; }
  int size() const { return size_; }

  /// Starts a new message, to be filled before the next `send`.
  writer& compose();

  /// Posts the message last composed. It may go to several ranks.
  void send(int to);

  /// Waits for a message, which can be read until the next `receive`.
  reader receive(int from);

  /// Waits until everything posted has left. Every use of the channel ends with this.
  void flush();

  /// Bytes whose length both sides know, which need no copy. Those sent must stay until `flush`.
  void send_bytes(int to, std::span<const char> outgoing);
  void receive_bytes(int from, std::span<char> incoming);

  /// Room that lasts until the next call of either. Fresh memory would cost more than the messages.
  std::span<char> scratch(std::size_t bytes);
  void trim_scratch();

 private:
  struct message {
    writer bytes;
    std::unique_ptr<std::size_t> rest;  // of a long one; MPI reads it while `outbox_` may move
  };

  void post(int to, const void* data, std::size_t length);

  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  writer inbox_;
  writer scratch_;
  std::vector<message> outbox_;
  std::size_t composed_ = 0;
  std::vector<MPI_Request> requests_;
};

}  // namespace distscan::detail
