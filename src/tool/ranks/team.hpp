// The ranks of the job, and how they come to fail together.
#pragma once

#include <algorithm>
#include <boost/mpi/collectives/broadcast.hpp>
#include <boost/mpi/communicator.hpp>
#include <boost/serialization/string.hpp>
#include <cstdint>
#include <functional>
#include <optional>
#include <type_traits>
#include <vector>

#include "failure.hpp"

namespace distscan::tool {

/// Where part `index` starts when `count` things are cut into `parts` nearly equal parts.
constexpr std::uint64_t even_cut(std::uint64_t count, std::uint64_t parts, std::uint64_t index) {
  return count / parts * index + std::min(count % parts, index);
}

class team {
 public:
  team();

  const boost::mpi::communicator& comm() const { return comm_; }
  std::size_t rank() const { return comm_.rank(); }
  std::size_t size() const { return comm_.size(); }
  bool leads() const { return rank() == 0; }
  bool on_one_host() const { return on_one_host_; }

  /// Runs work that may fail on this rank alone, and keeps the failure for `agree`. Until then,
  /// further attempts do nothing.
  void attempt(auto&& work) {
    try {
      if (!failure_) work();
    } catch (const failure& caught) {
      failure_ = caught;
    }
  }

  /// Attempts a write now on even ranks, and on odd ones at their next `agree` or `share`. Writes
  /// to one file queue for its lock, so it pays for half of the ranks to read first.
  void attempt_in_turn(std::function<void()> write);

  /// For when a pass is given up, and the postponed write's data may be gone.
  void drop_postponed() { postponed_ = nullptr; }

  /// Collective: throws the failure of the lowest rank that has one, on all ranks.
  void agree();

  /// Collective: `attempt`, then `agree`.
  void together(auto&& work) {
    attempt(work);
    agree();
  }

  /// Collective: rank 0 does the work, and all ranks get its result or its failure.
  template <class Work>
  auto led(Work&& work) {
    if constexpr (std::is_void_v<std::invoke_result_t<Work>>) {
      if (leads()) attempt(work);
      agree();
    } else {
      std::invoke_result_t<Work> result{};
      led([&] { result = work(); });
      boost::mpi::broadcast(comm_, result, 0);
      return result;
    }
  }

  /// Collective: every rank's value, in rank order.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  std::vector<T> share(const T& mine) {
    catch_up();
    std::vector<T> all(size());
    MPI_Allgather(&mine, sizeof(T), MPI_BYTE, all.data(), sizeof(T), MPI_BYTE, comm_);
    return all;
  }
  std::vector<std::string> share(const std::string& mine);

 private:
  /// Attempts the write that `attempt_in_turn` has postponed, if any.
  void catch_up();

  boost::mpi::communicator comm_;
  bool on_one_host_;
  std::optional<failure> failure_;
  std::function<void()> postponed_;
};

}  // namespace distscan::tool
