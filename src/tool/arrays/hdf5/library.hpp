// What reading and writing HDF5 share: owned identifiers, errors, types and the list of objects.
#pragma once

#include <hdf5.h>

#include "arrays/array.hpp"

namespace distscan::tool::h5 {

/// Fails with the innermost cause of the last HDF5 call's error.
[[noreturn]] void fail_with_cause(std::string_view name);

/// Passes on what an HDF5 call returned, unless that is an error.
template <class Result>
Result check(Result result, std::string_view name) {
  if (result < 0) fail_with_cause(name);
  return result;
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

inline std::vector<hsize_t> sizes(const extents& shape) { return {shape.begin(), shape.end()}; }

/// Booleans and complex numbers are laid out as h5py does it.
handle native_type(dtype type);

/// Nothing unless `stored` is a number that one of our types holds.
std::optional<dtype> type_of(hid_t stored);

struct entry {
  std::string path;
  bool is_dataset;
  /// Other than the `_FillValue` of a dataset, which the tool's own output has.
  bool has_attributes;
};

/// The root, then every link below it.
std::vector<entry> list_entries(hid_t root, std::string_view name);

}  // namespace distscan::tool::h5
