// Lets scans carry types that are not trivially copyable, through Boost.MPI's archives.
#pragma once

#include <boost/mpi/packed_iarchive.hpp>
#include <boost/mpi/packed_oarchive.hpp>
#include <boost/serialization/library_version_type.hpp>
#include <boost/serialization/version.hpp>

// Boost 1.74's container headers rely on the two above without including them.
#include <boost/serialization/string.hpp>
#include <boost/serialization/utility.hpp>
#include <boost/serialization/vector.hpp>

#include "distscan/detail/comm/wire.hpp"

namespace distscan::detail {

template <class T>
  requires(!std::is_trivially_copyable_v<T>)
struct codec<T> {
  /// An archive does not check what it reads, so the ranks must have the very same type.
  static std::uint32_t tag() {
    static const auto hash =
        static_cast<std::uint32_t>(std::hash<std::string_view>()(typeid(T).name()));
    return hash | 1U << 31;
  }

  static void pack(writer& message, const T& value) {
    MPI_Comm comm = MPI_COMM_SELF;  // the archive keeps a reference
    boost::mpi::packed_oarchive archive(comm);
    archive << value;
    const std::size_t size = archive.size();
    message.put(size);
    if (size > 0) message.append(archive.address(), size);
  }

  /// Loads over a copy of `prototype`, so that T needs no default constructor.
  static T unpack(reader& message, const T& prototype) {
    MPI_Comm comm = MPI_COMM_SELF;
    const auto size = message.get<std::size_t>();
    const char* bytes = message.take(size);
    boost::mpi::packed_iarchive archive(comm, size);
    if (size > 0) std::memcpy(archive.address(), bytes, size);
    T value = prototype;
    archive >> value;
    return value;
  }
};

}  // namespace distscan::detail
