#include "report/progress.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

namespace distscan::tool {
namespace {

/// What a job shows that advances by 1% each second, for that many seconds.
std::string shown(bool is_terminal, int seconds) {
  char* bytes = nullptr;
  std::size_t size = 0;
  std::FILE* sink = open_memstream(&bytes, &size);
  {
    progress meter(sink, is_terminal);
    for (int second = 0; second <= seconds; ++second)
      meter.update("scanning", second / 100.0, second);
  }
  std::fclose(sink);
  std::string text(bytes, size);
  std::free(bytes);
  return text;
}

TEST(progress, ALogGetsALineNowAndThen) {
  EXPECT_EQ(shown(false, 9), "");
  EXPECT_EQ(shown(false, 50),
            "distscan: scanning,  10% after 10 s\n"
            "distscan: scanning,  20% after 20 s\n"
            "distscan: scanning,  40% after 40 s\n");
}

TEST(progress, ATerminalGetsABarThatIsTakenAway) {
  EXPECT_EQ(shown(true, 0), "");
  EXPECT_TRUE(shown(true, 50).ends_with(
      "\rdistscan: scanning [################                 ]  50% after 50 s\x1b[K\r\x1b[K"));
}

}  // namespace
}  // namespace distscan::tool
