// Runs the tool inside the test's own MPI job, in a directory that all ranks share. Every rank
// makes every check, so all take the same path through a test.
#pragma once

#include <gmock/gmock.h>

#include <cstring>
#include <string>
#include <vector>

#include "ranks/team.hpp"

namespace distscan::tool {

using testing::HasSubstr;

class tool_test : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  void put(const std::string& name, const std::string& bytes);
  static std::string get(const std::string& name);

  /// Arguments are split at spaces. Returns the error message, which is empty after a success.
  std::string run(const std::string& arguments);

  /// Scans a file `in.TYPE` into `out.OUT_TYPE`. Returns that, or "error: " and the message.
  std::string scan(const std::string& bytes, const std::string& options = "",
                   const std::string& type = "csv", const std::string& out_type = "txt");

  team ranks;
  /// The exit status of the last run.
  int status = 0;
};

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  std::string bytes;
  for (const T& value : values) bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  return bytes;
}

/// A .npy file as NumPy writes it.
std::string npy(const std::string& type, const std::string& shape, const std::string& data,
                bool fortran_order = false);

/// A .npy file with any header.
std::string npy_with(const std::string& header, const std::string& data, int version = 1);

}  // namespace distscan::tool
