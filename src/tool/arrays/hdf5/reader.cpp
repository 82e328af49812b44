// Each rank opens the file for itself, with HDF5's POSIX driver: see file.hpp on MPI-IO.
#include <fmt/ranges.h>
#include <sys/file.h>

#include "arrays/hdf5/description.hpp"
#include "arrays/hdf5/hdf5.hpp"

namespace distscan::tool {
namespace {

using namespace h5;
using namespace std::string_view_literals;

bool heeds_locks = true;

/// By default the cache of the chunks' index may grow to hundreds of megabytes.
handle with_small_cache() {
  handle access = H5Pcreate(H5P_FILE_ACCESS);
  H5AC_cache_config_t cache{};
  cache.version = H5AC__CURR_CACHE_CONFIG_VERSION;
  H5Pget_mdc_config(access, &cache);
  cache.max_size = cache.initial_size;
  H5Pset_mdc_config(access, &cache);
  return access;
}

class hdf5_reader final : public array_reader {
 public:
  hdf5_reader(const file& source, const std::string& dataset)
      : name_(source.name()),
        file_(check(H5Fopen(source.path().c_str(), H5F_ACC_RDONLY, with_small_cache()), name_)) {
    layout.name = dataset.empty() ? only_dataset() : dataset;
    dataset_ = H5Dopen2(file_, layout.name.c_str(), H5P_DEFAULT);
    if (dataset_ < 0) explain_absence();
    creation_ = H5Dget_create_plist(dataset_);
    check_sources(dataset_, source.path(), name_);
    read_type();
    read_shape_and_storage();
    open_dataset();
  }

  void read(const box& part, char* values) override {
    const std::vector<hsize_t> count = sizes(part.count);
    const handle memory = H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr);
    // HDF5 may leave the buffer as it is where the dataset was never written.
    if (lacks_fill_) std::fill_n(values, volume(part.count) * size_of(layout.type), 0);
    for_each_overlap(layout.shape, batch_, part, [&](const box& /*batch*/, const box& piece) {
      extents chunk_index = chunk;
      for (std::size_t d = 0; d < chunk.size(); ++d) chunk_index[d] = piece.start[d] / chunk[d];
      // HDF5 would unpack the next chunk before it let go of the last.
      if (std::exchange(cached_chunk_, chunk_index) != chunk_index) open_dataset();
      const handle stored = H5Dget_space(dataset_);
      if (H5Sget_simple_extent_type(stored) == H5S_SIMPLE) select(stored, piece);
      select(memory, relative(piece, part));
      const auto read_piece = [&] {
        return H5Dread(dataset_, type_, memory, stored, H5P_DEFAULT, values);
      };
      if (read_piece() >= 0) return;
      check_filters(creation_, name_);
      check(read_piece(), name_);  // again, for its error
    });
  }

 private:
  static void select(hid_t space, const box& part) {
    H5Sselect_hyperslab(space, H5S_SELECT_SET, sizes(part.start).data(), nullptr,
                        sizes(part.count).data(), nullptr);
  }

  /// No more than fit a message.
  std::vector<std::string> datasets() const {
    std::vector<std::string> paths;
    for (const entry& found : list_entries(file_, name_)) {
      if (found.is_dataset && paths.size() < 20) paths.push_back(found.path);
    }
    return paths;
  }

  std::string only_dataset() const {
    const std::vector<std::string> paths = datasets();
    if (paths.empty()) fail("{}: the file has no dataset", name_);
    if (paths.size() == 1) return paths[0];
    misuse("{}: the file has several datasets; choose one with --dataset: {:?}", name_,
           fmt::join(paths, ", "));
  }

  [[noreturn]] void explain_absence() const {
    const std::string_view path =
        std::string_view(layout.name).substr(layout.name.starts_with('/') ? 1 : 0);
    for (const entry& found : list_entries(file_, name_)) {
      if (found.is_dataset && found.path == path)
        check(H5Dopen2(file_, layout.name.c_str(), H5P_DEFAULT), name_);
    }
    fail("{}: there is no dataset {}; the file has {:?}", name_, excerpt(layout.name),
         fmt::join(datasets(), ", "));
  }

