#include "files/workspace.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "files/host_cache.hpp"

namespace distscan::tool {
namespace {

namespace fs = std::filesystem;

/// The regular file, present or not, at the end of `name`'s symbolic links. Empty for a stream: a
/// pipe, a device, or a descriptor such as /dev/stdout, which means something else on each rank.
std::string regular_file_behind(const std::string& name) {
  if (name == "-") return {};
  std::error_code error;
  const fs::file_status status = fs::status(name, error);
  if (!fs::status_known(status)) fail("{}: {}", name, error.message());
  if (fs::is_directory(status)) fail("{}: this is a directory; name a file", name);
  if (fs::is_other(status)) return {};
  fs::path path = fs::absolute(name, error);
  for (;; path = path.parent_path() / fs::read_symlink(path, error)) {
    if (fs::canonical(path.parent_path(), error).string().starts_with("/proc/")) return {};
    if (!fs::is_symlink(path, error)) return path;
  }
}

}  // namespace

workspace::workspace(team& ranks, const std::vector<std::string>& inputs, const std::string& output,
                     bool reads_back)
    : ranks_(ranks),
      output_name_(output),
      target_(ranks.led([&] { return regular_file_behind(output); })) {
  scratch_directory_ = ranks.led([&]() -> std::string {
    if (!target_.empty()) return target_.parent_path();
    std::error_code ignored;
    if (!ranks.on_one_host()) return fs::current_path(ignored);  // hosts seldom share TMPDIR
    const char* chosen = std::getenv("TMPDIR");
    return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  });
  open_output(reads_back);
  for (const std::string& path : inputs) add_input(path, inputs.size() == 1);
  ranks.together([&] { first_input_ = inputs_[0].open(); });
}

void workspace::add_input(const std::string& path, bool is_alone) {
  const std::string name = path == "-" ? "standard input" : path;
  std::string source = ranks_.led([&] { return regular_file_behind(path); });
  if (!is_alone) {
    if (source.empty()) misuse("{}: each input of a series must be a regular file", name);
    std::error_code absent;
    if (ranks_.led([&] { return fs::equivalent(source, target_, absent); }))
      misuse("{}: the output would replace one input of the series; choose another", name);
  } else if (source.empty()) {
    spooled_input_ = scratch();
    ranks_.led([&] { copy_stream(file(path, name, O_RDONLY), spooled_input_->contents); });
    publish(spooled_input_->contents);
    source = spooled_input_->contents.path();
  }
  inputs_.emplace_back(ranks_, source, name, spooled_input_ != nullptr);
}

std::uint64_t workspace::input_size() const {
  std::uint64_t bytes = 0;
  for (const input_file& each : inputs_) bytes += each.size();
  return bytes;
}

void workspace::check_input() const {
  ranks_.together([&] {
    for (const input_file& each : inputs_) each.check_unchanged();
  });
}

void workspace::open_output(bool reads_back) {
  const std::string& path = output_name_;
  if (path == "/dev/null" && !reads_back) {
    return ranks_.together([&] { device_ = file(path, path, O_WRONLY); });
  }
  if (target_.empty()) {
    const std::string name = path == "-" ? "standard output" : path;
    ranks_.led([&] { device_ = file(path, name, O_WRONLY | O_APPEND); });
  }
  open_draft();
}

void workspace::open_draft() {
  draft_.reset();
  if (target_.empty()) {
    draft_ = scratch();
    return;
  }
  const bool replaces = ranks_.led([&] {
    if (access(target_.c_str(), F_OK) != 0) return false;
    check_call(access(target_.c_str(), W_OK) == 0, output_name_, "write");
    return true;
  });
  // A replacement stays private until `commit` gives it the older file's permissions.
  draft_ =
      std::make_unique<temporary>(ranks_, scratch_directory_, output_name_, replaces ? 0600 : 0666);
}

std::unique_ptr<temporary> workspace::scratch() const {
  const std::string name = "a temporary file in " + scratch_directory_.string();
  try {
    return std::make_unique<temporary>(ranks_, scratch_directory_, name);
  } catch (const failure& refused) {
    if (!target_.empty()) throw;
    fail("{}; name an output with -o, or {}", refused.what(),
         ranks_.on_one_host() ? "set TMPDIR" : "work in another directory");
  }
}

void workspace::publish(const file& written) const {
  ranks_.agree();  // which makes any postponed write
  if (ranks_.on_one_host()) return;
  ranks_.together([&] { send_writes(written); });
  ranks_.together([&] { forget_cache(written); });
}

// A new file, so that no host's cache holds anything of the old pass.
void workspace::start_again() {
  ranks_.agree();
  if (draft_) open_draft();
}

void workspace::commit() {
  ranks_.agree();
  check_input();
  if (!draft_) return;
  file& draft = draft_->contents;
  if (target_.empty()) {
    publish(draft);
    return ranks_.led([&] {
      draft.pour_into(device_);
      device_.close();
    });
  }
  ranks_.together([&] {
    draft.sync();
    draft.close();
  });
  ranks_.led([&] {
    const char* path = draft.path().c_str();
    if (struct stat older{}; stat(target_.c_str(), &older) == 0) {
      // Only root can keep another user's ownership. A group that is lost gets no access.
      const bool same_group =
          chown(path, older.st_uid, older.st_gid) == 0 || chown(path, geteuid(), older.st_gid) == 0;
      chmod(path, older.st_mode & (same_group ? 0777 : 0707));
    }
    check_call(rename(path, target_.c_str()) == 0, draft.name(), "replace it");
    if (access(scratch_directory_.c_str(), R_OK) == 0) {
      file(scratch_directory_, draft.name(), O_RDONLY).sync();
    }
  });
}

}  // namespace distscan::tool
