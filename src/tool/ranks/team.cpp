#include "ranks/team.hpp"

#include <boost/mpi/collectives/all_reduce.hpp>

namespace distscan::tool {

team::team() {
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split_type(comm_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  on_one_host_ =
      boost::mpi::communicator(host, boost::mpi::comm_take_ownership).size() == comm_.size();
}

void team::attempt_in_turn(std::function<void()> write) {
  catch_up();
  postponed_ = std::move(write);
  if (rank() % 2 == 0) catch_up();
}

void team::catch_up() {
  if (postponed_) attempt(std::exchange(postponed_, nullptr));
}

void team::agree() {
  catch_up();
  const int mine = failure_ ? comm_.rank() : comm_.size();
  const int first = boost::mpi::all_reduce(comm_, mine, boost::mpi::minimum<int>());
  if (first == comm_.size()) return;
  std::string message = failure_ ? failure_->what() : "";
  int status = failure_ ? failure_->status : 0;
  failure_.reset();
  boost::mpi::broadcast(comm_, message, first);
  boost::mpi::broadcast(comm_, status, first);
  throw failure(message, status);
}

std::vector<std::string> team::share(const std::string& mine) {
  std::vector<std::string> all;
  for (const std::size_t length : share(mine.size())) {
    const int owner = static_cast<int>(all.size());
    all.push_back(owner == comm_.rank() ? mine : std::string(length, '\0'));
    constexpr std::size_t longest_message = 1 << 30;
    for (std::size_t sent = 0; sent < length; sent += longest_message) {
      const auto count = static_cast<int>(std::min(length - sent, longest_message));
      boost::mpi::broadcast(comm_, all.back().data() + sent, count, owner);
    }
  }
  return all;
}

}  // namespace distscan::tool
