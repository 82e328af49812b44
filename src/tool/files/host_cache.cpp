#include "files/host_cache.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>

namespace distscan::tool {
namespace {

std::uint32_t file_system_of(const file& opened) {
  struct statfs system{};
  check_call(fstatfs(opened.descriptor(), &system) == 0, opened.name(), "write");
  return system.f_type;
}

/// Whether a read on any host is known to see every write that has returned.
bool is_coherent(const file& opened) {
  constexpr std::uint32_t lustre = 0x0bd00bd0, gpfs = 0x47504653, ceph = 0x00c36400;
  constexpr auto coherent = std::to_array<std::uint32_t>(
      {lustre, gpfs, ceph, TMPFS_MAGIC, EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC});
  return std::ranges::contains(coherent, file_system_of(opened));
}

}  // namespace

// Linux's NFS client widens a write to its whole page, and so sends stale bytes over a neighbour's.
// It does not while the file has a lock on part of it, or is open for synchronous writes. The lock
// is the better way, since writes are still gathered. It is shared, so no host ever waits for it,
// and it belongs to this descriptor, so it outlasts the closing of others.
file open_beside_other_hosts(const std::string& path, const std::string& name) {
  file opened(path, name, O_RDWR);
  if (file_system_of(opened) != NFS_SUPER_MAGIC) return opened;
  struct flock first_byte{};
  first_byte.l_type = F_RDLCK;
  first_byte.l_len = 1;
  if (fcntl(opened.descriptor(), F_OFD_SETLK, &first_byte) == 0) return opened;
  return {path, name, O_RDWR | O_DSYNC};
}

void send_writes(const file& written) {
  if (!is_coherent(written)) written.sync();
}

// NFS takes a host's cached pages to be current if that host wrote any of the file, so opening the
// file again is not enough there. Other file systems expect just that.
void forget_cache(const file& written) {
  if (is_coherent(written)) return;
  file(written.path(), written.name(), O_RDONLY).close();
  struct statx fresh{};
  statx(written.descriptor(), "", AT_EMPTY_PATH | AT_STATX_FORCE_SYNC, STATX_SIZE, &fresh);
  posix_fadvise(written.descriptor(), 0, 0, POSIX_FADV_DONTNEED);
}

}  // namespace distscan::tool
