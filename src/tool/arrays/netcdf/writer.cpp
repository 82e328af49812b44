// One rank has libnetcdf write all but the result's values, and set room aside for those. All ranks
// then write them there themselves, since libnetcdf could only do that through MPI-IO.
#include <filesystem>

#include "arrays/gaps.hpp"
#include "arrays/hdf5/hdf5.hpp"
#include "arrays/netcdf/netcdf.hpp"
#include "arrays/netcdf/twin.hpp"

namespace distscan::tool {
namespace {

using namespace nc;

/// For the result of an input that has no names for its dimensions.
variable define_bare(const dataset& root, const array_layout& layout, nc_type type) {
  const std::filesystem::path path = std::filesystem::path(layout.name).lexically_normal();
  variable result{make_group(root, path.parent_path())};
  std::vector<int> ids(layout.shape.size());
  for (std::size_t d = 0; d < ids.size(); ++d)
    root.check(
        nc_def_dim(result.home.id, fmt::format("dim_{}", d).c_str(), layout.shape[d], &ids[d]));
  root.check(nc_def_var(result.home.id, path.filename().c_str(), type, static_cast<int>(ids.size()),
                        ids.data(), &result.id));
  return result;
}

/// Each holds consecutive elements. HDF5 takes time in proportion to the square of their count to
/// say where they lie, and allows none of 4 GiB.
extents chunk_for(const array_layout& layout) {
  const std::uint64_t size = size_of(layout.type), bytes = volume(layout.shape) * size;
  extents chunk =
      fit_tile(layout.shape, std::clamp<std::uint64_t>(bytes / 1000, 1 << 20, 1 << 30) / size);
  // Chunks of nearly one size leave little of the last unused.
  for (std::size_t d = 0; d < chunk.size(); ++d) {
    if (layout.shape[d] > 0)
      chunk[d] = divide_up(layout.shape[d], divide_up(layout.shape[d], chunk[d]));
  }
  return chunk;
}

/// Writing one element of a chunk takes room for it all. The last one gives the unlimited
/// dimensions their lengths.
void allocate(const variable& result, const tiling& chunks) {
  const scalar zero;
  for (std::uint64_t index = 0; index < chunks.size(); ++index) {
    box last = chunks[index];
    for (std::size_t d = 0; d < last.start.size(); ++d) last.start[d] += last.count[d] - 1;
    result.home.check(nc_put_var1(result.home.id, result.id, last.start.data(), zero.bytes.data()));
  }
}

}  // namespace

std::vector<stretch> create_netcdf(const file& target, const array_layout& layout,
                                   const provenance& origin) {
  const std::optional<nc_type> type = type_for(layout.type);
  if (!type)
    fail("{}: NetCDF has no type for {}; choose another output, or --out-dtype", target.name(),
         name_of(layout.type));
  dataset root(target, dataset::create);
  std::optional<twin> like_input;
  if (origin.asked.input_format == origin.asked.output_format)
    like_input.emplace(root, layout, origin);
  const variable result = like_input ? like_input->define(*type) : define_bare(root, layout, *type);

  const bool has_chunks = std::ranges::any_of(result.dimensions(), &dimension::is_unlimited);
  const tiling chunks{whole(layout.shape), has_chunks
                                               ? chunk_for(layout)
                                               : fit_tile(layout.shape, volume(layout.shape))};
  if (has_chunks) {
    root.check(nc_def_var_chunking(result.home.id, result.id, NC_CHUNKED, chunks.tile.data()));
    // A chunk that fits the cache would be written whole, and a size of 0 means the default.
    root.check(nc_set_var_chunk_cache(result.home.id, result.id, 1, 1, 1));
  }
  root.check(nc_def_var_fill(result.home.id, result.id, NC_NOFILL, nullptr));
  // A float that is not declared missing might be taken for it.
  if (const std::optional<scalar> marker =
          is_integer(layout.type) ? layout.marker : not_a_number(layout.type))
    root.check(nc_put_att(result.home.id, result.id, "_FillValue", *type, 1, marker->bytes.data()));
  if (like_input) like_input->complete(result);
  const std::string history = variable{root}.text("history");
  variable{root}.put_text("history",
                          origin.asked.command_line + (history.empty() ? "" : "\n" + history));

  allocate(result, chunks);
  const std::string path = result.stored_path();
  root.close();
  return volume(layout.shape) > 0 ? locate_hdf5(target, path) : std::vector<stretch>();
}

}  // namespace distscan::tool
