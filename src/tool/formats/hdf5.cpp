// Each rank opens the file for itself, with HDF5's POSIX driver: see file.hpp on MPI-IO.
#include "formats/hdf5.hpp"

#include <fmt/ranges.h>
#include <hdf5.h>
#include <sys/file.h>

#include <filesystem>

namespace distscan::tool {
namespace {

using namespace std::string_view_literals;

bool heeds_locks = true;

/// Passes on what an HDF5 call returned, or fails with the innermost cause.
template <class Result>
Result check(Result result, std::string_view name) {
  if (result >= 0) return result;
  std::string cause;
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* kept) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(kept) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
  constexpr std::string_view system_error = "error message = '";
  if (const std::size_t at = cause.find(system_error); at != std::string::npos) {
    cause.erase(0, at + system_error.size());
    cause = cause.substr(0, cause.find('\''));
  }
  fail("{}: HDF5 reports: {}", name, cause);
}

/// Owns an identifier of any kind.
class handle {
 public:
  handle(hid_t id = H5I_INVALID_HID) : id_(id) {}
  handle(handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  handle& operator=(handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }

  /// Closes now, for a caller that needs to know whether that worked.
  int close() { return H5Idec_ref(std::exchange(id_, H5I_INVALID_HID)); }

 private:
  hid_t id_;
};

std::vector<hsize_t> sizes(const extents& shape) { return {shape.begin(), shape.end()}; }

/// Booleans and complex numbers are laid out as h5py does it.
handle native_type(dtype type) {
  if (type == dtype::boolean) {
    handle truth = H5Tenum_create(H5T_NATIVE_INT8);
    for (const std::int8_t bit : {0, 1}) H5Tenum_insert(truth, bit != 0 ? "TRUE" : "FALSE", &bit);
    return truth;
  }
  if (is_complex(type)) {
    const handle part = native_type(type == dtype::complex64    ? dtype::float32
                                    : type == dtype::complex128 ? dtype::float64
                                                                : dtype::long_double);
    handle pair = H5Tcreate(H5T_COMPOUND, size_of(type));
    H5Tinsert(pair, "r", 0, part);
    H5Tinsert(pair, "i", size_of(type) / 2, part);
    return pair;
  }
  const std::array reals{H5T_NATIVE_INT8,  H5T_NATIVE_INT16,  H5T_NATIVE_INT32,  H5T_NATIVE_INT64,
                         H5T_NATIVE_UINT8, H5T_NATIVE_UINT16, H5T_NATIVE_UINT32, H5T_NATIVE_UINT64,
                         H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE, H5T_NATIVE_LDOUBLE};
  return H5Tcopy(reals[static_cast<int>(type) - static_cast<int>(dtype::int8)]);
}

std::optional<dtype> type_of(hid_t stored) {
  if (H5Tget_class(stored) == H5T_FLOAT && H5Tget_size(stored) == 2) return dtype::float32;
  const handle native = H5Tget_native_type(stored, H5T_DIR_ASCEND);
  return find_type([&](dtype each) { return H5Tequal(native, native_type(each)) > 0; });
}

struct entry {
  std::string path;
  bool is_dataset;
  bool has_attributes;
};

/// The root, then every link below it.
std::vector<entry> list_entries(hid_t root, std::string_view name) {
  std::vector<entry> entries;
  const auto add = [](hid_t group, const char* path, const H5L_info_t* link, void* all) -> herr_t {
    const bool hard = link == nullptr || link->type == H5L_TYPE_HARD;
    const handle object = hard ? H5Oopen(group, path, H5P_DEFAULT) : H5I_INVALID_HID;
    const auto stop = [](hid_t, const char*, const H5A_info_t*, void*) -> herr_t { return 1; };
    static_cast<std::vector<entry>*>(all)->push_back(
        {path, H5Iget_type(object) == H5I_DATASET,
         H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, stop, nullptr) != 0});
    return 0;
  };
  add(root, "/", nullptr, &entries);
  check(H5Lvisit(root, H5_INDEX_NAME, H5_ITER_INC, add, &entries), name);
  return entries;
}

class hdf5_reader final : public array_reader {
 public:
  hdf5_reader(const file& source, const std::string& dataset)
      : name_(source.name()),
        file_(check(H5Fopen(source.path().c_str(), H5F_ACC_RDONLY, H5P_DEFAULT), name_)) {
    layout.name = dataset.empty() ? only_dataset() : dataset;
    dataset_ = H5Dopen2(file_, layout.name.c_str(), H5P_DEFAULT);
    if (dataset_ < 0) {
      fail("{}: there is no dataset {}; the file has {:?}", name_, excerpt(layout.name),
           fmt::join(datasets(), ", "));
    }
    read_type();
    read_shape_and_storage();
    if (H5Aexists(dataset_, "_FillValue") > 0) read_fill_value();
    open_dataset();
  }

