#include "arrays/netcdf/values.hpp"

#include <netcdf_filter.h>

#include "arrays/hdf5/hdf5.hpp"

namespace distscan::tool::nc {

namespace {

void check_filters(const variable& source) {
  std::size_t count = 0;
  if (nc_inq_var_filter_ids(source.home.id, source.id, &count, nullptr) != NC_NOERR) return;
  std::vector<unsigned> filters(count);
  nc_inq_var_filter_ids(source.home.id, source.id, &count, filters.data());
  for (const unsigned filter : filters) {
    if (nc_inq_filter_avail(source.home.id, filter) == NC_NOERR) continue;
    fail("{}: {} needs HDF5's filter {}; install its plugin, and set HDF5_PLUGIN_PATH",
         source.home.file_name, excerpt(source.path()), filter);
  }
}

}  // namespace

value_reader::value_reader(const variable& source)
    : shape(source.shape()), source_(source), batch_(fit_tile(shape, volume(shape))) {
  const group& home = source.home;
  check_shape(shape, home.file_name);
  home.check(nc_inq_type(home.id, source.type(), nullptr, &size_));
  const std::vector<dimension> all = source.dimensions();
  if (source.type() == NC_STRING ||
      (all.size() > 1 &&
       std::any_of(all.begin() + 1, all.end(), std::mem_fn(&dimension::is_unlimited)))) {
    const hdf5_outline outline =
        outline_hdf5(home.file_path(), source.stored_path(), home.file_name);
    // libnetcdf 4.9.0 would write past the end of its buffer.
    if (outline.has_fixed_text)
      fail(
          "{}: {} has strings of a fixed length, which libnetcdf cannot read safely; write another "
          "format",
          home.file_name, excerpt(source.path()));
    written_ = outline.shape;
  }
  int storage = NC_CONTIGUOUS;
  std::vector<std::size_t> lengths(shape.size());
  nc_inq_var_chunking(home.id, source.id, &storage, lengths.data());
  if (storage > NC_COMPACT)
    fail("{}: {} is a virtual dataset; read it with --input-format hdf5", home.file_name,
         excerpt(source.path()));
  if (storage != NC_CHUNKED) return;
  const extents stored(lengths.begin(), lengths.end());
  std::size_t filters = 0;
  nc_inq_var_filter_ids(home.id, source.id, &filters, nullptr);
  if (needs_whole_chunks(shape, stored, filters > 0)) chunk = stored;
  batch_ = fit_tile(shape, most_chunks_at_once * volume(stored), stored);
  empty_cache();
}

// It leaves room for one chunk, if they are to be read whole.
void value_reader::empty_cache() const {
  if (source_.is_renamed()) return;  // libnetcdf 4.9.0 would open the dimension in its place
  source_.home.check(nc_set_var_chunk_cache(source_.home.id, source_.id,
                                            chunk.empty() ? 0 : volume(chunk) * size_, 1, 1));
}

void value_reader::read(const box& part, char* values) {
  for_each_overlap(shape, batch_, part, [&](const box& /*batch*/, const box& piece) {
    extents chunk_index = chunk;
    for (std::size_t d = 0; d < chunk.size(); ++d) chunk_index[d] = piece.start[d] / chunk[d];
    // HDF5 would unpack the next chunk before it let go of the last.
    if (std::exchange(cached_chunk_, chunk_index) != chunk_index && volume(chunk) * size_ > 1 << 23)
      empty_cache();
    read_piece(piece, part, values, size_, [&](char* into) { read_within_batch(piece, into); });
  });
}

// libnetcdf puts the fill values of unwritten records after all the others, and not in their
// places. So no read may have both.
void value_reader::read_within_batch(const box& part, char* values) const {
  for (std::size_t d = 0; d < written_.size(); ++d) {
    if (part.start[d] >= written_[d] || part.start[d] + part.count[d] <= written_[d]) continue;
    std::array halves{part, part};
    halves[0].count[d] = written_[d] - part.start[d];
    halves[1].start[d] = written_[d];
    halves[1].count[d] -= halves[0].count[d];
    for (const box& half : halves)
      read_piece(half, part, values, size_, [&](char* into) { read_within_batch(half, into); });
    return;
  }
  const group& home = source_.home;
  const int status = nc_get_vara(home.id, source_.id, part.start.data(), part.count.data(), values);
  if (status != NC_NOERR) check_filters(source_);
  home.check(status);
}

}  // namespace distscan::tool::nc
