#include "arrays/netcdf/classic.hpp"

#include <array>
#include <cmath>
#include <vector>

#include "failure.hpp"

namespace distscan::tool::nc {
namespace {

/// Goes through a header.
class header_reader {
 public:
  explicit header_reader(const file& source) : source_(source), version_(source.read(3, 1)[0]) {}

  std::uint64_t count() { return number(version_ == 5 ? 8 : 4); }
  std::uint64_t offset() { return number(version_ == 1 ? 4 : 8); }

  std::uint64_t list_length() {
    number(4);
    return count();
  }

  std::uint64_t type_size() {
    constexpr std::array<std::uint64_t, 12> sizes{0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    return sizes[number(4) % sizes.size()];
  }

  void skip_values(std::uint64_t size = 1) {
    const std::uint64_t bytes = count() * size;
    place_ += (bytes + 3) / 4 * 4;
  }

  void skip_attributes() {
    for (std::uint64_t left = list_length(); left > 0; --left) {
      skip_values();
      skip_values(type_size());
    }
  }

 private:
  std::uint64_t number(std::size_t bytes) {
    std::uint64_t value = 0;
    for (const unsigned char byte : source_.read(place_, bytes)) value = value << 8 | byte;
    place_ += bytes;
    return value;
  }

  const file& source_;
  char version_;
  std::uint64_t place_ = 4;
};

}  // namespace

// The variables that have the unlimited dimension take turns, a record at a time. Their records are
// padded to four bytes, unless there is only one such variable. Sizes are floats, so that absurd
// ones cannot wrap.
void check_not_cut_short(const file& source) {
  header_reader header(source);
  const auto records = static_cast<long double>(header.count());
  std::vector<std::uint64_t> lengths(header.list_length());
  for (std::uint64_t& length : lengths) {
    header.skip_values();
    length = header.count();
  }
  header.skip_attributes();
  long double end = 0, first_record_end = 0, record = 0, padded_record = 0;
  int record_variables = 0;
  for (std::uint64_t left = header.list_length(); left > 0; --left) {
    header.skip_values();
    long double bytes = 1;
    bool has_records = false;
    for (std::uint64_t dimensions = header.count(); dimensions > 0; --dimensions) {
      const std::uint64_t id = header.count(), length = id < lengths.size() ? lengths[id] : 1;
      has_records |= length == 0;
      bytes *= std::max<std::uint64_t>(length, 1);
    }
    header.skip_attributes();
    bytes *= header.type_size();
    header.count();
    long double& furthest = has_records ? first_record_end : end;
    furthest = std::max(furthest, header.offset() + bytes);
    if (has_records) ++record_variables, record += bytes, padded_record += std::ceil(bytes / 4) * 4;
  }
  if (records > 0)
    end = std::max(
        end, first_record_end + (records - 1) * (record_variables > 1 ? padded_record : record));
  if (end > source.size())
    fail("{}: the file is cut short: it has {} bytes of {:.0f}", source.name(), source.size(), end);
}

}  // namespace distscan::tool::nc
