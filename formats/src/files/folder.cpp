#include <splitmr/detail/folder.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

namespace splitmr {
namespace {

FileSystem* uri_file_system = nullptr;

// "hdfs" from "hdfs://host/a" or "hdfs:/a"; else nothing.
std::string_view scheme_of(std::string_view text) {
  const std::size_t colon = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+-");
  return colon != text.npos && text.substr(colon, 2) == ":/" ? text.substr(0, colon) : "";
}

}  // namespace

void register_uri_file_system(FileSystem& system) { uri_file_system = &system; }

FileSystem& file_system_of(std::string_view path) {
  return is_uri(path) ? *uri_file_system : local_file_system();
}

bool is_uri(std::string_view path) {
  return uri_file_system != nullptr && !scheme_of(path).empty() && scheme_of(path) != "file";
}

std::string_view root_of(std::string_view path) {
  if (!is_uri(path)) return path.substr(0, path.starts_with('/') ? 1 : 0);
  const std::size_t first = path.find('/');
  const std::size_t last = path.substr(first, 2) == "//" ? path.find('/', first + 2) : first;
  return path.substr(0, std::min(last, path.size() - 1) + 1);
}

std::optional<FileStatus> status_of(const std::string& path) {
  return file_system_of(path).status(path, true);
}

std::optional<FileStatus> link_status_of(const std::string& path) {
  return file_system_of(path).status(path, false);
}

std::vector<std::string> names_in(const std::string& folder) {
  std::vector<std::string> names;
  file_system_of(folder).list(
      folder, [&](std::string_view name, bool /*is_file*/) { names.emplace_back(name); });
  return names;
}

std::string local_path(const std::string& text) {
  const std::size_t colon = scheme_of(text).size();
  if (colon == 0 || is_uri(text)) return text;
  if (status_of(text.substr(0, colon + 1))) return text;
  if (text.starts_with("file:///")) return text.substr(7);
  if (text.compare(colon, 3, "://") != 0) return text.starts_with("file:") ? text.substr(5) : text;
  throw UsageError(printable(text) +
                   " is not on this machine. splitmr reads and writes local paths only; "
                   "splitmr-spark also takes URIs as INPUT and OUTPUT.");
}

std::string uri_of(const std::string& path, std::string_view local_prefix) {
  if (is_uri(path)) return path;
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
