#include "request.hpp"

#include <fmt/ranges.h>
#include <CLI/CLI.hpp>

#include <boost/algorithm/string.hpp>
#include <map>

#include "arrays/npy.hpp"
#include "numbers/spelling.hpp"
#include "tables/cells.hpp"

namespace distscan::tool {
namespace {

constexpr const char* description =
    "Running sums, products, minima and maxima of an array or a column, on any number of MPI "
    "ranks.";

constexpr const char* examples = R"(Examples:
  echo 1 2 0 1 2 0 1 2 | mpirun -n 8 distscan --trace
  mpirun -n 4 distscan counts.npy --offsets -o row_starts.npy
  mpirun -n 4 distscan pr_*.nc --variable pr --axis time -o accumulated.nc
  mpirun -n 4 distscan sales.csv --column amount --by shop -o running.csv

Extensions choose formats: .npy, .bin or .raw, .h5 or .hdf5, .nc or .nc4, and otherwise text.
Float sums are correctly rounded, and an integer overflow is an error.)";

const std::map<std::string, operation> operations{
    {"sum", operation::plus},    {"prod", operation::multiplies}, {"min", operation::minimum},
    {"max", operation::maximum}, {"and", operation::bit_and},     {"or", operation::bit_or},
    {"xor", operation::bit_xor}};

const std::map<std::string, char> delimiters{{",", ','},
                                             {";", ';'},
                                             {"|", '|'},
                                             {":", ':'},
                                             {"tab", '\t'},
                                             {"space", blanks},
                                             {"none", no_delimiter}};

stored_type type_named(const std::string& name) {
  if (const std::optional<stored_type> type = parse_type(name)) return *type;
  misuse("{} is not a type; use a NumPy name such as int32, uint8 or float64", excerpt(name));
}

/// Refuses options that mean nothing for the formats at hand.
void check_formats(const CLI::App& app, const request& asked) {
  const bool text = asked.input_format->is_text();
  for (const CLI::Option* option : app.get_options()) {
    if (option->count() == 0 || option->get_group() != "Tables" || text) continue;
    misuse("{} is for text, and {} is an array file", option->get_name(), asked.inputs[0]);
  }
  if (text && asked.axis.value_or("0") != "0" && asked.axis != "-1") {
    misuse("--axis is for array files; choose a column of text with --column");
  }
  if (text && asked.inputs.size() > 1)
    misuse("only array files can be a series, and {} is text", asked.inputs[0]);
  if (!asked.array.dataset.empty() && !asked.input_format->has_datasets &&
      !asked.output_format->has_datasets) {
    misuse("--dataset and --variable are for HDF5 and NetCDF files");
  }
  if (asked.input_format->needs_type && !asked.array.type) {
    misuse("{}: raw input needs --dtype, such as --dtype float64", asked.inputs[0]);
  }
  if (text && asked.array.type &&
      (asked.array.type->half || asked.array.type->type > dtype::float64)) {
    misuse("text can be read as integers, float32 or float64; check --dtype");
  }
}

/// In a table, a value of --missing that is a number counts as the identity, and any other is a
/// gap.
void sort_missing(const std::vector<std::string>& missing, table_hints& table) {
  for (const std::string& text : missing) {
    spelling number;
    if (parse_scalar(text, dtype::float64)) {
      table.skipped.push_back(text);
    } else if (number.read(text, table.decimal_mark.value_or('.')) || number.read(text)) {
      table.skipped.push_back(number.bare);
    } else {
      table.gap_words.push_back(text);
      continue;
    }
    table.skipped_as_typed.push_back(text);
  }
}

/// A long list of arguments loses its middle, which is likely to be a series of files.
std::string command_line_of(std::vector<std::string> arguments) {
  for (std::string& word : arguments) {
    if (word.empty() || !boost::all(word, boost::is_alnum() || boost::is_any_of("+,-./:=_")))
      word = "'" + boost::replace_all_copy(word, "'", "'\\''") + "'";
    std::ranges::replace_if(word, [](unsigned char c) { return c < ' '; }, '?');
  }
  constexpr std::ptrdiff_t kept = 25;
  if (std::ssize(arguments) > 2 * kept) {
    arguments.erase(arguments.begin() + kept + 1, arguments.end() - kept);
    arguments[kept] = "...";
  }
  return fmt::format("distscan {}", fmt::join(arguments, " "));
}

}  // namespace

