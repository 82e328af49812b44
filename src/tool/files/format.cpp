#include "files/format.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <filesystem>

#include "arrays/hdf5/hdf5.hpp"
#include "arrays/netcdf/netcdf.hpp"
#include "arrays/npy.hpp"
#include "arrays/raw.hpp"
#include "failure.hpp"

namespace distscan::tool {
namespace {

/// In lower case, with its dot.
std::string extension_of(const std::string& path) {
  return boost::to_lower_copy(std::filesystem::path(path).extension().string());
}

/// For a format that has a header, and then all elements.
template <auto WriteHeader>
std::vector<stretch> in_one_stretch(const file& target, const array_layout& layout,
                                    const provenance& /*origin*/) {
  return {{0, WriteHeader(target, layout)}};
}

std::uint64_t write_nothing(const file& /*target*/, const array_layout& /*layout*/) { return 0; }

constexpr auto formats = std::to_array<format>({
    {.name = "text"},
    {.name = "npy",
     .extensions = {".npy"},
     .open = [](const file& source, const array_hints&) { return open_npy(source); },
     .write_header = in_one_stretch<write_npy_header>,
     .has_fortran_order = true},
    {.name = "raw",
     .extensions = {".bin", ".raw"},
     .open = [](const file& source,
                const array_hints& hints) { return open_raw(source, *hints.type); },
     .write_header = in_one_stretch<write_nothing>,
     .needs_type = true},
    {.name = "hdf5",
     .extensions = {".h5", ".hdf5"},
     .open = [](const file& source,
                const array_hints& hints) { return open_hdf5(source, hints.dataset); },
     .write_header = in_one_stretch<create_hdf5>,
     .check_replaceable = check_hdf5_replaceable,
     .start = start_hdf5,
     .has_datasets = true,
     .declares_marker = true,
     .needs_count_first = true},
    {.name = "netcdf",
     .extensions = {".nc", ".nc4"},
     .open = [](const file& source,
                const array_hints& hints) { return open_netcdf(source, hints.dataset); },
     .write_header = create_netcdf,
     .check_replaceable = check_netcdf_replaceable,
     .check_input_replaceable = check_only_variable,
     .start = start_hdf5,
     .has_datasets = true,
     .declares_marker = true,
     .has_default_fill = true,
     .needs_count_first = true},
});

/// Text under one of these names would be taken for something else.
constexpr std::string_view other_extensions =
    " .nc3 .cdf .netcdf .hdf .h4 .hdf4 .he2 .he4 .he5 .hd5 .h5ad .nxs .grib .grib1 .grib2 .grb"
    " .grb2 .bufr .fits .fit .fts .tif .tiff .png .jpg .jpeg .gif .bmp .nii .dcm .mrc .segy .sgy"
    " .vtk .vti .vtu .bp .root .zarr .npz .pkl .pickle .pt .safetensors .mat .jld .jld2 .rds .rda"
    " .rdata .sav .dta .sas7bdat .parquet .pq .feather .arrow .orc .avro .db .sqlite .duckdb .xls"
    " .xlsx .xlsm .xlsb .ods .numbers .docx .pdf .json .jsonl .xml .html .wav .gz .tgz .bz2 .xz"
    " .zst .lz4 .zip .7z .tar ";

}  // namespace

std::span<const format> all_formats() { return formats; }

const format& format_of(const std::string& path, const std::string& name) {
  const std::string extension = extension_of(path);
  for (const format& each : formats) {
    if (name.empty() ? !extension.empty() && std::ranges::contains(each.extensions, extension)
                     : name == each.name)
      return each;
  }
  if (other_extensions.contains(' ' + extension + ' ')) {
    misuse(
        "{}: {} files are not supported; use .npy, .h5, .nc, .bin or plain text, or name one of "
        "those formats with --input-format or --output-format",
        path, extension);
  }
  return formats[0];
}

char delimiter_for(const std::string& path, char otherwise) {
  const std::string extension = extension_of(path);
  return extension == ".csv" ? ',' : extension == ".tsv" ? '\t' : otherwise;
}

}  // namespace distscan::tool
