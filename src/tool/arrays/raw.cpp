#include "arrays/raw.hpp"

#include "failure.hpp"

namespace distscan::tool {
namespace {

template <std::size_t Size>
void swap_bytes(char* values, std::size_t bytes) {
  for (char* value = values; value < values + bytes; value += Size) {
    std::reverse(value, value + Size);
  }
}

float from_half(std::uint16_t half) {
  // The exponent's bias is 112 less than a float's. Multiplying also normalises subnormals.
  const std::uint32_t magnitude = (half & 0x7fffU) << 13;
  const auto finite = std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) * 0x1p112F);
  const std::uint32_t special = (half & 0x7c00) == 0x7c00 ? 0x7f800000 : 0;
  return std::bit_cast<float>(finite | special | (half & 0x8000U) << 16);
}

class raw_reader final : public array_reader {
 public:
  raw_reader(const file& source, stored_type stored, std::uint64_t offset)
      : source_(source), stored_(stored), offset_(offset) {}

  void read(const box& part, char* values) override {
    const std::size_t size = stored_.size();
    const std::size_t count = volume(part.count);
    if (stored_.half) halves_.resize(count);
    char* bytes = stored_.half ? reinterpret_cast<char*>(halves_.data()) : values;
    for_each_run(layout.shape, part, [&](std::uint64_t from, std::size_t to, std::size_t length) {
      source_.read(offset_ + from * size, bytes + to * size, length * size);
    });
    if (stored_.big_endian) {
      const std::size_t word = is_complex(stored_.type) ? size / 2 : size;
      if (word == 2) swap_bytes<2>(bytes, count * size);
      if (word == 4) swap_bytes<4>(bytes, count * size);
      if (word == 8) swap_bytes<8>(bytes, count * size);
      if (word == 16) swap_bytes<16>(bytes, count * size);
    }
    if (stored_.half) std::ranges::transform(halves_, reinterpret_cast<float*>(values), from_half);
    if (stored_.type == dtype::boolean) {
      for (char& value : std::span(values, count)) value = value != 0 ? 1 : 0;
    }
  }

 private:
  const file& source_;
  stored_type stored_;
  std::uint64_t offset_;
  std::vector<std::uint16_t> halves_;
};

}  // namespace

std::unique_ptr<array_reader> open_raw(const file& source, stored_type stored, array_layout layout,
                                       std::uint64_t offset) {
  auto reader = std::make_unique<raw_reader>(source, stored, offset);
  reader->layout = std::move(layout);
  reader->description = {source.name(), stored.type, stored.half};
  return reader;
}

std::unique_ptr<array_reader> open_raw(const file& source, stored_type stored) {
  const std::uint64_t size = source.size();
  if (size % stored.size() != 0) {
    fail("{}: {} bytes are not a whole number of {}-byte values; check --dtype", source.name(),
         size, stored.size());
  }
  return open_raw(source, stored, {stored.type, {size / stored.size()}});
}

}  // namespace distscan::tool