  void read_type() {
    const handle stored = H5Dget_type(dataset_);
    const std::optional<dtype> type = type_of(stored);
    if (!type && H5Tget_class(stored) <= H5T_FLOAT) {
      fail("{}: the dataset {} has numbers of {} bits, which are too wide", name_,
           excerpt(layout.name), H5Tget_precision(stored));
    }
    if (!type) fail("{}: the dataset {} does not hold plain numbers", name_, excerpt(layout.name));
    layout.type = *type;
    type_ = native_type(*type);
    description = {
        name_,
        *type,
        *type == dtype::float32 && H5Tget_size(stored) == 2,
        [this](const char* attribute_name) { return read_attribute(dataset_, attribute_name); },
        is_from_netcdf(file_, dataset_),
        read_storage_fill(creation_, *type)};
  }

  void read_shape_and_storage() {
    const handle space = H5Dget_space(dataset_);
    std::array<hsize_t, H5S_MAX_RANK> lengths{};
    const int dimensions = check(H5Sget_simple_extent_dims(space, lengths.data(), nullptr), name_);
    layout.shape.assign(lengths.begin(), lengths.begin() + dimensions);
    if (dimensions == 0) layout.shape.push_back(H5Sget_simple_extent_npoints(space));
    check_shape(layout.shape, name_);
    H5D_fill_time_t fill_time{};
    H5Pget_fill_time(creation_, &fill_time);
    lacks_fill_ = fill_time == H5D_FILL_TIME_NEVER;
    batch_ = fit_tile(layout.shape, volume(layout.shape));
    if (H5Pget_layout(creation_) != H5D_CHUNKED ||
        H5Pget_chunk(creation_, dimensions, lengths.data()) != dimensions)
      return;
    const extents stored_chunk(lengths.begin(), lengths.begin() + dimensions);
    batch_ = fit_tile(layout.shape, most_chunks_at_once * volume(stored_chunk), stored_chunk);
    if (needs_whole_chunks(layout.shape, stored_chunk, H5Pget_nfilters(creation_) > 0))
      chunk = stored_chunk;
  }

  /// With room to cache one chunk, if they are to be read whole.
  void open_dataset() {
    dataset_ = {};
    const handle access = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_chunk_cache(access, 1, chunk.empty() ? 0 : volume(chunk) * size_of(layout.type), 1);
    dataset_ = check(H5Dopen2(file_, layout.name.c_str(), access), name_);
  }

  std::string name_;
  handle file_;
  handle dataset_;
  handle creation_;
  handle type_;
  /// The most that one read takes.
  extents batch_;
  extents cached_chunk_;
  bool lacks_fill_ = false;
};

}  // namespace

// HDF5 fails where a file system refuses its lock, and on NFS that lock collides with ours. So it
// takes none, and `check_no_writer` looks for a writer's lock itself.
void start_hdf5() {
  if (static bool has_started = false; std::exchange(has_started, true)) return;
  const char* setting = std::getenv("HDF5_USE_FILE_LOCKING");
  heeds_locks = setting == nullptr || (setting != "FALSE"sv && setting != "0"sv);
  setenv("HDF5_USE_FILE_LOCKING", "FALSE", 1);
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

hdf5_outline outline_hdf5(const std::string& path, const std::string& dataset,
                          std::string_view name) {
  const handle root = check(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT), name);
  const handle opened = check(H5Dopen2(root, dataset.c_str(), H5P_DEFAULT), name);
  const handle type = H5Dget_type(opened);
  std::array<hsize_t, H5S_MAX_RANK> lengths{};
  const int count =
      check(H5Sget_simple_extent_dims(handle(H5Dget_space(opened)), lengths.data(), nullptr), name);
  return {{lengths.begin(), lengths.begin() + count},
          H5Tget_class(type) == H5T_STRING && H5Tis_variable_str(type) <= 0};
}

void check_no_writer(const file& source) {
  if (heeds_locks && flock(source.descriptor(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    fail("{}: another program has this file open for writing", source.name());
  }
}

std::unique_ptr<array_reader> open_hdf5(const file& source, const std::string& dataset) {
  check_no_writer(source);
  return std::make_unique<hdf5_reader>(source, dataset);
}

}  // namespace distscan::tool
