#include <dirent.h>
#include <fcntl.h>
#include <splitmr/detail/folder.h>
#include <splitmr/detail/remote_files.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <memory>

namespace splitmr {
namespace {

std::int64_t nanoseconds(const statx_timestamp& time) {
  // Unsigned, so that a date after 2262 only wraps round.
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 +
                                   time.tv_nsec);
}

// Nothing, with errno set, on any failure. Only statx tells when a file was made.
std::optional<FileStatus> describe(int base, const char* path, int flags) {
  struct statx status {};
  if (statx(base, path, flags | AT_NO_AUTOMOUNT, STATX_BASIC_STATS | STATX_BTIME, &status) != 0) {
    return std::nullopt;
  }
  using enum FileStatus::Kind;
  const FileStatus::Kind kind = S_ISREG(status.stx_mode)   ? file
                                : S_ISDIR(status.stx_mode) ? folder
                                : S_ISLNK(status.stx_mode) ? link
                                                           : other;
  const FileTimes times{(status.stx_mask & STATX_BTIME) != 0 ? nanoseconds(status.stx_btime) : 0,
                        nanoseconds(status.stx_mtime), nanoseconds(status.stx_ctime)};
  return FileStatus{kind, status.stx_size, makedev(status.stx_dev_major, status.stx_dev_minor),
                    status.stx_ino, times};
}

std::optional<FileStatus> look_up(const std::string& path, int flags) {
  if (is_remote(path)) return remote_files->status(path);
  if (const auto status = describe(AT_FDCWD, path.c_str(), flags)) return status;
  if (errno == ENOENT || errno == ENOTDIR || errno == ELOOP || errno == ENAMETOOLONG) {
    return std::nullopt;
  }
  throw_system_error("look at", path);
}

// "hdfs" from "hdfs://host/a" or "hdfs:/a"; else nothing.
std::string_view scheme_of(std::string_view text) {
  const std::size_t colon = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+-");
  return colon != text.npos && text.substr(colon, 2) == ":/" ? text.substr(0, colon) : "";
}

}  // namespace

bool is_remote(std::string_view path) {
  return remote_files != nullptr && !scheme_of(path).empty() && scheme_of(path) != "file";
}

std::string_view root_of(std::string_view path) {
  if (!is_remote(path)) return path.substr(0, path.starts_with('/') ? 1 : 0);
  const std::size_t first = path.find('/');
  const std::size_t last = path.substr(first, 2) == "//" ? path.find('/', first + 2) : first;
  return path.substr(0, std::min(last, path.size() - 1) + 1);
}

std::optional<FileStatus> status_of(const std::string& path) { return look_up(path, 0); }

std::optional<FileStatus> link_status_of(const std::string& path) {
  return look_up(path, AT_SYMLINK_NOFOLLOW);
}

FileStatus status_of(int descriptor, const std::string& name) {
  if (const auto status = describe(descriptor, "", AT_EMPTY_PATH)) return *status;
  throw_system_error("look at", name);
}

FileStatus status_of(const File& file) {
  if (file.descriptor() >= 0) return status_of(file.descriptor(), file.name());
  if (const auto status = status_of(file.name())) return *status;
  errno = ENOENT;
  throw_system_error("read", file.name());
}

std::vector<std::string> names_in(const std::string& folder) {
  std::vector<std::string> names;
  for_each_name(folder, [&](std::string_view name, bool /*is_file*/) { names.emplace_back(name); });
  return names;
}

void for_each_name(const std::string& folder,
                   const std::function<void(std::string_view, bool is_file)>& visit) {
  if (is_remote(folder)) return remote_files->list(folder, visit);
  const std::unique_ptr<DIR, int (*)(DIR*)> entries(opendir(folder.empty() ? "." : folder.c_str()),
                                                    closedir);
  if (!entries) throw_system_error("list", folder);
  for (;;) {
    errno = 0;
    const dirent* entry = readdir(entries.get());
    if (entry == nullptr && errno != 0) throw_system_error("list", folder);
    if (entry == nullptr) return;
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") visit(name, entry->d_type == DT_REG);
  }
}

std::string local_path(const std::string& text) {
  const std::size_t colon = scheme_of(text).size();
  if (colon == 0 || is_remote(text)) return text;
  if (status_of(text.substr(0, colon + 1))) return text;
  if (text.starts_with("file:///")) return text.substr(7);
  if (text.compare(colon, 3, "://") != 0) return text.starts_with("file:") ? text.substr(5) : text;
  throw UsageError(printable(text) +
                   " is not on this machine. splitmr reads and writes local paths only; "
                   "splitmr-spark also takes URIs as INPUT and OUTPUT.");
}

std::string uri_of(const std::string& path, std::string_view local_prefix) {
  if (is_remote(path)) return path;
  return std::string(local_prefix) + std::filesystem::absolute(path).lexically_normal().native();
}

std::string_view without_slashes(std::string_view path) {
  while (path.size() > root_of(path).size() && path.ends_with('/')) path.remove_suffix(1);
  return path;
}

std::string parent_of(std::string_view path) {
  path = without_slashes(path);
  if (!path.empty() && path == root_of(path)) return std::string(path);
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
