#include "distscan/detail/comm/channel.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "distscan/detail/fault.hpp"

namespace distscan::detail {
namespace {

// The receiver takes the first piece of a message blind. If that is full, the length of the
// rest comes next.
constexpr std::size_t first_piece = 17408;                   // 16 KiB and its envelopes
constexpr std::size_t largest_piece = std::size_t{1} << 30;  // MPI counts are int
constexpr std::size_t largest_kept_buffer = std::size_t{8} << 20;

void check(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  fault{errc::mpi, text.data()}.raise();
}

void trim(writer& buffer) {
  if (buffer.capacity() > largest_kept_buffer) buffer = writer();
}

bool has_started() {
  int started = 0;
  MPI_Initialized(&started);
  return started != 0;
}

bool has_ended() {
  int ended = 0;
  MPI_Finalized(&ended);
  return ended != 0;
}

void refuse_if(bool condition, const char* cause) {
  if (condition) fault{errc::invalid_argument, cause}.raise();
}

std::atomic<std::uint64_t> drop_count = 0;  // of channels that have been freed

// The communicators that have a channel. Each has an attribute, whose deletion frees the channel.
// MPI_Finalize deletes the attributes of MPI_COMM_SELF alone, so one of those deletes the rest.
class registry {
 public:
  static registry& get() {
    static auto* const instance = new registry;  // must outlive an MPI_Finalize run at exit
    return *instance;
  }

  channel* find(MPI_Comm comm) {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(comm);
    return found != entries_.end() ? found->second.link : nullptr;
  }

  // Each attribute has a key of its own, since keys die with the MPI session that made them.
  channel& add(MPI_Comm comm) {
    auto made = std::make_unique<channel>(comm);
    int key = MPI_KEYVAL_INVALID;
    check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, drop_one, &key, this));
    check(MPI_Comm_set_attr(comm, key, made.get()));
    if (has_started()) std::call_once(watching_, [this] { watch_for_finalize(); });
    const std::scoped_lock lock(mutex_);
    entries_[comm] = {made.get(), key};
    return *made.release();
  }

 private:
  struct entry {
    channel* link;
    int key;
  };

  void watch_for_finalize() {
    int key = MPI_KEYVAL_INVALID;
    check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, drop_all, &key, this));
    check(MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr));
    check(MPI_Comm_free_keyval(&key));
  }

  static int drop_one(MPI_Comm comm, int key, void* value, void* self) {
    ++drop_count;
    const std::unique_ptr<channel> dropped(static_cast<channel*>(value));
    if (!has_ended()) MPI_Comm_free_keyval(&key);
    auto& all = *static_cast<registry*>(self);
    const std::scoped_lock lock(all.mutex_);
    all.entries_.erase(comm);
    return MPI_SUCCESS;
  }

  static int drop_all(MPI_Comm /*comm*/, int /*key*/, void* /*value*/, void* self) {
    ++drop_count;
    if (has_ended()) return MPI_SUCCESS;  // SimGrid gets here too late, and cleans up itself
    for (const auto& [comm, cached] : std::exchange(static_cast<registry*>(self)->entries_, {})) {
      if (comm != MPI_COMM_SELF) MPI_Comm_delete_attr(comm, cached.key);
    }
    return MPI_SUCCESS;
  }

  std::once_flag watching_;
  std::mutex mutex_;
  std::unordered_map<MPI_Comm, entry> entries_;
};

}  // namespace

channel& channel::of(MPI_Comm comm) {
  // The registry's lock would slow every short call. A handle can be reused only after its channel
  // has gone, and all have gone after MPI_Finalize.
  thread_local struct {
    MPI_Comm comm;
    channel* link;
    std::uint64_t drops;
  } last{};
  const std::uint64_t drops = drop_count.load(std::memory_order_acquire);
  if (last.link != nullptr && last.comm == comm && last.drops == drops) return *last.link;

  // Any other communicator that exists before MPI_Init comes from an MPI session.
  const bool needs_init = comm == MPI_COMM_WORLD || comm == MPI_COMM_SELF;
  refuse_if((needs_init && !has_started()) || has_ended(),
            "called before MPI_Init or after MPI_Finalize");
  refuse_if(comm == MPI_COMM_NULL, "the communicator is MPI_COMM_NULL");
  registry& all = registry::get();
  channel* cached = all.find(comm);
  last = {comm, cached != nullptr ? cached : &all.add(comm), drops};
  return *last.link;
}

