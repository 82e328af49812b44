// What becomes of the output when things go wrong. The linker sends the tool's I/O through the
// functions at the end of this file, which can make it fail on the last rank.
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "harness.hpp"

namespace distscan::tool {
namespace {

namespace fs = std::filesystem;

enum class fault : std::uint8_t { none, read, write, sync, short_transfers };
fault current_fault = fault::none;
std::function<void()> at_next_write;  // of a part of the output after the first
constexpr off_t first_bad_byte = 100'000;

class safety : public tool_test {
 protected:
  void TearDown() override {
    current_fault = fault::none;
    tool_test::TearDown();
  }

  static std::string ones() {
    std::string lines;
    for (int line = 0; line < 100'000; ++line) lines += "1\n";
    return lines;
  }

  /// Fails both ways of scanning, over an older output.
  void expect_nothing_lost(fault which, const std::string& cause) {
    put("out.npy", "older");
    if (ranks.rank() + 1 == ranks.size()) current_fault = which;
    EXPECT_THAT(scan(ones(), "--block-size 4000", "txt", "npy"), HasSubstr(cause));
    EXPECT_THAT(scan(ones(), "--block-size 4000 --dtype int64 --fast", "bin", "npy"),
                HasSubstr(cause));
    EXPECT_EQ(status, 1);
    EXPECT_EQ(get("out.npy"), "older");
  }
};

TEST_F(safety, UnreadablePartOnOneRank) {
  expect_nothing_lost(fault::read, "cannot read: Input/output error");
}

TEST_F(safety, FullDiskOnOneRank) {
  expect_nothing_lost(fault::write, "out.npy: cannot write: No space left");
}

TEST_F(safety, FailedSyncOnOneRank) {
  expect_nothing_lost(fault::sync, "out.npy: cannot write: Disk quota");
}

TEST_F(safety, ShortTransfersAreCompleted) {
  current_fault = fault::short_transfers;
  EXPECT_EQ(scan("10\n20\n30\n40\n"), "10\n30\n60\n100\n");
}

TEST_F(safety, BadDataOrOverflowAtTheVeryEnd) {
  put("out.txt", "older");
  EXPECT_THAT(scan(ones() + "x", "--block-size 4000"), HasSubstr("in.csv:100001:"));
  EXPECT_THAT(scan(ones() + "9223372036854775807", "--block-size 4000"),
              HasSubstr("in.csv:100001:"));
  EXPECT_THAT(run("absent.npy -o out.txt"), HasSubstr("absent.npy: cannot read: No such file"));
  EXPECT_EQ(get("out.txt"), "older");
}

TEST_F(safety, AnInputThatChangesIsAnError) {
  const std::string array = npy("<i8", "25000,", ones());
  const std::vector<std::function<void(const std::string&)>> changes{
      [](const auto& name) { std::ofstream(name, std::ios::app) << "5\n"; },
      [](const auto& name) { fs::resize_file(name, 150'000); },
      [](const auto& name) {  // the same size, and the same time of writing
        const auto written = fs::last_write_time(name);
        std::fstream(name).seekp(180'000).put('2');
        fs::last_write_time(name, written);
      },
      [](const auto& name) {
        fs::copy_file(name, "new");
        fs::rename("new", name);
      }};
  put("out.txt", "older");
  for (const auto& change : changes) {
    for (const std::string type : {"csv", "npy"}) {
      put("in." + type, type == "csv" ? ones() : array);
      usleep(20'000);  // a file's times advance in steps
      if (ranks.leads()) at_next_write = [&] { change("in." + type); };
      EXPECT_EQ(run("in." + type + " -o out.txt --fast --block-size 4000"),
                "in." + type + ": the file changed while it was being read");
    }
  }
  EXPECT_EQ(get("out.txt"), "older");
}

TEST_F(safety, NoStaleTail) {
  put("out.txt", ones());
  EXPECT_EQ(scan("1 2"), "1\n3\n");
  // The first pass writes more than the second, which finds floats.
  EXPECT_EQ(scan("1000000000000000000\n0\n0\n0\n0\n0\n0\n0.5\n", "--block-size 1"),
            "1e+18\n1e+18\n1e+18\n1e+18\n1e+18\n1e+18\n1e+18\n1e+18\n");
}

TEST_F(safety, OutputMayBeTheInputThroughALink) {
  put("data.txt", "1 2 3");
  ranks.led([] {
    fs::permissions("data.txt", fs::perms{0640});
    fs::create_symlink("data.txt", "link.txt");
    fs::create_symlink("new.txt", "dangling.txt");
  });
  EXPECT_EQ(run("data.txt -o link.txt"), "");
  EXPECT_EQ(get("data.txt"), "1\n3\n6\n");
  EXPECT_TRUE(fs::is_symlink("link.txt"));
  EXPECT_EQ(fs::status("data.txt").permissions(), fs::perms{0640});
  EXPECT_EQ(run("link.txt -o dangling.txt"), "");
  EXPECT_EQ(get("new.txt"), "1\n4\n10\n");
}

TEST_F(safety, DevicesAndDirectories) {
  put("in.txt", "1 2 3");
  EXPECT_EQ(run("in.txt -o /dev/null"), "");
  EXPECT_TRUE(fs::is_character_file("/dev/null"));
  EXPECT_THAT(run("in.txt -o /dev/full"), HasSubstr("No space left"));
  EXPECT_THAT(run("in.txt -o ."), HasSubstr("directory"));
  EXPECT_THAT(run("in.txt -o absent/out.txt"), HasSubstr("absent/out.txt: cannot write"));
}

bool strikes(fault which, off_t offset, int cause) {
  if (current_fault != which || offset < first_bad_byte) return false;
  errno = cause;
  return true;
}

std::size_t allowed(std::size_t count) {
  return current_fault == fault::short_transfers ? std::min<std::size_t>(count, 3) : count;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
extern "C" {
ssize_t __real_pread64(int, void*, std::size_t, off_t);
ssize_t __real_pwrite64(int, const void*, std::size_t, off_t);
int __real_fsync(int);

ssize_t __wrap_pread64(int file, void* bytes, std::size_t count, off_t offset) {
  return strikes(fault::read, offset, EIO) ? -1
                                           : __real_pread64(file, bytes, allowed(count), offset);
}

ssize_t __wrap_pwrite64(int file, const void* bytes, std::size_t count, off_t offset) {
  if (at_next_write && offset > 1000) std::exchange(at_next_write, nullptr)();
  return strikes(fault::write, offset, ENOSPC)
             ? -1
             : __real_pwrite64(file, bytes, allowed(count), offset);
}

int __wrap_fsync(int file) {
  return strikes(fault::sync, first_bad_byte, EDQUOT) ? -1 : __real_fsync(file);
}
}
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace distscan::tool
