// The table of formats.
#pragma once

#include "arrays/array.hpp"
#include "files/input_file.hpp"

namespace distscan::tool {

/// What the command line says about an array file.
struct array_hints {
  std::optional<stored_type> type;
  /// The dataset to read and to write, or empty.
  std::string dataset;
};

struct request;

/// Where an output comes from, for a format that records that.
struct provenance {
  const request& asked;
  std::span<const input_file> inputs;
  std::size_t axis;
};

struct format {
  /// As --input-format spells it.
  std::string_view name;
  std::array<std::string_view, 2> extensions = {};

  /// Null for text, which is no array.
  std::unique_ptr<array_reader> (*open)(const file& source, const array_hints& hints) = nullptr;
  /// Writes all but the elements, and returns where they go. One rank calls it.
  std::vector<stretch> (*write_header)(const file& target, const array_layout& layout,
                                       const provenance& origin) = nullptr;
  /// If not null, fails if replacing the file at `path` with one for `layout` would lose anything
  /// else.
  void (*check_replaceable)(const std::string& path, const array_layout& layout) = nullptr;
  /// The same for an input that the output, of any format, is to replace.
  void (*check_input_replaceable)(const file& source, const std::string& dataset,
                                  bool keeps_companions) = nullptr;
  /// If not null, this must be called before MPI starts.
  void (*start)() = nullptr;

  bool needs_type = false;
  bool has_datasets = false;
  bool has_fortran_order = false;
  bool declares_marker = false;
  /// Readers take some value for a missing cell, unless another is declared.
  bool has_default_fill = false;
  /// Its header depends on the shape, and is read back as it is written.
  bool needs_count_first = false;

  bool is_text() const { return open == nullptr; }
};

std::span<const format> all_formats();

/// Goes by `name` unless that is empty, and then by the extension. It refuses those of formats that
/// the tool lacks.
const format& format_of(const std::string& path, const std::string& name);

/// The delimiter that a file's extension suggests.
char delimiter_for(const std::string& path, char otherwise);

}  // namespace distscan::tool
