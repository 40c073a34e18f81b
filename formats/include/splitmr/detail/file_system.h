// The interface to a file system. There are two: Linux's own calls (local_file_system.cpp), and
// Hadoop's, which serves URIs such as hdfs://host/logs when a job runs on Spark. The listing, the
// readers and the moving of output are written once, against this interface.
#pragma once

#include <splitmr/file.h>

#include <optional>

namespace splitmr {

// Any thread may call these functions. A failure throws an Error that names the path.
class FileSystem {
 public:
  using Visit = std::function<void(std::string_view name, bool is_file)>;
  enum class Removal { file, empty_folder, everything };
  // How an error starts: "cannot ACTION PATH". PATH is one that the user knows, not a staging one.
  struct Purpose {
    std::string_view action;
    std::string_view path;
  };

  virtual ~FileSystem() = default;

  // Returns nothing if the path leads nowhere, as a dangling link does.
  virtual std::optional<FileStatus> status(const std::string& path, bool follows_link) = 0;
  // In no order, without . and .. `is_file` may be false for a file, if the folder does not say.
  virtual void list(const std::string& folder, const Visit& visit) = 0;

  virtual File open(const std::string& path) = 0;
  virtual FileStatus status(const File& file) = 0;
  // Fills `into` unless the file ends first.
  virtual std::size_t read_at(const File& file, std::uint64_t offset, std::span<char> into) = 0;
  // Whether a reader can afford to check after each read that its file has not changed.
  virtual bool has_cheap_calls() const = 0;

  virtual void make_folder(const std::string& path, unsigned mode, Purpose purpose) = 0;
  // Nothing should be at `to`.
  virtual void rename(const std::string& from, const std::string& to, Purpose purpose) = 0;
  // This is for cleaning up, so a failure only returns false.
  virtual bool remove(const std::string& path, Removal what) = 0;
};

FileSystem& local_file_system();
// Makes `system` the file system of every URI but file:. Call it before any thread starts.
void register_uri_file_system(FileSystem& system);
FileSystem& file_system_of(std::string_view path);

}  // namespace splitmr
