# shellcheck shell=bash
# What scripts/demo, scripts/test and .ci/run share: getting packages, and configuring build/.
# Sourcing it moves to the top of the checkout. It uses nothing that a minimal Debian lacks.

CDPATH='' cd -P -- "$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")/.." || exit
cores=$(nproc)
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$cores}
export CTEST_PARALLEL_LEVEL=${CTEST_PARALLEL_LEVEL:-$cores}

die() {
  printf '%s\n' "$@" >&2
  exit 1
}

# Runs the compiler on standard input, searching the same prefixes as CMake will.
try_compiler() {
  local compiler prefixes prefix
  read -ra compiler <<<"${CXX:-c++}"
  IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}"
  for prefix in "${prefixes[@]}"; do compiler+=("-I$prefix/include" "-L$prefix/lib"); done
  "${compiler[@]}" -x c++ - "$@" -o /dev/null 2>/dev/null
}

is_present() {
  case $1 in
    c++) try_compiler -E <<<'' ;;
    '<'*) try_compiler -E <<<"#if !__has_include($1)"$'\n#error\n#endif' ;;
    -l*) try_compiler "$1" <<<'int main() {}' ;;
    /*) [[ -e $1 ]] ;;
    *) command -v "$1" >/dev/null ;;
  esac
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

apt_get() {
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -q -y --no-install-recommends \
    -o DPkg::Lock::Timeout=300 "$@"
}

# need PURPOSE...: installs the packages of packages.txt that serve these purposes and are missing.
need() {
  local purpose package proof missing=() listing=()
  while read -r purpose package proof; do
    if [[ -n $purpose && " $* " == *" $purpose "* ]] && ! is_present "$proof"; then
      missing+=("$package")
      listing+=("$(printf '  %-30s for %s' "$package" "$proof")")
    fi
  done <scripts/packages.txt
  ((${#missing[@]} > 0)) || return 0

  if ! grep -qsx 'ID=debian' /etc/os-release; then
    die "These are missing, by their Debian names:" "${listing[@]}" \
      "Install them with this system's package manager, then run $0 again."
  fi
  if ((EUID != 0)) && ! command -v sudo >/dev/null; then
    die "Packages are missing, and there is no sudo. Run this as root, then run $0 again:" \
      "  apt-get update && apt-get install --no-install-recommends ${missing[*]}"
  fi
  echo "Installing ${missing[*]}"
  # One broken source fails an update, though the others may have all that is wanted.
  apt_get update || true
  apt_get install "${missing[@]}" ||
    die "Could not install ${missing[*]}." "Install them as root, then run $0 again."
}

# configure [-DNAME=VALUE]...: configures build/ with the release preset.
configure() {
  # CMake refuses a cache that was made by another generator, or before the checkout moved.
  if ! grep -qsx 'CMAKE_GENERATOR:INTERNAL=Ninja' build/CMakeCache.txt ||
    ! grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$PWD" build/CMakeCache.txt; then
    set -- --fresh "$@"
  fi
  cmake --preset release --log-level=WARNING "$@"
}