  void read(const box& part, char* values) override {
    if (volume(part.count) == 0) return;
    extents chunk_index = chunk;
    for (std::size_t d = 0; d < chunk.size(); ++d) chunk_index[d] = part.start[d] / chunk[d];
    // HDF5 would unpack the next chunk before it let go of the last.
    if (std::exchange(cached_chunk_, chunk_index) != chunk_index) open_dataset();

    const std::vector<hsize_t> count = sizes(part.count);
    const handle from = H5Dget_space(dataset_);
    const handle to = H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr);
    if (H5Sget_simple_extent_type(from) == H5S_SIMPLE) {
      H5Sselect_hyperslab(from, H5S_SELECT_SET, sizes(part.start).data(), nullptr, count.data(),
                          nullptr);
    }
    // HDF5 may leave the buffer as it is where the dataset was never written.
    if (lacks_fill_) std::fill_n(values, volume(part.count) * size_of(layout.type), 0);
    check(H5Dread(dataset_, type_, to, from, H5P_DEFAULT, values), name_);
  }

 private:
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

  void read_type() {
    const handle stored = H5Dget_type(dataset_);
    const std::optional<dtype> type = type_of(stored);
    if (!type) fail("{}: the dataset {} does not hold plain numbers", name_, excerpt(layout.name));
    layout.type = *type;
    half = *type == dtype::float32 && H5Tget_size(stored) == 2;
    type_ = native_type(*type);
  }

  void read_shape_and_storage() {
    const handle space = H5Dget_space(dataset_);
    std::array<hsize_t, H5S_MAX_RANK> lengths{};
    const int dimensions = check(H5Sget_simple_extent_dims(space, lengths.data(), nullptr), name_);
    layout.shape.assign(lengths.begin(), lengths.begin() + dimensions);
    if (dimensions == 0) layout.shape.push_back(H5Sget_simple_extent_npoints(space));
    check_shape(layout.shape, name_);
    const handle creation = H5Dget_create_plist(dataset_);
    H5D_fill_time_t fill_time{};
    H5Pget_fill_time(creation, &fill_time);
    lacks_fill_ = fill_time == H5D_FILL_TIME_NEVER;
    if (H5Pget_nfilters(creation) > 0 &&
        H5Pget_chunk(creation, dimensions, lengths.data()) == dimensions) {
      chunk.assign(lengths.begin(), lengths.begin() + dimensions);
    }
  }

  void read_fill_value() {
    const handle attribute = H5Aopen(dataset_, "_FillValue", H5P_DEFAULT);
    if (H5Sget_simple_extent_npoints(handle(H5Aget_space(attribute))) != 1 ||
        H5Aread(attribute, type_, fill_value.emplace().bytes.data()) < 0) {
      fail("{}: the _FillValue attribute is not one number", name_);
    }
    // HDF5 clamps and truncates. A value that the type cannot hold marks no element.
    if (layout.type == dtype::boolean || !is_integer(layout.type)) return;
    long double given = 0;
    scalar kept = *fill_value;
    H5Aread(attribute, H5T_NATIVE_LDOUBLE, &given);
    H5Tconvert(type_, H5T_NATIVE_LDOUBLE, 1, kept.bytes.data(), nullptr, H5P_DEFAULT);
    if (kept.as<long double>() != given) fill_value.reset();
  }

  /// With room to cache one compressed chunk. Other data is best read straight from the file.
  void open_dataset() {
    dataset_ = {};
    const handle access = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_chunk_cache(access, 1, chunk.empty() ? 0 : volume(chunk) * size_of(layout.type), 1);
    dataset_ = check(H5Dopen2(file_, layout.name.c_str(), access), name_);
  }

  std::string name_;
  handle file_;
  handle dataset_;
  handle type_;
  extents cached_chunk_;
  bool lacks_fill_ = false;
};

}  // namespace

// HDF5 fails where a file system refuses its lock, and on NFS that lock collides with ours. So it
// takes none, and `open_hdf5` looks for a writer's lock itself.
void start_hdf5() {
  const char* setting = std::getenv("HDF5_USE_FILE_LOCKING");
  heeds_locks = setting == nullptr || (setting != "FALSE"sv && setting != "0"sv);
  setenv("HDF5_USE_FILE_LOCKING", "FALSE", 1);
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

std::unique_ptr<array_reader> open_hdf5(const file& source, const std::string& dataset) {
  if (heeds_locks && flock(source.descriptor(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    fail("{}: another program has this file open for writing", source.name());
  }
  return std::make_unique<hdf5_reader>(source, dataset);
}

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
  const haddr_t offset = volume(layout.shape) > 0 ? H5Dget_offset(dataset) : 0;
  check(offset == HADDR_UNDEF ? -1 : dataset.close(), name);
  check(root.close(), name);
  return offset;
}

void check_hdf5_replaceable(const std::string& path, const std::string& dataset) {
  std::error_code absent;
  if (std::filesystem::file_size(path, absent) == 0 || absent) return;
  const handle root = H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  const auto refuse = [&](const std::string& what) {
    fail("{}: replacing this file would lose {}; remove it, or choose another output", path, what);
  };
  if (root < 0) refuse("contents that HDF5 cannot open");
  const std::string ours = (std::filesystem::path("/") / dataset / "").lexically_normal();
  for (const entry& found : list_entries(root, path)) {
    const std::string theirs = std::filesystem::path("/") / found.path / "";
    if (!ours.starts_with(theirs) || found.is_dataset != (theirs == ours))
      refuse(excerpt(found.path));
    if (found.has_attributes) refuse("the attributes of " + excerpt(found.path));
  }
}

}  // namespace distscan::tool
