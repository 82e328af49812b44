#include "files/temporary.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <mutex>
#include <random>

#include "files/host_cache.hpp"

namespace distscan::tool {
namespace {

// No job has more than five temporary files at once.
std::array<std::atomic<const char*>, 8> doomed_paths;
std::array<struct sigaction, NSIG> former_actions;

void remove_files_and_die(int signal) {
  for (const auto& slot : doomed_paths) {
    if (const char* path = slot) unlink(path);
  }
  sigaction(signal, &former_actions[signal], nullptr);
  raise(signal);
}

void catch_fatal_signals() {
  std::signal(SIGXFSZ, SIG_IGN);  // so that the write fails, with a message
  struct sigaction action{};
  action.sa_handler = remove_files_and_die;
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2,
                           SIGXCPU, SIGABRT, SIGBUS, SIGSEGV, SIGILL, SIGFPE}) {
    sigaction(signal, nullptr, &former_actions[signal]);
    if (former_actions[signal].sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
  }
}

void replace_doomed(const char* former, const char* path) {
  *std::find(doomed_paths.begin(), doomed_paths.end(), former) = path;
}

std::string random_name() {
  std::random_device random;
  return fmt::format(".distscan-{:08x}{:08x}.tmp", random(), random());
}

}  // namespace

temporary::removal::removal(std::string doomed) : path(std::move(doomed)) {
  static std::once_flag once;
  std::call_once(once, catch_fatal_signals);
  replace_doomed(nullptr, path.c_str());
}

temporary::removal::~removal() {
  unlink(path.c_str());
  replace_doomed(path.c_str(), nullptr);
}

temporary::temporary(team& ranks, const std::filesystem::path& directory, const std::string& name,
                     mode_t mode)
    : removal_(directory / ranks.led(random_name)) {
  ranks.agree();  // Every rank is ready to remove the file before it exists.
  ranks.led([&] { contents = file(removal_.path, name, O_RDWR | O_CREAT | O_EXCL, mode); });
  ranks.together([&] {
    if (access(removal_.path.c_str(), F_OK) != 0) {
      fail("{}: it must be in a directory that all hosts share", name);
    }
    if (!ranks.on_one_host()) {
      contents = open_beside_other_hosts(removal_.path, name);
    } else if (!ranks.leads()) {
      contents = file(removal_.path, name, O_RDWR);
    }
  });
}

}  // namespace distscan::tool
