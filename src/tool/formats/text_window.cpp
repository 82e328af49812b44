#include "formats/text_window.hpp"

#include "failure.hpp"

namespace distscan::tool {

void fail_at(const file& source, std::uint64_t offset, std::string_view cause) {
  constexpr std::uint64_t step = 1 << 20;
  std::uint64_t line = 1;
  text_window text;
  for (std::uint64_t start = 0; start < offset; start += step) {
    const std::size_t count = std::min(step, offset - start);
    text.load(source, start, std::min(count + 1, source.size() - start));
    for (const char* at = text.begin(); at < text.begin() + count; ++at) {
      line += at[0] == '\n' || (at[0] == '\r' && at[1] != '\n') ? 1 : 0;
    }
  }
  fail("{}:{}: {}", source.name(), line, cause);
}

}  // namespace distscan::tool
