#include <dirent.h>
#include <splitmr/error.h>
#include <splitmr/folder.h>
#include <splitmr/printable.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdlib>
#include <memory>

namespace splitmr {
namespace {

FileStatus describe(const struct stat& status) {
  using enum FileStatus::Kind;
  const FileStatus::Kind kind = S_ISREG(status.st_mode)   ? file
                                : S_ISDIR(status.st_mode) ? folder
                                : S_ISLNK(status.st_mode) ? link
                                                          : other;
  return {kind, static_cast<std::uint64_t>(status.st_size), status.st_dev, status.st_ino};
}

std::optional<FileStatus> look_up(decltype(&stat) call, const std::string& path) {
  struct stat status {};
  if (call(path.c_str(), &status) == 0) return describe(status);
  if (errno == ENOENT || errno == ENOTDIR || errno == ELOOP || errno == ENAMETOOLONG) {
    return std::nullopt;
  }
  throw_system_error("look at", path);
}

}  // namespace

std::optional<FileStatus> status_of(const std::string& path) { return look_up(stat, path); }

std::optional<FileStatus> link_status_of(const std::string& path) { return look_up(lstat, path); }

FileStatus status_of(int descriptor, const std::string& name) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0) throw_system_error("look at", name);
  return describe(status);
}

std::vector<std::string> names_in(const std::string& folder) {
  const std::unique_ptr<DIR, int (*)(DIR*)> entries(opendir(folder.empty() ? "." : folder.c_str()),
                                                    closedir);
  if (!entries) throw_system_error("list", folder);
  std::vector<std::string> names;
  for (;;) {
    errno = 0;
    const dirent* entry = readdir(entries.get());
    if (entry == nullptr && errno != 0) throw_system_error("list", folder);
    if (entry == nullptr) return names;
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
}

std::string local_path(const std::string& text) {
  const std::size_t colon = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789");
  if (colon == 0 || colon == std::string::npos || text.compare(colon, 2, ":/") != 0) return text;
  if (status_of(text.substr(0, colon + 1))) return text;
  if (text.starts_with("file:///")) return text.substr(7);
  if (text.compare(colon, 3, "://") != 0) return text.starts_with("file:") ? text.substr(5) : text;
  throw UsageError(printable(text) +
                   " is not on this machine. splitmr reads and writes local paths only.");
}

std::string_view without_slashes(std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  return path;
}

std::string parent_of(std::string_view path) {
  path = without_slashes(path);
  const std::size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return std::string(without_slashes(path.substr(0, slash + 1)));
}

std::string temp_folder(const std::string& given, const std::string& otherwise) {
  if (!given.empty()) return given;
  const char* from_environment = std::getenv("TMPDIR");
  return from_environment != nullptr && *from_environment != '\0' ? from_environment : otherwise;
}

std::string join_path(std::string_view folder, std::string_view name) {
  std::string path(folder);
  if (!path.empty() && !path.ends_with('/')) path += '/';
  return path.append(name);
}

}  // namespace splitmr
