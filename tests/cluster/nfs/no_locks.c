/* Preloaded, this refuses every lock, as a mount without a lock service does. */
#include <errno.h>
#include <linux/fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

int fcntl64(int descriptor, int command, void* argument) {
  if (command != F_OFD_SETLK) return (int)syscall(SYS_fcntl, descriptor, command, argument);
  errno = ENOLCK;
  return -1;
}
