// Files at URIs, such as hdfs://host/logs. splitmr cannot reach them, but on Spark it has a way to
// ask. File::open(), status_of() and for_each_name() then take URIs, so the same listing and the
// same readers serve both kinds of file.
#pragma once

#include <splitmr/detail/folder.h>

namespace splitmr {

// Any thread may call these. A failure throws an Error that names the URI.
class RemoteFiles {
 public:
  virtual ~RemoteFiles() = default;

  virtual std::optional<FileStatus> status(const std::string& uri) = 0;
  virtual void list(const std::string& uri,
                    const std::function<void(std::string_view, bool is_file)>& visit) = 0;
  // Fills `into` unless the file ends first.
  virtual std::size_t read_at(const std::string& uri, std::uint64_t offset,
                              std::span<char> into) = 0;
  // With all that it holds.
  virtual void remove(const std::string& uri) = 0;
};

// Null unless a cluster has set it.
inline RemoteFiles* remote_files = nullptr;

// Whether remote_files is there, and is the way to `path`.
bool is_remote(std::string_view path);

// "hdfs://host/" from a remote path, "/" from an absolute one, and nothing from any other.
std::string_view root_of(std::string_view path);

}  // namespace splitmr
