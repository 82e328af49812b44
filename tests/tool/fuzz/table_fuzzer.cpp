// Any text is either refused, or gives the same output whether parsed whole or in two parts.
#include "input.hpp"
#include "tables/text_formatter.hpp"

using namespace distscan;
using namespace distscan::tool;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  if (size < 2) return 0;
  const std::uint8_t choices = bytes[0], cut = bytes[1];
  const file input = file_of(bytes + 2, size - 2);
  table_hints hints;
  if ((choices & 1) != 0) hints.columns = {(choices & 2) != 0 ? "v" : "2"};
  if ((choices & 4) != 0) hints.keys = {"1"};
  if ((choices & 8) != 0) hints.header = (choices & 2) != 0;
  if ((choices & 16) != 0) hints.comments = false;
  if ((choices & 32) != 0) hints.last_row_is_total = true;
  if ((choices & 64) != 0) hints.keys.emplace_back("2"), hints.skipped = {"9"};
  if ((choices & 128) != 0) hints.columns.emplace_back("1");
  hints.units_row = cut % 16 == 1;
  hints.has_row_names = cut % 16 == 2;
  table_layout layout;
  std::optional<table_parser> parser;
  try {
    layout = detect_layout(input, hints);
    parser.emplace(input, layout);
  } catch (const failure&) {
    return 0;
  }
  require(layout.header_end <= layout.body_start && layout.body_start <= layout.body_end);
  table_head(input, layout, layout.delimiter, "cumsum");

  // Widening must come to an end.
  const table_block& block = parser->block;
  std::vector<notation> written(layout.scanned.size());
  for (int pass = 0;; ++pass) {
    require(pass < 200);
    parser->parse(written, layout.body_start, true, layout.body_end);
    if (block.outcome != ending::needs_widening) break;
    written[block.column] = block.wanted.needs_commas
                                ? notation{.mark = ',', .mark_is_proven = true}
                                : block.wanted.written;
  }

  text_formatter formatter(layout.delimiter);
  const auto copy = [&](std::uint64_t start, bool at_row, std::uint64_t limit) {
    parser->parse(written, start, at_row, limit);
    if (block.outcome != ending::complete) return std::string("stopped");
    std::vector<printed_column> numbers;
    for (std::size_t index = 0; const notation& column : written) {
      number_style style{column.type(), column.mark};
      if (column.kind == notation::family::decimal) style.scale = column.scale;
      // A skipped cell leaves its number unset.
      column_cells& cells = parser->block.columns[index++];
      std::ranges::replace(cells.states, cell_state::skipped, cell_state::gap);
      cells.gaps = std::ranges::count(cells.states, cell_state::gap);
      numbers.push_back({style, reinterpret_cast<const char*>(cells.numbers.data())});
    }
    return std::string(layout.is_list
                           ? formatter.array(numbers[0], block.columns[0].states, block.rows, 0, 1)
                           : formatter.table(block, numbers));
  };
  const std::string whole = copy(layout.body_start, true, layout.body_end);
  const std::uint64_t middle = layout.body_start + cut % (layout.body_end - layout.body_start + 1);
  if (middle > layout.body_start) copy(middle, false, layout.body_end);
  if (whole == "stopped") return 0;
  const std::string first = copy(layout.body_start, true, middle);
  require(first + copy(block.end, true, layout.body_end) == whole);
  return 0;
}
