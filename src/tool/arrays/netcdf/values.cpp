#include "arrays/netcdf/values.hpp"

#include <netcdf_filter.h>

#include "arrays/hdf5/hdf5.hpp"

namespace distscan::tool::nc {

value_reader::value_reader(const variable& source)
    : shape(source.shape()), source_(source), batch_(fit_tile(shape, volume(shape))) {
  const group& home = source.home;
  check_shape(shape, home.file_name);
  home.check(nc_inq_type(home.id, source.type(), nullptr, &size_));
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
  const group& home = source_.home;
  for_each_overlap(shape, batch_, part, [&](const box& /*batch*/, const box& piece) {
    extents chunk_index = chunk;
    for (std::size_t d = 0; d < chunk.size(); ++d) chunk_index[d] = piece.start[d] / chunk[d];
    // HDF5 would unpack the next chunk before it let go of the last.
    if (std::exchange(cached_chunk_, chunk_index) != chunk_index && volume(chunk) * size_ > 1 << 23)
      empty_cache();
    read_piece(piece, part, values, size_, [&](char* into) {
      const int status =
          nc_get_vara(home.id, source_.id, piece.start.data(), piece.count.data(), into);
      std::size_t count = 0;
      if (status == NC_NOERR ||
          nc_inq_var_filter_ids(home.id, source_.id, &count, nullptr) != NC_NOERR)
        return home.check(status);
      std::vector<unsigned> filters(count);
      nc_inq_var_filter_ids(home.id, source_.id, &count, filters.data());
      for (const unsigned filter : filters) {
        if (nc_inq_filter_avail(home.id, filter) != NC_NOERR)
          fail("{}: {} needs HDF5's filter {}; install its plugin, and set HDF5_PLUGIN_PATH",
               home.file_name, excerpt(source_.path()), filter);
      }
      home.check(status);
    });
  });
}

}  // namespace distscan::tool::nc
