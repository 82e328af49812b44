// Every rank makes the whole array and the whole answer, and then checks its own block.
#pragma once

#include <gtest/gtest.h>
#include <mpi.h>

#include <algorithm>
#include <optional>
#include <random>
#include <vector>

#include "distscan/error.hpp"

namespace support {

inline int rank(MPI_Comm comm = MPI_COMM_WORLD) {
  int value = 0;
  MPI_Comm_rank(comm, &value);
  return value;
}

inline int size(MPI_Comm comm = MPI_COMM_WORLD) {
  int value = 0;
  MPI_Comm_size(comm, &value);
  return value;
}

inline bool is_last() { return rank() == size() - 1; }

struct cut {
  std::size_t first;
  std::size_t last;

  std::size_t count() const { return last - first; }

  template <class T>
  std::vector<T> of(const std::vector<T>& whole) const {
    return {whole.begin() + first, whole.begin() + last};
  }
};

/// This rank's block in a random cut. About a quarter of the blocks are empty.
inline cut random_cut(std::size_t length, std::mt19937_64& random) {
  std::vector<std::size_t> edges{0, length};
  for (int i = 1; i < size(); ++i) {
    edges.push_back(random() % 4 == 0 ? edges[random() % edges.size()] : random() % (length + 1));
  }
  std::sort(edges.begin(), edges.end());
  return {edges[rank()], edges[rank() + 1]};
}

/// An array with its rank boundaries given. On fewer ranks the last takes the rest.
template <class T>
struct blocks {
  blocks(std::initializer_list<std::vector<T>> given) {
    int owner = 0;
    for (const auto& block : given) {
      if (owner < rank()) own.first += block.size();
      if (owner <= rank()) own.last += block.size();
      whole.insert(whole.end(), block.begin(), block.end());
      owner = std::min(owner + 1, size() - 1);
    }
    in = own.of(whole);
  }

  std::vector<T> whole;
  cut own{0, 0};
  std::vector<T> in;
};

template <class Work>
std::optional<distscan::error> error_from(Work work) {
  try {
    work();
  } catch (const distscan::error& failure) {
    return failure;
  }
  return std::nullopt;
}

/// Collective. Expects `work` to throw one and the same error on every rank, and returns it.
template <class Work>
distscan::error expect_error(distscan::errc code, Work work) {
  const auto thrown = error_from(work);
  EXPECT_TRUE(thrown.has_value());
  auto failure = thrown.value_or(distscan::error(code, "nothing was thrown"));
  EXPECT_EQ(failure.code(), code) << failure.what();
  std::string first(500, ' ');
  std::string own = failure.what();
  own.resize(first.size());
  first = own;
  MPI_Bcast(first.data(), static_cast<int>(first.size()), MPI_CHAR, 0, MPI_COMM_WORLD);
  EXPECT_STREQ(own.c_str(), first.c_str());
  return failure;
}

}  // namespace support
