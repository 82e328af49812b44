// Finding the channel of a communicator, and freeing it with the communicator.
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <unordered_map>

#include "comm/mpi_errors.hpp"
#include "distscan/detail/comm/channel.hpp"

namespace distscan::detail {
namespace {

bool has_started() {
  int started = 0;
  MPI_Initialized(&started);
  return started != 0;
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
    // It must outlive an MPI_Finalize that runs at exit, and making it must not fail.
    alignas(registry) static std::array<std::byte, sizeof(registry)> room;
    static auto* const instance = new (room.data()) registry;
    return *instance;
  }

  channel* find(MPI_Comm comm) {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(comm);
    return found != entries_.end() ? found->second.link : nullptr;
  }

  // Each attribute has a key of its own, since keys die with the MPI session that made them.
  channel& add(MPI_Comm comm) {
    int is_inter = 0;
    check(MPI_Comm_test_inter(comm, &is_inter));
    refuse_if(is_inter != 0, "an intercommunicator has no single order to scan in");

    // All memory is taken before the ranks commit themselves to the collective that follows.
    std::unique_ptr<channel> made;
    const char* setting = std::getenv("DISTSCAN_CHECK");
    std::array<int, 2> failed_and_checks{0, setting != nullptr && std::string_view(setting) == "1"};
    try {
      made = std::make_unique<channel>(comm);
      const std::scoped_lock lock(mutex_);
      entries_[comm] = {};
    } catch (const std::bad_alloc&) {
      failed_and_checks[0] = 1;
    }
    check(MPI_Allreduce(MPI_IN_PLACE, failed_and_checks.data(), 2, MPI_INT, MPI_MAX, comm));
    if (failed_and_checks[0] != 0) outcome::out_of_memory()->raise();
    made->connect(comm, failed_and_checks[1] != 0);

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
    channel* link = nullptr;  // null if making it failed
    int key = MPI_KEYVAL_INVALID;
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
      if (comm != MPI_COMM_SELF && cached.link != nullptr) MPI_Comm_delete_attr(comm, cached.key);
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

}  // namespace distscan::detail
