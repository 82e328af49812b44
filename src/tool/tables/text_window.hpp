// A view of part of a text file, and errors that name a line.
#pragma once

#include <algorithm>
#include <vector>

#include "files/file.hpp"

namespace distscan::tool {

/// Part of a file, followed by line ends: loops stop there, and may read a little further.
class text_window {
 public:
  void load(const file& source, std::uint64_t offset, std::size_t count) {
    constexpr std::size_t padding = 64;
    if (bytes_.size() < count + padding) {
      bytes_ = std::vector<char>();  // so that the two are not held at once
      bytes_.resize(count + padding);
    }
    source.read(offset, bytes_.data(), count);
    std::fill_n(bytes_.data() + count, padding, '\n');
    offset_ = offset;
    count_ = count;
  }

  const char* begin() const { return bytes_.data(); }
  const char* end() const { return begin() + count_; }
  const char* at(std::uint64_t offset) const { return begin() + (offset - offset_); }
  std::uint64_t offset_of(const char* place) const { return offset_ + (place - begin()); }

 private:
  std::vector<char> bytes_;
  std::uint64_t offset_ = 0;
  std::size_t count_ = 0;
};

/// The size of the byte-order mark. Fails if the file is not text.
std::size_t start_of_text(const file& source);

/// Fails with the line number of the byte at `offset`. It reads the file up to there.
[[noreturn]] void fail_at(const file& source, std::uint64_t offset, std::string_view cause);

}  // namespace distscan::tool
