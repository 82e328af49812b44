#include "files/input_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <map>

namespace distscan::tool {
namespace {

/// Asks the file's server, and not this host's cache. A file that is gone has an empty stamp.
file_stamp stamp_of(int descriptor, const char* path) {
  struct statx status{};
  if (statx(descriptor, path, AT_EMPTY_PATH | AT_STATX_FORCE_SYNC, STATX_BASIC_STATS, &status) !=
      0) {
    return {};
  }
  const auto nanoseconds = [](const statx_timestamp& time) {
    return static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec;
  };
  return {status.stx_size, nanoseconds(status.stx_mtime), nanoseconds(status.stx_ctime)};
}

[[noreturn]] void refuse_changed(const std::string& name) {
  fail("{}: the file changed while it was being read", name);
}

/// The sum of the hashes of every `parts`-th block, from block `part`. Each hash covers its block's
/// place too, so the sum over all parts is a hash of the file however many parts there are.
std::uint64_t hash_part(const file& source, std::uint64_t size, std::size_t part,
                        std::size_t parts) {
  constexpr std::uint64_t block = 4 << 20;
  std::uint64_t sum = 0;
  std::string bytes;
  for (std::uint64_t start = part * block; start < size; start += parts * block) {
    bytes.resize(std::min(block, size - start));
    source.read(start, bytes.data(), bytes.size());
    bytes += std::to_string(start);
    sum += std::hash<std::string>()(bytes);
  }
  return sum;
}

}  // namespace

void copy_stream(const file& source, const file& copy) {
  struct stat status{};
  const bool is_regular = fstat(source.descriptor(), &status) == 0 && S_ISREG(status.st_mode);
  const file_stamp before = stamp_of(source.descriptor(), "");
  source.pour_into(copy);
  if (is_regular && stamp_of(source.descriptor(), "") != before) refuse_changed(source.name());
}

input_file::input_file(team& ranks, const std::string& path, const std::string& name, bool is_own)
    : path_(path), name_(name), is_own_(is_own) {
  ranks.together([&] {
    stamp_ = stamp_of(open().descriptor(), "");
    check_call(stamp_ != file_stamp{}, name, "read");
  });
  if (is_own) return;
  const std::vector<file_stamp> stamps = ranks.share(stamp_);
  if (std::ranges::count(stamps, stamp_) != std::ssize(stamps)) compare_copies(ranks, stamps);
}

file input_file::open() const { return {path_, name_, O_RDONLY}; }

// The ranks that have one stamp have one copy, and share the work of hashing it.
void input_file::compare_copies(team& ranks, const std::vector<file_stamp>& stamps) const {
  const auto differs = [&](std::size_t rank) {
    ranks.together([&] { check_unchanged(); });
    fail("{}: rank 0 and rank {} find different files under this name; give all hosts the same one",
         name_, rank);
  };
  for (std::size_t rank = 0; rank < stamps.size(); ++rank) {
    if (stamps[rank].size != stamps[0].size) differs(rank);
  }
  std::uint64_t own = 0;
  ranks.together([&] {
    own =
        hash_part(open(), size(), std::count(stamps.begin(), stamps.begin() + ranks.rank(), stamp_),
                  std::ranges::count(stamps, stamp_));
  });
  std::map<file_stamp, std::uint64_t> hashes;
  const std::vector<std::uint64_t> parts = ranks.share(own);
  for (std::size_t rank = 0; rank < stamps.size(); ++rank) hashes[stamps[rank]] += parts[rank];
  for (std::size_t rank = 0; rank < stamps.size(); ++rank) {
    if (hashes[stamps[rank]] != hashes[stamps[0]]) differs(rank);
  }
}

// It goes by the path, which HDF5 opens for itself, and under which a new file may have been saved.
void input_file::check_unchanged() const {
  if (!is_own_ && stamp_of(AT_FDCWD, path_.c_str()) != stamp_) refuse_changed(name_);
}

}  // namespace distscan::tool
