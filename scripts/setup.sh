# shellcheck shell=bash
# What the scripts share: installing packages, building, and starting MPI. All of it writes to
# standard error only, and leaves standard input for the program that runs next.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
jobs=$(($(nproc) < 8 ? $(nproc) : 8)) # a login node has many cores, and many users

tool_packages=(g++ gfortran make cmake pkg-config libopenmpi-dev openmpi-bin libhwy-dev
  libboost-mpi-dev libboost-serialization-dev libcli11-dev libfmt-dev libfast-float-dev
  libhdf5-openmpi-dev libnetcdf-mpi-dev)
python_packages=(pybind11-dev python3-dev python3-numpy python3-mpi4py)
# shellcheck disable=SC2034 # for the scripts that source this
test_packages=("${tool_packages[@]}" libgtest-dev libgmock-dev librapidcheck-dev git dpkg-dev file
  "${python_packages[@]}" python3-pytest)
absent=()

say() { echo "$(basename "$0"): $*" >&2; }

# Installs those of the named Debian packages that are missing, if it has the means.
need() {
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  if command -v apt-get >/dev/null && { ((EUID == 0)) || may_sudo; }; then
    say "installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq </dev/null >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq --no-install-recommends "${missing[@]}" </dev/null >&2
  else
    say "cannot install packages here, so using what is there in place of: ${missing[*]}"
    absent+=("${missing[@]}")
  fi
}

may_sudo() {
  command -v sudo >/dev/null || return 1
  sudo -n true 2>/dev/null || [[ -t 2 && " $(id -Gn) " =~ \ (sudo|admin|wheel)\  ]]
}

# configure DIRECTORY [CMAKE_OPTION...]
configure() {
  local directory=$1 report
  shift
  if ! report=$(cmake -S "$root" -B "$directory" "$@" 2>&1 </dev/null); then
    echo "$report" >&2
    say "CMake could not set up the build. ${absent[*]:+Not installed: ${absent[*]}}"
    exit 1
  fi
  grep -e '-- distscan:' <<<"$report" >&2 || true
}

# build DIRECTORY [TARGET...]
build() {
  cmake --build "$1" --parallel "$jobs" --target "${2:-all}" "${@:3}" </dev/null |
    { grep --line-buffered -v -e 'Built target' -e 'no work to do' || true; } >&2
}

# Lets Open MPI start as root, as in a container, and with more ranks than cores.
allow_any_launch() {
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
}
