# shellcheck shell=bash
# What the scripts and .ci/run share: getting packages from apt or conda-forge, and configuring.
# Sourcing it moves to the top of the checkout. It uses nothing that a minimal Debian lacks.

CDPATH='' cd -P -- "$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")/.." || exit
cores=$(nproc)
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$cores}
export CTEST_PARALLEL_LEVEL=${CTEST_PARALLEL_LEVEL:-$cores}
conda_folder='' parquet_folder='' # the environments, once use_conda has put them on PATH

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
    '<'*) try_compiler -E <<<"#if !__has_include($1)"$'\n#error\n#endif' ;;
    -l*) try_compiler "$1" <<<'int main() {}' ;;
    /*) [[ -e $1 ]] ;;
    *' '*) $1 &>/dev/null ;;
    *) type -P "$1" >/dev/null ;;
  esac
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

apt_get() {
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -q -y --no-install-recommends \
    -o DPkg::Lock::Timeout=300 "$@"
}

# use_apt PURPOSE...: installs the packages of packages.txt that serve these purposes and are
# missing. If it cannot, it fails, and `lack` says what is missing and why.
use_apt() {
  local purpose package proof why missing=()
  while read -r purpose package proof; do
    if [[ -n $purpose && " $* " == *" $purpose "* ]] && ! is_present "$proof"; then
      missing+=("$package")
    fi
  done <scripts/packages.txt
  ((${#missing[@]} > 0)) || return 0

  echo "Missing or too old: ${missing[*]}"
  if ! type -P apt-get >/dev/null; then
    why='There is no apt'
  elif ((EUID != 0)) && ! sudo -p 'Password of %p, to install them with apt: ' true 2>/dev/null; then
    why='Only root can use apt, and sudo is absent or refused'
  else
    # One broken source fails an update, though the others may have all that is wanted.
    apt_get update || true
    # This installs nothing if any package is too old.
    apt_get satisfy "${missing[@]}" && return
    why='apt could not install them, or has only older versions'
  fi
  lack=$(printf '%s\n' 'These packages are missing or too old, by their Debian names:' \
    "${missing[*]}" "$why." | fold -s -w 100)
  return 1
}

# install_conda LIST MESSAGE...: sets `installed` to an environment that has the packages of LIST,
# and first makes it if need be. If there is no conda, it stops with the MESSAGE.
install_conda() {
  local list=$1 checksum conda
  shift
  # It is outside the checkout, since it can neither be moved nor have a space in its path.
  read -r checksum _ < <(cksum "$list")
  installed=${XDG_CACHE_HOME:-$HOME/.cache}/splitmr/conda-$checksum
  [[ ! -e $installed/.installed ]] || return 0
  # Where conda is a shell function, a script can find it only by its variable.
  conda=$(type -P micromamba "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}" || true)
  [[ -n $conda ]] || die "$@"
  echo "Installing $list from conda-forge, in $installed"
  rm -rf -- "$installed"
  CONDA_OVERRIDE_GLIBC=2.28 "${conda%%$'\n'*}" create --prefix "$installed" --yes --quiet \
    --override-channels --channel conda-forge --file "$list" ||
    die "Could not install $list. Fix the fault above, then run $0 again."
  touch "$installed/.installed"
}

# use_conda MESSAGE...: puts conda-forge's compiler and libraries on PATH.
use_conda() {
  install_conda scripts/environment.txt "$@"
  conda_folder=$installed
  install_conda scripts/environment-parquet.txt "$@"
  parquet_folder=$installed
  export PATH=$conda_folder/bin:$parquet_folder/bin:$PATH CXX=$conda_folder/bin/c++
  export CMAKE_PREFIX_PATH=$conda_folder:$parquet_folder
}

# need PURPOSE...: for the purposes that only apt serves.
need() {
  use_apt "$@" || die "$lack" "Install them, then run $0 again."
}

# need_from_anywhere PURPOSE...: takes the system's packages if it can, and otherwise conda-forge's.
# With --conda first, it takes conda-forge's, which include libparquet.
need_from_anywhere() {
  if [[ $1 == --conda ]]; then
    use_conda "--conda needs micromamba, mamba or conda. Install one, then run $0 again."
    return
  fi
  # Once build/ is made with conda-forge's it stays so, or each script might undo the other's work.
  lack='build/ was made with packages from conda-forge, which are gone.'
  if grep -qs '^SPLITMR_CONDA:PATH=/' build/CMakeCache.txt || ! use_apt "$@"; then
    use_conda "$lack" "Install them, or install micromamba, mamba or conda, which need no root." \
      "Then run $0 again."
  fi
}

# configure_preset PRESET FOLDER [-DNAME=VALUE]...
configure_preset() {
  local preset=$1 cache=$2/CMakeCache.txt line compiler_prefix
  shift 2
  # A cache is of no use if the generator, the checkout's place or the packages' source is another.
  for line in CMAKE_GENERATOR:INTERNAL=Ninja "CMAKE_HOME_DIRECTORY:INTERNAL=$PWD" \
    "SPLITMR_CONDA:PATH=$conda_folder" \
    ${parquet_folder:+"Parquet_DIR:PATH=$parquet_folder/lib/cmake/Parquet"}; do
    grep -qsxF "$line" "$cache" || set -- --fresh "$@"
  done
  # CMake looks for libraries along PATH too, where a conda that is active has some of its own.
  # Those that lie with the compiler are the ones that were checked, so they come first.
  compiler_prefix=$(readlink -f -- "$(dirname -- "$(type -P "${CXX:-c++}")")/..")
  CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH:+$CMAKE_PREFIX_PATH:}$compiler_prefix \
    cmake --preset "$preset" --log-level=WARNING "-DSPLITMR_CONDA:PATH=$conda_folder" "$@"
}

# shellcheck disable=SC2120 # The options are optional.
configure() { configure_preset release build "$@"; }
