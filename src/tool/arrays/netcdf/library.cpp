#include "arrays/netcdf/library.hpp"

#include <boost/algorithm/string.hpp>
#include <cerrno>
#include <filesystem>

namespace distscan::tool::nc {
namespace {

using name_buffer = std::array<char, NC_MAX_NAME + 1>;

/// In the order of `dtype`, from int8.
constexpr std::array number_types{NC_BYTE,   NC_SHORT, NC_INT,    NC_INT64, NC_UBYTE,
                                  NC_USHORT, NC_UINT,  NC_UINT64, NC_FLOAT, NC_DOUBLE};

/// Calls one of libnetcdf's functions that give a count and then that many identifiers.
std::vector<int> identifiers(const group& in, auto inquire) {
  int count = 0;
  in.check(inquire(in.id, &count, nullptr));
  std::vector<int> ids(count);
  in.check(inquire(in.id, &count, ids.data()));
  return ids;
}

bool defines(const group& owner, int dimension_id) {
  const auto own = [](int in, int* count, int* ids) { return nc_inq_dimids(in, count, ids, 0); };
  return std::ranges::contains(identifiers(owner, own), dimension_id);
}

}  // namespace

std::optional<dtype> type_of(nc_type stored) {
  return find_type([&](dtype each) { return each != dtype::boolean && type_for(each) == stored; });
}

std::optional<nc_type> type_for(dtype type) {
  if (type > dtype::float64) return std::nullopt;
  return number_types[static_cast<int>(std::max(type, dtype::int8)) -
                      static_cast<int>(dtype::int8)];
}

// HDF5's errors all come out of libnetcdf as one, so the system's cause is worth adding.
void group::check(int status) const {
  if (status == NC_NOERR) return;
  const bool has_cause = errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO;
  fail("{}: {}", file_name, has_cause ? std::strerror(errno) : nc_strerror(status));
}

std::optional<group> group::parent() const {
  group above = *this;
  return nc_inq_grp_parent(id, &above.id) == NC_NOERR ? std::optional(above) : std::nullopt;
}

std::string group::path() const {
  const std::optional<group> above = parent();
  if (!above) return "/";
  name_buffer name{};
  check(nc_inq_grpname(id, name.data()));
  return above->path() + name.data() + '/';
}

std::string group::file_path() const {
  name_buffer name{};
  check(nc_inq_path(id, nullptr, name.data()));
  return name.data();
}

dataset::dataset(const file& source, mode wanted) : group{-1, source.name()} {
  const std::string path = fmt::format("/proc/self/fd/{}", source.descriptor());
  std::size_t buffer = 1 << 16;  // for the classic formats
  errno = 0;
  check(wanted == create ? nc_create(path.c_str(), NC_NETCDF4, &id)
                         : nc__open(path.c_str(), NC_NOWRITE, &buffer, &id));
}

dataset::~dataset() {
  if (id >= 0) nc_close(id);
}

void dataset::close() { check(nc_close(std::exchange(id, -1))); }

std::string variable::name() const {
  name_buffer name{};
  home.check(nc_inq_varname(home.id, id, name.data()));
  return name.data();
}

nc_type variable::type() const {
  nc_type stored = NC_NAT;
  home.check(nc_inq_vartype(home.id, id, &stored));
  return stored;
}

std::vector<dimension> variable::dimensions() const {
  std::vector<dimension> all;
  const auto own = [&](int in, int* count, int* ids) {
    return nc_inq_var(in, id, nullptr, nullptr, count, ids, nullptr);
  };
  for (const int each : identifiers(home, own)) {
    group owner = home;
    while (owner.parent() && !defines(owner, each)) owner = *owner.parent();
    name_buffer name{};
    std::size_t length = 0;
    home.check(nc_inq_dim(home.id, each, name.data(), &length));
    all.push_back({each, name.data(), length, owner,
                   std::ranges::contains(identifiers(owner, nc_inq_unlimdims), each)});
  }
  return all;
}

extents variable::shape() const {
  extents lengths;
  for (const dimension& each : dimensions()) lengths.push_back(each.length);
  return lengths.empty() ? extents{1} : lengths;
}

bool variable::is_renamed() const {
  int namesake = -1;
  if (nc_inq_dimid(home.id, name().c_str(), &namesake) != NC_NOERR || !defines(home, namesake))
    return false;
  const std::vector<dimension> all = dimensions();
  return all.empty() || all[0].id != namesake;
}

std::vector<std::string> variable::attribute_names() const {
  int count = 0;
  home.check(nc_inq_varnatts(home.id, id, &count));
  std::vector<std::string> names;
  for (name_buffer name{}; std::ssize(names) < count; names.emplace_back(name.data()))
    home.check(nc_inq_attname(home.id, id, static_cast<int>(names.size()), name.data()));
  return names;
}

std::optional<attribute> variable::find_attribute(const char* name) const {
  nc_type stored = NC_NAT;
  std::size_t count = 0;
  if (nc_inq_att(home.id, id, name, &stored, &count) != NC_NOERR) return std::nullopt;
  attribute found;
  if (stored == NC_CHAR) {
    found.text.resize(count);
    home.check(nc_get_att_text(home.id, id, name, found.text.data()));
    found.text.resize(std::strlen(found.text.c_str()));
  } else if (stored == NC_STRING) {
    std::vector<char*> lines(count);
    home.check(nc_get_att_string(home.id, id, name, lines.data()));
    for (const char* line : lines) found.text.append(line != nullptr ? line : "").append("\n");
    nc_free_string(count, lines.data());
  } else if (const std::optional<dtype> type = type_of(stored)) {
    found = read_numbers(*type, count, [&](void* values) {
      return nc_get_att(home.id, id, name, values) == NC_NOERR;
    });
  }
  boost::trim(found.text);
  return found;
}

void variable::put_text(const char* name, const std::string& value) const {
  home.check(nc_put_att_text(home.id, id, name, value.size(), value.data()));
}

std::vector<variable> list_variables(const group& top) {
  std::vector<variable> all;
  for (const int id : identifiers(top, nc_inq_varids)) all.push_back({top, id});
  for (const int id : identifiers(top, nc_inq_grps))
    std::ranges::copy(list_variables({id, top.file_name}), std::back_inserter(all));
  return all;
}

std::optional<variable> find_variable(group from, const std::string& reference) {
  const std::filesystem::path path(reference);
  for (const std::filesystem::path& step : path.parent_path()) {
    if (step == "/") {
      while (from.parent()) from = *from.parent();
    } else if (step == "..") {
      from = from.parent().value_or(from);
    } else if (step != "." && nc_inq_grp_ncid(from.id, step.c_str(), &from.id) != NC_NOERR) {
      return std::nullopt;
    }
  }
  if (variable found{from}; nc_inq_varid(from.id, path.filename().c_str(), &found.id) == NC_NOERR)
    return found;
  return !path.has_parent_path() && from.parent() ? find_variable(*from.parent(), reference)
                                                  : std::nullopt;
}

}  // namespace distscan::tool::nc
