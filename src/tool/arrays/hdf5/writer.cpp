#include <filesystem>

#include "arrays/hdf5/hdf5.hpp"
#include "arrays/hdf5/library.hpp"

namespace distscan::tool {

using namespace h5;

std::uint64_t create_hdf5(const file& target, const array_layout& layout) {
  const std::string& name = target.name();
  const std::vector<hsize_t> shape = sizes(layout.shape);
  const handle space =
      check(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr), name);
  const handle linking = H5Pcreate(H5P_LINK_CREATE);
  H5Pset_create_intermediate_group(linking, 1);
  const handle creation = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
  H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
  H5Pset_obj_track_times(creation, false);  // so that equal results make equal files

  handle root =
      check(H5Fcreate(target.path().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT), name);
  handle dataset = check(H5Dcreate2(root, layout.name.c_str(), native_type(layout.type), space,
                                    linking, creation, H5P_DEFAULT),
                         name);
  if (layout.marker) {
    const handle type = native_type(layout.type);
    const handle fill = check(H5Acreate2(dataset, "_FillValue", type, handle(H5Screate(H5S_SCALAR)),
                                         H5P_DEFAULT, H5P_DEFAULT),
                              name);
    check(H5Awrite(fill, type, layout.marker->bytes.data()), name);
  }
  const haddr_t offset = volume(layout.shape) > 0 ? H5Dget_offset(dataset) : 0;
  check(offset == HADDR_UNDEF ? -1 : dataset.close(), name);
  check(root.close(), name);
  return offset;
}

std::vector<stretch> locate_hdf5(const file& target, const std::string& dataset) {
  const std::string& name = target.name();
  const handle root = check(H5Fopen(target.path().c_str(), H5F_ACC_RDONLY, H5P_DEFAULT), name);
  const handle opened = check(H5Dopen2(root, dataset.c_str(), H5P_DEFAULT), name);
  const handle creation = H5Dget_create_plist(opened);
  if (H5Pget_layout(creation) != H5D_CHUNKED) {
    const haddr_t offset = H5Dget_offset(opened);
    check(offset == HADDR_UNDEF ? -1 : 0, name);
    return {{0, offset}};
  }
  std::array<hsize_t, H5S_MAX_RANK> shape{}, chunk{};
  const int count =
      check(H5Sget_simple_extent_dims(handle(H5Dget_space(opened)), shape.data(), nullptr), name);
  check(H5Pget_chunk(creation, count, chunk.data()), name);
  const tiling chunks{whole({shape.begin(), shape.begin() + count}),
                      {chunk.begin(), chunk.begin() + count}};
  std::vector<stretch> stretches;
  for (std::uint64_t index = 0, first = 0; index < chunks.size();
       first += volume(chunks[index++].count)) {
    haddr_t offset = HADDR_UNDEF;
    unsigned filters = 0;
    hsize_t bytes = 0;
    check(H5Dget_chunk_info_by_coord(opened, sizes(chunks[index].start).data(), &filters, &offset,
                                     &bytes),
          name);
    check(offset == HADDR_UNDEF ? -1 : 0, name);
    stretches.push_back({first, offset});
  }
  return stretches;
}

void check_hdf5_replaceable(const std::string& path, const array_layout& layout) {
  std::error_code absent;
  if (std::filesystem::file_size(path, absent) == 0 || absent) return;
  const handle root = H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  const auto refuse = [&](const std::string& what) {
    fail("{}: replacing this file would lose {}; remove it, or choose another output", path, what);
  };
  if (root < 0) refuse("contents that HDF5 cannot open");
  const std::string ours = (std::filesystem::path("/") / layout.name / "").lexically_normal();
  for (const entry& found : list_entries(root, path)) {
    const std::string theirs = std::filesystem::path("/") / found.path / "";
    if (!ours.starts_with(theirs) || found.is_dataset != (theirs == ours))
      refuse(excerpt(found.path));
    if (found.has_attributes) refuse("the attributes of " + excerpt(found.path));
  }
}

}  // namespace distscan::tool
