#include "arrays/hdf5/library.hpp"

namespace distscan::tool::h5 {

void fail_with_cause(std::string_view name) {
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
  const bool is_newer = cause.contains("version");
  fail("{}: HDF5 reports: {}{}", name, cause,
       is_newer ? fmt::format("; the file may need a newer version than this HDF5 {}.{}",
                              H5_VERS_MAJOR, H5_VERS_MINOR)
                : "");
}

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
  // The widest native type stands in for any wider one, whose values would be clamped or rounded.
  const bool is_atomic = H5Tget_class(stored) == H5T_INTEGER || H5Tget_class(stored) == H5T_FLOAT;
  if (is_atomic && H5Tget_precision(stored) > H5Tget_precision(native)) return std::nullopt;
  return find_type([&](dtype each) { return H5Tequal(native, native_type(each)) > 0; });
}

std::vector<entry> list_entries(hid_t root, std::string_view name) {
  std::vector<entry> entries;
  const auto add = [](hid_t group, const char* path, const H5L_info_t* link, void* all) -> herr_t {
    const bool hard = link == nullptr || link->type == H5L_TYPE_HARD;
    const handle object = hard ? H5Oopen(group, path, H5P_DEFAULT) : H5I_INVALID_HID;
    // What cannot be opened is listed as a dataset, so that opening it reports the cause.
    bool is_dataset = hard && (object < 0 || H5Iget_type(object) == H5I_DATASET);
    const auto is_foreign = [](hid_t, const char* attribute, const H5A_info_t*,
                               void* of_dataset) -> herr_t {
      return *static_cast<bool*>(of_dataset) && std::string_view(attribute) == "_FillValue" ? 0 : 1;
    };
    static_cast<std::vector<entry>*>(all)->push_back(
        {path, is_dataset,
         H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, is_foreign, &is_dataset) !=
             0});
    return 0;
  };
  add(root, "/", nullptr, &entries);
  check(H5Lvisit(root, H5_INDEX_NAME, H5_ITER_INC, add, &entries), name);
  return entries;
}

}  // namespace distscan::tool::h5
