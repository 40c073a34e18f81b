// Names in the file system: what a folder holds, and what a path leads to.
#pragma once

#include <splitmr/file.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace splitmr {

struct FileStatus {
  enum class Kind { file, folder, link, other };

  Kind kind = Kind::other;
  std::uint64_t size = 0;
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  FileTimes times;

  // `other` is a FileStatus or an InputFile.
  bool is_same_file(const auto& other) const {
    return device == other.device && inode == other.inode;
  }
};

// Nothing if the path leads nowhere, as a dangling link does. Other failures throw.
std::optional<FileStatus> status_of(const std::string& path);
// The same, but of a final link itself.
std::optional<FileStatus> link_status_of(const std::string& path);
FileStatus status_of(int descriptor, const std::string& name);
FileStatus status_of(const File& file);

// In no order, and without . and ..
std::vector<std::string> names_in(const std::string& folder);
// The same, one at a time. `is_file` may be false for a file, where the folder does not say.
void for_each_name(const std::string& folder,
                   const std::function<void(std::string_view, bool is_file)>& visit);

// The path that a file: URI names, or `text` itself if it is no URI or exists as written. Throws a
// UsageError for hdfs:// and its like, unless they can be reached (remote_files.h).
std::string local_path(const std::string& text);
// The other way: `local_prefix` and the whole path, unless that is a URI already.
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
