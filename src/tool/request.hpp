// What the command line asks for.
#pragma once

#include "files/format.hpp"
#include "tables/table_hints.hpp"

namespace distscan::tool {

struct request {
  std::vector<std::string> inputs;  // at least one
  std::string output = "-";
  bool output_is_named = false;
  const format* input_format = &all_formats()[0];
  const format* output_format = input_format;

  operation op = operation::plus;
  /// As `--op` spells it.
  std::string op_name = "sum";
  bool exclusive = false, offsets = false, reverse = false, skip_nan = false;
  std::optional<std::string> init;
  std::vector<std::string> missing;
  std::optional<bool> fill_is_missing;
  std::optional<dtype> output_type;

  /// A number, or the name of a dimension.
  std::optional<std::string> axis;
  array_hints array;
  table_hints table;

  /// Bytes per rank and round, or 0 for the default.
  std::uint64_t block_size = 0;
  /// As a shell would take it.
  std::string command_line;
  bool trace = false, stats = false, quiet = false;
};

/// Thrown for --help and --version.
struct answer {
  std::string text;
};

request parse_command_line(int argc, const char* const* argv);

}  // namespace distscan::tool