channel::channel(MPI_Comm caller) {
  int is_inter = 0;
  check(MPI_Comm_test_inter(caller, &is_inter));
  refuse_if(is_inter != 0, "an intercommunicator has no single order to scan in");
  check(MPI_Comm_rank(caller, &rank_));
  check(MPI_Comm_size(caller, &size_));
  if (size_ == 1) return;

  // Unlike MPI_Comm_dup, this does not run the caller's attribute callbacks.
  MPI_Group everyone = MPI_GROUP_NULL;
  check(MPI_Comm_group(caller, &everyone));
  const int status = MPI_Comm_create(caller, everyone, &comm_);
  MPI_Group_free(&everyone);
  check(status);
}

channel::~channel() {
  if (comm_ != MPI_COMM_NULL && !has_ended()) MPI_Comm_free(&comm_);
}

writer& channel::compose() {
  if (composed_ == outbox_.size()) outbox_.emplace_back();
  message& next = outbox_[composed_++];
  next.bytes.truncate(0);
  next.rest.reset();
  return next.bytes;
}

void channel::send(int to) {
  message& last = outbox_[composed_ - 1];
  const std::span bytes(reinterpret_cast<const char*>(last.bytes.data()), last.bytes.size());
  post(to, bytes.data(), std::min(bytes.size(), first_piece));
  if (bytes.size() < first_piece) return;
  if (!last.rest) last.rest = std::make_unique<std::size_t>(bytes.size() - first_piece);
  post(to, last.rest.get(), sizeof(std::size_t));
  send_bytes(to, bytes.subspan(first_piece));
}

reader channel::receive(int from) {
  inbox_.truncate(0);
  MPI_Status status;
  int length = first_piece;
  check(MPI_Recv(inbox_.extend(length), length, MPI_BYTE, from, 0, comm_, &status));
  MPI_Get_count(&status, MPI_BYTE, &length);
  if (length == first_piece) {
    std::size_t rest = 0;
    receive_bytes(from, {reinterpret_cast<char*>(&rest), sizeof rest});
    receive_bytes(from, {reinterpret_cast<char*>(inbox_.extend(rest)), rest});
  }
  return reader(inbox_.data());
}

void channel::flush() {
  for (MPI_Request& request : requests_) check(MPI_Wait(&request, MPI_STATUS_IGNORE));
  requests_.clear();
  for (; composed_ > 0; --composed_) trim(outbox_[composed_ - 1].bytes);
  trim(inbox_);
}

void channel::send_bytes(int to, std::span<const char> outgoing) {
  for (std::size_t at = 0; at < outgoing.size(); at += largest_piece) {
    post(to, &outgoing[at], std::min(outgoing.size() - at, largest_piece));
  }
}

void channel::receive_bytes(int from, std::span<char> incoming) {
  for (std::size_t at = 0; at < incoming.size(); at += largest_piece) {
    const auto length = static_cast<int>(std::min(incoming.size() - at, largest_piece));
    check(MPI_Recv(&incoming[at], length, MPI_BYTE, from, 0, comm_, MPI_STATUS_IGNORE));
  }
}

std::span<char> channel::scratch(std::size_t bytes) {
  scratch_.truncate(0);
  return {reinterpret_cast<char*>(scratch_.extend(bytes)), bytes};
}

void channel::trim_scratch() { trim(scratch_); }

void channel::post(int to, const void* data, std::size_t length) {
  check(
      MPI_Isend(data, static_cast<int>(length), MPI_BYTE, to, 0, comm_, &requests_.emplace_back()));
}

}  // namespace distscan::detail
