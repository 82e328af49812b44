// What a call takes from the heap and the stack, and what happens when the heap runs out.
#include <pthread.h>

#include <thread>

#include "support/calls.hpp"
#include "support/data.hpp"
#include "support/heap.hpp"
#include "support/ranks.hpp"

namespace {

using namespace support;

template <class Work>
heap_watch watch(Work work, heap_watch seen = {}) {
  watched_heap = &seen;
  work();
  watched_heap = nullptr;
  return seen;
}

int sum_over_ranks(int value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return value;
}

// Returns whether the call got as far as that allocation. A new thread and a new communicator have
// none of the buffers that the library keeps.
bool survives_failure(const sample_call& call, int victim, std::size_t first, std::size_t last) {
  SCOPED_TRACE(call.name + ", allocation " + std::to_string(first) + " of rank " +
               std::to_string(victim));
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  heap_watch plan;
  if (rank() == victim) plan = {.first_to_fail = first, .last_to_fail = last};
  std::optional<distscan::error> failure;
  bool is_right = false;
  std::jthread([&] {
    plan = watch([&] { failure = error_from([&] { is_right = call.run(comm); }); }, plan);
  }).join();
  EXPECT_TRUE(failure ? failure->code() == distscan::errc::exception : is_right)
      << (failure ? failure->what() : "");
  const int failed = sum_over_ranks(failure ? 1 : 0);
  EXPECT_TRUE(failed == 0 || failed == size() || !call.fails_together) << failed << " ranks failed";
  EXPECT_TRUE(call.run(comm));
  MPI_Comm_free(&comm);
  return sum_over_ranks(plan.allocations > plan.first_to_fail ? 1 : 0) > 0;
}

TEST(Memory, ARankThatRunsOutLeavesNobodyWaiting) {
  // Without DISTSCAN_STRESS, larger communicators take a share of the calls, and one victim for
  // each.
  const bool is_thorough = size() <= 2 || std::getenv("DISTSCAN_STRESS") != nullptr;
  int turn = 0;
  for (const sample_call& call : sample_calls()) {
    if (++turn % (is_thorough ? 1 : size() * size() / 4) != 0) continue;
    call.run(MPI_COMM_WORLD);  // which makes its static data
    for (int victim = 0; victim < size(); ++victim) {
      if (!is_thorough && victim != turn * 7 / 3 % size()) continue;
      std::size_t first = 0;
      while (survives_failure(call, victim, first, first) &&
             survives_failure(call, victim, first, SIZE_MAX))
        ++first;
      EXPECT_GT(first, 0U);
    }
  }
}

TEST(Memory, PrefixAllocatesNothing) {
  const auto calls = [] {
    distscan::prefix(MPI_COMM_WORLD, rank());
    distscan::prefix(MPI_COMM_WORLD, std::ldexp(1.1, 70 * rank()));
    distscan::prefix(MPI_COMM_WORLD, rank(), [](int a, int b) { return a ^ b; }, 0);
  };
  calls();
  EXPECT_EQ(watch(calls).allocations, 0U);
}

TEST(Memory, AnArrayScanNeedsNoCopyOfTheBlock) {
  std::mt19937_64 random(rank());
  auto data = make_data<double>("all exponents", 400000, random);
  heap_watch seen;
  std::jthread([&] {
    seen =
        watch([&] { distscan::exclusive_scan({MPI_COMM_WORLD, {.reverse = true}}, data, data); });
  }).join();
  EXPECT_LT(seen.bytes_allocated, 500000U);
}

TEST(Memory, PrefixEachHasOneBoundOnAnyRankCount) {
  std::mt19937_64 random(rank());
  auto values = make_data<double>("all exponents", 150000, random), totals = values;
  EXPECT_LT(watch([&] { distscan::prefix_each(MPI_COMM_WORLD, values, values, totals); }).most_held,
            16 << 20);
}

// Runs the call on a stack that is full of a pattern, and sees how much of that is gone.
std::size_t stack_used_by(bool (*call)(MPI_Comm), MPI_Comm comm, std::size_t room = 1 << 20) {
  struct trial {
    bool (*call)(MPI_Comm);
    MPI_Comm comm;
    const char* top = nullptr;
  } run{call, comm};
  std::vector<char> stack(room, '#');
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack.data(), stack.size());
  pthread_t thread{};
  const auto body = [](void* given) -> void* {
    trial& own = *static_cast<trial*>(given);
    own.top = static_cast<const char*>(__builtin_frame_address(0));
    own.call(own.comm);
    return nullptr;
  };
  pthread_create(&thread, &attributes, body, &run);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return run.top - &*std::ranges::find_if(stack, [](char byte) { return byte != '#'; });
}

#if defined(__SANITIZE_ADDRESS__) || !defined(NDEBUG)
constexpr bool has_large_frames = true;
#else
constexpr bool has_large_frames = false;
#endif

TEST(Memory, ALargeValueTakesOnlySomeCopiesOnTheStack) {
  using large = std::array<int, 65536>;
  const auto call = [](MPI_Comm comm) {
    static large ones, zeros;
    ones.fill(1);
    const auto add = [](large sum, const large& next) noexcept {
      for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += next[i];
      return sum;
    };
    EXPECT_EQ(distscan::prefix(comm, ones, add, zeros).offset.back(), rank());
    return true;
  };
  const std::size_t copies = stack_used_by(call, MPI_COMM_WORLD, 32 << 20) / sizeof(large);
  EXPECT_LT(copies, has_large_frames ? 100U : 24U);
}

TEST(Memory, ACallFitsASmallStack) {
  if (has_large_frames) GTEST_SKIP();
  // MPI's own frames are those of a receive that has to wait.
  const auto wait_for_message = [](MPI_Comm comm) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(nullptr, 0, MPI_BYTE, rank(), 0, comm, &request);
    for (int done = 0, i = 0; i < 100; ++i) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    MPI_Send(nullptr, 0, MPI_BYTE, rank(), 0, comm);
    return MPI_Wait(&request, MPI_STATUS_IGNORE) == MPI_SUCCESS;
  };
  wait_for_message(MPI_COMM_WORLD);
  const std::size_t for_mpi = stack_used_by(wait_for_message, MPI_COMM_WORLD);
  for (const sample_call& call : sample_calls()) {
    if (call.name == "huge custom") continue;
    const std::size_t limit = call.name.starts_with("prefix") ? 16 << 10 : 48 << 10;
    // The first call of a function goes through the dynamic linker.
    for (MPI_Comm comm : {MPI_COMM_WORLD, MPI_COMM_SELF}) call.run(comm);
    EXPECT_LT(stack_used_by(call.run, MPI_COMM_SELF), limit) << call.name;
    EXPECT_LT(stack_used_by(call.run, MPI_COMM_WORLD), limit + for_mpi) << call.name;
  }
}

}  // namespace
