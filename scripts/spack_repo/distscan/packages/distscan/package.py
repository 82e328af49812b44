"""distscan for Spack 1.0 and later. It builds the checkout that this file lies in."""

from pathlib import Path

from spack.package import conflicts, depends_on, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Distscan(CMakePackage):  # type: ignore[misc]
    """Prefix sums of arrays spread over MPI ranks, with the same bits on any number of them."""

    git = Path(__file__).resolve().parents[5].as_uri()
    version("main", branch="main")

    variant("shared", default=True, description="Build a shared library")
    variant("fortran", default=True, description="Build the Fortran module")
    variant("boost", default=True, description="Scan serialized types, through Boost.MPI")
    variant("tool", default=True, when="+boost", description="Build the command-line tool")
    variant("hdf5", default=True, when="+tool", description="Let the tool use HDF5 files")
    variant("netcdf", default=True, when="+hdf5", description="Let the tool use NetCDF files")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@4.4:", type="build")
    depends_on("mpi@3.1:")
    depends_on("highway@1:")
    depends_on("boost@1.74: +mpi +serialization", when="+boost")
    depends_on("cli11", type="build", when="+tool")
    depends_on("fast-float", type="build", when="+tool")
    depends_on("fmt@9:", when="+tool")
    depends_on("hdf5@1.10.5:", when="+hdf5")
    depends_on("netcdf-c@4.9:", when="+netcdf")
    conflicts("%gcc@:15", msg="distscan needs GCC 16")

    def cmake_args(self) -> list[str]:
        options = {"BUILD_SHARED_LIBS": "shared", "DISTSCAN_BUILD_FORTRAN": "fortran",
                   "DISTSCAN_WITH_BOOST_MPI": "boost", "DISTSCAN_BUILD_TOOL": "tool",
                   "DISTSCAN_WITH_HDF5": "hdf5", "DISTSCAN_WITH_NETCDF": "netcdf"}
        return [self.define("BUILD_TESTING", False),
                *(self.define(option, self.spec.satisfies(f"+{name}"))
                  for option, name in options.items())]
