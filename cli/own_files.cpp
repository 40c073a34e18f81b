#include "cli/own_files.h"

#include <splitmr/detail/folder.h>
#include <splitmr/printable.h>
#include <sys/auxv.h>

#include <cerrno>
#include <filesystem>

namespace splitmr::cli {
namespace {

namespace fs = std::filesystem;

// The path by which this program was started. Unlike /proc/self/exe, it is there in a chroot.
fs::path program_path() {
  return reinterpret_cast<const char*>(getauxval(AT_EXECFN));  // NOLINT(performance-no-int-to-ptr)
}

// Both paths are from the program's own folder.
std::string find_folder(const char* if_built, const char* if_installed) {
  const fs::path bin = fs::canonical(program_path()).parent_path();
  return fs::weakly_canonical(bin / (status_of(bin / "python/splitmr") ? if_built : if_installed));
}

}  // namespace

std::string program_word() {
  const std::string_view typed = program_invocation_name;
  const bool is_on_path = typed == program_path().filename() && program_path().is_absolute();
  return shell_word(is_on_path ? std::string(typed) : fs::canonical(program_path()).string());
}

std::string package_folder() { return find_folder(".", SPLITMR_PACKAGE_FROM_BIN); }
std::string python_folder() { return find_folder("python", SPLITMR_PYTHON_FROM_BIN); }

}  // namespace splitmr::cli
