#include "arrays/array.hpp"

#include "arrays/gaps.hpp"
#include "tables/text_formatter.hpp"

namespace distscan::tool {

void array_writer::write(const box& part, const char* values) const {
  if (reserved && holds_marker(values, layout.type, volume(part.count), {}, *reserved)) {
    fail(
        "{}: a result equals {}, which this format's readers take for a missing cell; choose "
        "another --out-dtype",
        target.name(), to_text({layout.type}, reserved->bytes.data()));
  }
  const std::size_t size = size_of(layout.type);
  for_each_run(layout.shape, part, [&](std::uint64_t to, std::size_t from, std::size_t count) {
    for (auto next = std::ranges::upper_bound(stretches, to, {}, &stretch::first); count > 0;
         ++next) {
      const stretch& here = next[-1];
      const std::size_t length =
          next == stretches.end() ? count : std::min<std::uint64_t>(count, next->first - to);
      target.write(here.offset + (to - here.first) * size, values + from * size, length * size);
      to += length, from += length, count -= length;
      if (next == stretches.end()) break;
    }
  });
}

}  // namespace distscan::tool
