// Any text is either refused, or gives the same output whether parsed whole or in two parts.
#include "formats/text_formatter.hpp"
#include "input.hpp"

using namespace distscan;
using namespace distscan::tool;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  if (size < 2) return 0;
  const std::uint8_t choices = bytes[0], cut = bytes[1];
  const file input = file_of(bytes + 2, size - 2);
  table_hints hints;
  if ((choices & 1) != 0) hints.column = (choices & 2) != 0 ? "v" : "2";
  if ((choices & 4) != 0) hints.key = "1";
  if ((choices & 8) != 0) hints.header = (choices & 2) != 0;
  if ((choices & 16) != 0) hints.comments = false;
  if ((choices & 32) != 0) hints.last_row_is_total = true;
  const notation written{(choices & 64) != 0 ? dtype::float64 : dtype::int64,
                         (choices & 128) != 0 ? ',' : '.'};
  table_layout layout;
  try {
    layout = detect_layout(input, hints);
  } catch (const failure&) {
    return 0;
  }
  require(layout.header_end <= layout.body_start && layout.body_start <= layout.body_end);
  table_head(input, layout, layout.delimiter, "cumsum");

  table_parser parser(input, layout);
  text_formatter formatter(written.type, layout.delimiter, written.decimal_mark);
  const table_block& block = parser.block;
  const auto copy = [&](std::uint64_t start, bool at_row, std::uint64_t limit) {
    parser.parse(written, start, at_row, limit);
    if (block.outcome != findings::ending::complete) return std::string("stopped");
    const auto* values = reinterpret_cast<const char*>(block.numbers.data());
    return std::string(layout.is_list ? formatter.list(block, values)
                                      : formatter.table(block, values));
  };
  const std::string whole = copy(layout.body_start, true, layout.body_end);
  const std::uint64_t middle = layout.body_start + cut % (layout.body_end - layout.body_start + 1);
  if (middle > layout.body_start) copy(middle, false, layout.body_end);
  if (whole == "stopped") return 0;
  const std::string first = copy(layout.body_start, true, middle);
  require(first + copy(block.end, true, layout.body_end) == whole);
  return 0;
}
