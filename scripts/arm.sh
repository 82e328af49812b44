# shellcheck shell=bash disable=SC2034,SC2154
# Building for aarch64 on an x86 Debian, and running the result. Source setup.sh first. Debian 12's
# cross GCC is too old, so this uses Clang, with that GCC's libraries.

arm_root=$root/build-arm/root
arm_libraries=$arm_root/usr/lib/aarch64-linux-gnu
on_arm=(qemu-aarch64 -cpu neoverse-n1 -L /usr/aarch64-linux-gnu
  -E "LD_LIBRARY_PATH=$arm_libraries:$arm_root/lib/aarch64-linux-gnu" -E UCX_TLS=self)
arm_options=(-DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64
  -DCMAKE_C_COMPILER=clang-22 -DCMAKE_C_COMPILER_TARGET=aarch64-linux-gnu
  -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_CXX_COMPILER_TARGET=aarch64-linux-gnu
  -DCMAKE_CROSSCOMPILING_EMULATOR="$(IFS=';' && echo "${on_arm[*]}")"
  -DCMAKE_FIND_ROOT_PATH="$arm_root" -DCMAKE_FIND_ROOT_PATH_MODE_PACKAGE=ONLY
  -DCMAKE_EXE_LINKER_FLAGS="-Wl,-rpath-link,$arm_libraries:$arm_root/lib/aarch64-linux-gnu"
  -DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON -DMPI_SKIP_COMPILER_WRAPPER=ON -DMPI_SKIP_GUESSING=ON
  -DMPI_CXX_LIB_NAMES=mpich
  -DMPI_mpich_LIBRARY="$arm_libraries/libmpich.so"
  -DMPI_CXX_HEADER_DIR="$arm_root/usr/include/aarch64-linux-gnu/mpich"
  -DDISTSCAN_WITH_BOOST_MPI=OFF -DDISTSCAN_BUILD_FORTRAN=OFF)

# Unpacks Debian's arm64 libraries into $arm_root. A private state for apt keeps the foreign
# architecture out of the system. The C and C++ libraries come with the cross compiler.
unpack_arm_packages() {
  need clang-22 g++-aarch64-linux-gnu qemu-user
  [[ ! -e $arm_root/ready ]] || return 0
  local state=$root/build-arm/apt package
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=1
    -o APT::Sandbox::User="$(id -un)" -o Dir::State="$state" -o Dir::State::status="$state/status"
    -o Dir::Cache="$state")
  mkdir -p "$state"/{lists,archives}/partial "$arm_root"
  : >"$state/status"
  say "fetching libraries for arm64"
  "${apt[@]}" update </dev/null >&2
  "${apt[@]}" install --download-only --no-install-recommends libmpich12 libhwy-dev libgtest-dev \
    librapidcheck-dev libboost-dev </dev/null >&2
  (cd "$state/archives" && "${apt[@]}" download libmpich-dev)
  for package in "$state"/archives/*.deb; do
    [[ ${package##*/} =~ ^(libc6|libc-|libstdc|libgcc|linux-libc) ]] || dpkg-deb --extract "$package" "$arm_root"
  done
  rm -rf "$state"
  touch "$arm_root/ready"
}
