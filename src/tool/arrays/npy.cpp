#include "arrays/npy.hpp"

#include <fmt/ranges.h>

#include <charconv>

#include "arrays/raw.hpp"
#include "failure.hpp"

namespace distscan::tool {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t longest_header = 1 << 20;
constexpr std::size_t most_dimensions = 64;  // as in NumPy

std::string code_of(dtype type) {
  const char kind = type == dtype::boolean    ? 'b'
                    : is_signed_integer(type) ? 'i'
                    : is_integer(type)        ? 'u'
                    : is_complex(type)        ? 'c'
                                              : 'f';
  return fmt::format("{}{}", kind, size_of(type));
}

/// Reads the Python dictionary in a header.
class header_parser {
 public:
  header_parser(std::string_view text, std::string_view name) : rest_(text), name_(name) {
    expect("{");
    items("}", [&] {
      const std::string_view key = string();
      expect(":");
      if (key == "descr") return read_type();
      if (key == "shape") return read_shape();
      if (key != "fortran_order") reject();
      fortran_order = accept("True");
      if (!*fortran_order) expect("False");
    });
    if (!stored || !shape || !fortran_order) reject();
  }

  std::optional<stored_type> stored;
  std::optional<extents> shape;
  std::optional<bool> fortran_order;

 private:
  [[noreturn]] void reject() const {
    fail("{}: the .npy header is malformed at {}", name_, excerpt(rest_));
  }

  bool accept(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) reject();
  }

  void items(std::string_view closer, auto read_item) {
    while (!accept(closer)) {
      read_item();
      if (!accept(",")) return expect(closer);
    }
  }

  std::string_view string() {
    const char* quote = accept("\"") ? "\"" : "'";
    if (*quote == '\'') expect(quote);
    const std::string_view text = rest_.substr(0, rest_.find(quote));
    rest_.remove_prefix(text.size());
    expect(quote);
    return text;
  }

  void read_type() {
    if (accept("[")) fail("{}: structured arrays cannot be scanned; save one field", name_);
    const std::string_view code = string();
    stored = parse_type(code);
    if (stored) return;
    fail("{}: {} cannot be scanned; save an array of numbers", name_,
         code.ends_with('O') ? "object arrays" : "arrays of type " + excerpt(code));
  }

  void read_shape() {
    expect("(");
    shape.emplace();
    items(")", [&] {
      const auto [end, error] =
          std::from_chars(rest_.data(), rest_.data() + rest_.size(), shape->emplace_back());
      if (error == std::errc::result_out_of_range) fail("{}: the shape is too large", name_);
      if (error != std::errc() || shape->size() > most_dimensions) reject();
      rest_.remove_prefix(end - rest_.data());
      accept("L");  // Python 2's long integers
    });
  }

  std::string_view rest_;
  std::string_view name_;
};

}  // namespace

std::optional<stored_type> parse_type(std::string_view name) {
  const bool big_endian = name.starts_with('>');
  if (name.find_first_of("<>|=") == 0) name.remove_prefix(1);
  if (name == "float16" || name == "f2") return stored_type{dtype::float32, true, big_endian};
  if (name == "float" || name == "double") name = "float64";
  if (name == "int") name = "int64";
  const std::optional<dtype> type =
      find_type([&](dtype each) { return name == name_of(each) || name == code_of(each); });
  if (!type) return std::nullopt;
  return stored_type{*type, false, big_endian};
}

std::unique_ptr<array_reader> open_npy(const file& source) {
  const std::string& name = source.name();
  const std::uint64_t size = source.size();
  const std::string start = source.read(0, std::min<std::uint64_t>(size, magic.size() + 2));
  if (!start.starts_with(magic) || start.size() < magic.size() + 2) {
    fail("{}: this is not a .npy file; name its format with --input-format", name);
  }
  const int version = static_cast<unsigned char>(start[magic.size()]);
  if (version < 1 || version > 3) fail("{}: .npy version {} is not supported", name, version);
  const std::size_t length_size = version == 1 ? 2 : 4;
  std::uint32_t length = 0;
  source.read(start.size(), &length, length_size);
  if (length > longest_header) fail("{}: the .npy header is over the limit of 1 MiB", name);
  const std::uint64_t offset = start.size() + length_size + length;
  const std::string text = source.read(offset - length, length);
  const header_parser header(text, name);

  const extents shape = header.shape->empty() ? extents{1} : *header.shape;
  check_shape(shape, name);
  const std::uint64_t needed = volume(shape) * header.stored->size();
  if (needed != size - offset) {
    fail("{}: the shape ({}) needs {} bytes of data, but the file has {}; {}", name,
         fmt::join(shape, ", "), needed, size - offset,
         needed > size - offset ? "it is truncated" : "save one array to each file");
  }
  const bool fortran = *header.fortran_order && volume(shape) > std::ranges::max(shape);
  return open_raw(source, *header.stored,
                  {header.stored->type, fortran ? reversed(shape) : shape, fortran}, offset);
}

std::string npy_header_for(const array_layout& layout) {
  const extents shape = layout.as_seen(layout.shape);
  std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': {}, 'shape': ({}{}), }}",
                                 size_of(layout.type) == 1 ? '|' : '<', code_of(layout.type),
                                 layout.fortran_order ? "True" : "False", fmt::join(shape, ", "),
                                 shape.size() == 1 ? "," : "");
  constexpr std::size_t preamble = magic.size() + 4;
  constexpr std::size_t alignment = 64;
  const std::size_t length =
      divide_up(preamble + text.size() + 1, alignment) * alignment - preamble;
  text.resize(length - 1, ' ');
  return fmt::format("{}\x01{}{}{}{}\n", magic, '\0', static_cast<char>(length),
                     static_cast<char>(length >> 8), text);
}

std::uint64_t write_npy_header(const file& target, const array_layout& layout) {
  const std::string header = npy_header_for(layout);
  target.write(0, header.data(), header.size());
  return header.size();
}

}  // namespace distscan::tool
