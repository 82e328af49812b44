#include "formats/format.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <filesystem>

#include "failure.hpp"
#include "formats/hdf5.hpp"
#include "formats/npy.hpp"
#include "formats/raw.hpp"

namespace distscan::tool {
namespace {

/// In lower case, with its dot.
std::string extension_of(const std::string& path) {
  return boost::to_lower_copy(std::filesystem::path(path).extension().string());
}

}  // namespace

format format_of(const std::string& path) {
  const std::string extension = extension_of(path);
  if (extension == ".npy") return format::npy;
  if (extension == ".bin" || extension == ".raw") return format::raw;
  if (extension == ".h5" || extension == ".hdf5") return format::hdf5;
  for (const char* lacking : {".nc", ".npz", ".parquet", ".zarr", ".gz", ".xlsx", ".xls", ".ods",
                              ".bz2", ".xz", ".zst", ".zip", ".feather", ".arrow", ".mat"}) {
    if (extension != lacking) continue;
    misuse("{}: {} files are not supported; use .npy, .h5, .bin or plain text", path, extension);
  }
  return format::text;
}

char delimiter_for(const std::string& path, char otherwise) {
  const std::string extension = extension_of(path);
  return extension == ".csv" ? ',' : extension == ".tsv" ? '\t' : otherwise;
}

std::unique_ptr<array_reader> open_array(format kind, const file& source,
                                         const std::optional<stored_type>& raw_type,
                                         const std::string& dataset) {
  if (kind == format::npy) return open_npy(source);
  if (kind == format::hdf5) return open_hdf5(source, dataset);
  return open_raw(source, *raw_type);
}

std::uint64_t write_header(format kind, const file& target, const array_layout& layout) {
  if (kind == format::hdf5) return create_hdf5(target, layout);
  const std::string header = kind == format::npy ? npy_header_for(layout) : "";
  target.write(0, header.data(), header.size());
  return header.size();
}

}  // namespace distscan::tool
