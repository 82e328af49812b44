#include "files/file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <vector>

#include "failure.hpp"

namespace distscan::tool {
namespace {

/// Repeats `transfer(bytes done)` through short counts and signals. Returns the bytes done, which
/// are fewer than `count` only at the end of a file.
std::size_t repeat(std::size_t count, std::string_view name, std::string_view action,
                   auto transfer) {
  std::size_t done = 0;
  while (done < count) {
    const ssize_t step = transfer(done);
    if (step == 0) break;
    check_call(step > 0 || errno == EINTR, name, action);
    if (step > 0) done += step;
  }
  return done;
}

/// For a pipe that another program has left non-blocking.
ssize_t when_ready(int descriptor, short event, auto transfer) {
  pollfd wanted{descriptor, event, 0};
  ssize_t step = transfer();
  while (step < 0 && errno == EAGAIN && poll(&wanted, 1, -1) >= 0) step = transfer();
  return step;
}

}  // namespace

void check_call(bool succeeded, std::string_view name, std::string_view action) {
  if (!succeeded) fail("{}: cannot {}: {}", name, action, std::strerror(errno));
}

file::file(std::string path, std::string name, int flags, mode_t mode)
    : path_(std::move(path)), name_(std::move(name)) {
  const bool reading = (flags & O_ACCMODE) == O_RDONLY;
  descriptor_ = path_ == "-" ? dup(reading ? STDIN_FILENO : STDOUT_FILENO)
                             : open(path_.c_str(), flags | O_CLOEXEC, mode);
  check_call(descriptor_ >= 0, name_, reading ? "read" : "write");
}

file& file::operator=(file&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  path_.swap(other.path_);
  name_.swap(other.name_);
  return *this;
}

file::~file() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::uint64_t file::size() const {
  struct stat status{};
  check_call(fstat(descriptor_, &status) == 0, name_, "read");
  return status.st_size;
}

void file::read(std::uint64_t offset, void* bytes, std::size_t count) const {
  const std::size_t got = repeat(count, name_, "read", [&](std::size_t done) {
    return pread(descriptor_, static_cast<char*>(bytes) + done, count - done, offset + done);
  });
  if (got < count) fail("{}: the file ends early, at byte {}", name_, size());
}

std::string file::read(std::uint64_t offset, std::size_t count) const {
  std::string bytes(count, '\0');
  read(offset, bytes.data(), count);
  return bytes;
}

void file::write(std::uint64_t offset, const void* bytes, std::size_t count) const {
  const std::size_t put = repeat(count, name_, "write", [&](std::size_t done) {
    return pwrite(descriptor_, static_cast<const char*>(bytes) + done, count - done, offset + done);
  });
  check_call(put == count, name_, "write");
}

void file::pour_into(const file& sink) const {
  std::vector<char> bytes(1 << 18);
  for (std::size_t got = bytes.size(); got == bytes.size();) {
    got = repeat(bytes.size(), name_, "read", [&](std::size_t done) {
      return when_ready(descriptor_, POLLIN, [&] {
        return ::read(descriptor_, bytes.data() + done, bytes.size() - done);
      });
    });
    const std::size_t put = repeat(got, sink.name_, "write", [&](std::size_t done) {
      return when_ready(sink.descriptor_, POLLOUT,
                        [&] { return ::write(sink.descriptor_, bytes.data() + done, got - done); });
    });
    check_call(put == got, sink.name_, "write");
  }
}

void file::sync() const { check_call(fsync(descriptor_) == 0 || errno == EINVAL, name_, "write"); }

void file::close() { check_call(::close(std::exchange(descriptor_, -1)) == 0, name_, "write"); }

}  // namespace distscan::tool
