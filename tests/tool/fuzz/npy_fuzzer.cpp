// Any bytes are either refused, or an array that can be read whole and whose header reads back.
#include "arrays/npy.hpp"
#include "input.hpp"

using namespace distscan::tool;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  const file input = file_of(bytes, size);
  std::unique_ptr<array_reader> reader;
  try {
    reader = open_npy(input);
  } catch (const failure&) {
    return 0;
  }
  const array_layout layout = reader->layout;
  std::string values(volume(layout.shape) * size_of(layout.type), '\0');
  reader->read(whole(layout.shape), values.data());
  const std::string copy = npy_header_for(layout) + values;
  const file output = file_of(reinterpret_cast<const std::uint8_t*>(copy.data()), copy.size());
  const array_layout again = open_npy(output)->layout;
  require(again.shape == layout.shape && again.type == layout.type &&
          again.fortran_order == layout.fortran_order);
  return 0;
}