request parse_command_line(int argc, const char* const* argv) {
  request asked;
  bool fast = false;
  std::string input_format, output_format, input_type, output_type, delimiter, decimal;
  CLI::App app(description, "distscan");
  app.footer(examples);
  app.set_version_flag("--version", "distscan " DISTSCAN_VERSION);
  app.get_formatter()->column_width(32);
  const auto option = [&](const char* names, auto& into, const char* value, const char* help) {
    return app.add_option(names, into, help)->option_text(value);
  };
  const auto repeated = [&](const char* name, auto& into, const char* value, const char* help) {
    return option(name, into, value, help)->allow_extra_args(false)->expected(1)->take_all();
  };
  std::vector<std::string> formats;
  for (const format& each : all_formats()) formats.emplace_back(each.name);
  const auto choice = [&](const std::string& name, std::optional<bool>& into, const char* yes,
                          const char* no) {
    app.add_flag_callback("--" + name, [&into] { into = true; }, yes);
    app.add_flag_callback("--no-" + name, [&into] { into = false; }, no);
  };

  app.option_defaults()->group("Files");
  app.add_option("INPUT", asked.inputs,
                 "The file to scan (default: standard input), or a series of array files")
      ->type_name("");
  option("-o,--output", asked.output, "OUTPUT", "The file to write (default: standard output)");
  option("--input-format", input_format, "FORMAT",
         "text, npy, raw, hdf5 or netcdf, whatever the extension")
      ->transform(CLI::IsMember(formats, CLI::ignore_case));
  option("--output-format", output_format, "FORMAT", "The same, for the output")
      ->transform(CLI::IsMember(formats, CLI::ignore_case));
  option("--dtype", input_type, "TYPE", "The type of raw or text input, by its NumPy name");
  option("--out-dtype", output_type, "TYPE", "The type of the results");
  option("--variable,--dataset", asked.array.dataset, "NAME",
         "The NetCDF variable or HDF5 dataset, when the file has several");

  app.option_defaults()->group("Scan");
  option("--op", asked.op_name, "OP", "sum (default), prod, min, max, and, or, xor")
      ->transform(CLI::IsMember(operations, CLI::ignore_case));
  app.add_flag("--fast", fast, "Let integer sums wrap, and regroup float sums");
  app.add_flag("--exclusive", asked.exclusive, "Leave each value out of its own result");
  app.add_flag("--offsets", asked.offsets, "Write the exclusive results, then the total");
  app.add_flag("--reverse", asked.reverse, "Scan from the end");
  option("--init", asked.init, "VALUE", "The value to start from");
  option("--axis", asked.axis, "N|NAME", "The dimension to scan along, from 0 or by its name");
  app.add_flag("--skip-nan", asked.skip_nan, "Pass over NaNs");
  repeated("--missing", asked.missing, "VALUE", "Pass over this value; may be repeated");
  app.add_flag("--carry-over-gaps", asked.table.carries_over_gaps,
               "Give a missing cell the running result");
  choice("fill-is-missing", asked.fill_is_missing, "HDF5's storage fill value marks missing cells",
         "It is data");

  app.option_defaults()->group("Tables");
  repeated("--column", asked.table.columns, "NAME|NUMBER",
           "A column to scan, numbered from 1; may be repeated");
  repeated("--by", asked.table.keys, "NAME|NUMBER",
           "Keep a running result for each key in this column; may be repeated");
  option("--delimiter", delimiter, "MARK", "One of , ; | : tab space none (default: detected)")
      ->check(CLI::IsMember(delimiters));
  option("--decimal", decimal, "MARK", "The decimal mark, . or , (default: detected)")
      ->check(CLI::IsMember({".", ","}));
  choice("header", asked.table.header, "The first row holds names", "The first row is data");
  choice("comments", asked.table.comments, "A # starts a comment", "A # is data");
  choice("total-row", asked.table.last_row_is_total, "The last row holds totals",
         "The last row is data");
  choice("subtotals", asked.table.subtotals, "Pass over rows labelled as totals",
         "Such rows are data");
  choice("units-row", asked.table.units_row, "The row under the header holds units", "It is data");
  app.add_flag("--row-names", asked.table.has_row_names,
               "Rows start with a name that the header lacks");

  app.option_defaults()->group("Running");
  app.add_flag("--trace", asked.trace, "Show what the ranks hold after each step of the tree");
  app.add_flag("--stats", asked.stats, "Show the count, the total and the time of each step");
  app.add_flag("-q,--quiet", asked.quiet, "Show neither progress nor notes");
  option("--block-size", asked.block_size, "BYTES", "What each rank takes at a time, such as 8MiB")
      ->check(CLI::Range(1, 1 << 30))
      ->transform(CLI::AsSizeValue(false));

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    throw answer{app.help()};
  } catch (const CLI::CallForVersion& version) {
    throw answer{std::string(version.what()) + '\n'};
  } catch (const CLI::ParseError& error) {
    misuse("{}; see distscan --help", error.what());
  }

  if (asked.inputs.empty()) asked.inputs = {"-"};
  asked.command_line = command_line_of({argv + 1, argv + argc});
  if (std::ranges::contains(asked.inputs, "") || asked.output.empty())
    misuse("a file's name is empty");
  if (fast && asked.op_name != "sum") misuse("--fast is for sums, not --op {}", asked.op_name);
  asked.op = fast ? operation::fast_plus : operations.at(asked.op_name);
  if (asked.offsets) asked.exclusive = false;  // the same results, with the initial value put first
  asked.output_is_named = app.count("--output") > 0;
  asked.input_format = &format_of(asked.inputs[0], input_format);
  for (const std::string& input : asked.inputs) {
    if (&format_of(input, input_format) != asked.input_format)
      misuse("{} and {} have different formats; name the output with -o", asked.inputs[0], input);
  }
  asked.output_format = &format_of(asked.output, output_format);
  asked.table.gaps_need_nan = !asked.output_format->is_text() && !asked.table.carries_over_gaps;
  if (!input_type.empty()) asked.array.type = type_named(input_type);
  if (!output_type.empty()) {
    const stored_type type = type_named(output_type);
    if (type.half || type.big_endian)
      misuse("results cannot be float16 or big-endian; check --out-dtype");
    asked.output_type = type.type;
  }
  if (!delimiter.empty()) asked.table.delimiter = delimiters.at(delimiter);
  if (!decimal.empty()) asked.table.decimal_mark = decimal[0];
  sort_missing(asked.missing, asked.table);
  asked.skip_nan |= std::ranges::any_of(asked.table.skipped, [](const std::string& text) {
    return std::isnan(std::strtod(text.c_str(), nullptr));
  });
  asked.table.skips_nan = asked.skip_nan;
  check_formats(app, asked);
  return asked;
}

}  // namespace distscan::tool
