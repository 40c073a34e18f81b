#include <fmt/format.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <cerrno>
#include <system_error>

namespace splitmr {
namespace {

std::string_view remedy(int code) {
  switch (code) {
    case ENOSPC:
    case EDQUOT:
      return " Free some space, or put OUTPUT or --temp-dir on another disk.";
    case EACCES:
    case EPERM:
      return " Check its permissions and those of its folder.";
    case ENOENT:
    case ENOTDIR:
      return " Check the path.";
    case EFBIG:
      return " Raise `ulimit -f`, or use more reduces.";
    case EMFILE:
      return " Raise `ulimit -n`, or lower --threads.";
    case EROFS:
      return " Choose a folder that can be written.";
    default:
      return "";
  }
}

}  // namespace

void throw_system_error(std::string_view action, std::string_view path) {
  const int code = errno;
  const std::string cause = std::generic_category().message(code);
  // A job may have named the file after a record, so the summary leaves its path out.
  throw Error(fmt::format("cannot {} {}: {}.{}", action, printable(path), cause, remedy(code)),
              fmt::format("the system could not {} a file or a process: {}.", action, cause));
}

}  // namespace splitmr
