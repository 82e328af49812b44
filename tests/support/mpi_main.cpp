// Runs every test on every rank. Rank 0 prints, and fails any test that failed anywhere.
#include <gtest/gtest.h>
#include <mpi.h>

#include <numeric>
#include <string>
#include <vector>

namespace {

class failure_gatherer : public testing::EmptyTestEventListener {
 public:
  // Its own communicator, so that it cannot meet a test's messages.
  explicit failure_gatherer(MPI_Comm comm) : comm_(comm) {
    MPI_Comm_rank(comm_, &rank_);
    MPI_Comm_size(comm_, &size_);
  }

  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (rank_ == 0 || !result.failed() || report_.size() > 2000) return;
    report_ += "rank " + std::to_string(rank_) + ", line " + std::to_string(result.line_number()) +
               ": " + result.message() + "\n";
  }

  void OnTestEnd(const testing::TestInfo& /*test*/) override {
    const auto length = static_cast<int>(report_.size());
    std::vector<int> lengths(size_);
    std::vector<int> starts(size_);
    MPI_Gather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, 0, comm_);
    std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
    std::string all(starts.back() + lengths.back(), ' ');
    MPI_Gatherv(report_.data(), length, MPI_CHAR, all.data(), lengths.data(), starts.data(),
                MPI_CHAR, 0, comm_);
    report_.clear();
    if (!all.empty()) ADD_FAILURE() << all;
  }

 private:
  MPI_Comm comm_;
  int rank_ = 0;
  int size_ = 0;
  std::string report_;
};

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  testing::InitGoogleTest(&argc, argv);
  MPI_Comm reports = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &reports);
  int rank = 0;
  MPI_Comm_rank(reports, &rank);
  auto& listeners = testing::UnitTest::GetInstance()->listeners();
  if (rank != 0) delete listeners.Release(listeners.default_result_printer());
  listeners.Append(new failure_gatherer(reports));
  const int status = RUN_ALL_TESTS();
  MPI_Comm_free(&reports);
  MPI_Finalize();
  return status;
}
