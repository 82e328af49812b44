// An open file whose every error is reported. MPI-IO is no use here: Open MPI's returns success
// on a full disk.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace distscan::tool {

/// Fails with `name`, what was tried and the cause in `errno`, unless `succeeded`.
void check_call(bool succeeded, std::string_view name, std::string_view action);

class file {
 public:
  file() = default;
  /// `name` stands for the file in messages. The path `-` is standard input or output.
  file(std::string path, std::string name, int flags, mode_t mode = 0);
  file(file&& other) noexcept { *this = std::move(other); }
  file& operator=(file&& other) noexcept;
  ~file();

  const std::string& path() const { return path_; }
  const std::string& name() const { return name_; }
  int descriptor() const { return descriptor_; }
  std::uint64_t size() const;

  /// These transfer all `count` bytes, or fail.
  void read(std::uint64_t offset, void* bytes, std::size_t count) const;
  void write(std::uint64_t offset, const void* bytes, std::size_t count) const;
  std::string read(std::uint64_t offset, std::size_t count) const;

  /// Copies up to the end of the file. Either side may be a pipe.
  void pour_into(const file& sink) const;

  /// Returns once what this process wrote is on the disk.
  void sync() const;
  void close();

 private:
  int descriptor_ = -1;
  std::string path_;
  std::string name_;
};

}  // namespace distscan::tool
