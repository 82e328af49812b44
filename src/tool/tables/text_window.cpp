#include "tables/text_window.hpp"

#include "failure.hpp"

namespace distscan::tool {

std::size_t start_of_text(const file& source) {
  const std::string start = source.read(0, std::min<std::uint64_t>(source.size(), 512));
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) {
    fail("{}: this is UTF-16 text; save it as UTF-8", source.name());
  }
  if (start.contains('\0')) {
    fail("{}: this is not UTF-8 text; name its format with --input-format", source.name());
  }
  return start.starts_with("\xef\xbb\xbf") ? 3 : 0;
}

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
