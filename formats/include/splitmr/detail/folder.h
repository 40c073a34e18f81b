// Paths and URIs: taking them apart, and asking their file system about them.
#pragma once

#include <splitmr/detail/file_system.h>

#include <vector>

namespace splitmr {

// Nothing if the path leads nowhere, as a dangling link does. Other failures throw.
std::optional<FileStatus> status_of(const std::string& path);
// The same, but of a final link itself.
std::optional<FileStatus> link_status_of(const std::string& path);
inline FileStatus status_of(const File& file) { return file.system().status(file); }

// In no order, and without . and ..
std::vector<std::string> names_in(const std::string& folder);

// Whether `path` is a URI for which a file system is registered.
bool is_uri(std::string_view path);
// "hdfs://host/" from such a URI, "/" from an absolute path, and nothing from any other.
std::string_view root_of(std::string_view path);
// The path that a file: URI names, or `text` itself if it is no URI or exists as written. Throws a
// UsageError for a URI that has no file system.
std::string local_path(const std::string& text);
// The reverse: `local_prefix` and the absolute path, unless `path` is a URI already.
std::string uri_of(const std::string& path, std::string_view local_prefix = "file:");

// "a/b" from "a/b//".
std::string_view without_slashes(std::string_view path);

// "b" from "a/b".
inline std::string_view last_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

// "a" from "a/b/"; "." from "b".
std::string parent_of(std::string_view path);

// `given`, else TMPDIR, else `otherwise`. Not /tmp, which is often memory.
std::string temp_folder(const std::string& given, const std::string& otherwise = "/var/tmp");

// "in/a" from "in" or "in/"; "a" from "".
std::string join_path(std::string_view folder, std::string_view name);

}  // namespace splitmr
