// An open file, and what a file system says about one.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace splitmr {

class FileSystem;

// In nanoseconds.
struct FileTimes {
  std::int64_t born = 0;      // 0 if the file system does not say
  std::int64_t modified = 0;  // its bytes
  std::int64_t changed = 0;   // those, or its name, links or mode

  bool operator==(const FileTimes&) const = default;
};

struct FileStatus {
  enum class Kind { file, folder, link, other };

  Kind kind = Kind::other;
  std::uint64_t size = 0;
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  FileTimes times;
  std::optional<unsigned> owner;  // nothing if the file system has users of its own, as HDFS has
  unsigned group = 0;
  unsigned mode = 0;

  // `other` is a FileStatus or an InputFile.
  bool is_same_file(const auto& other) const {
    return device == other.device && inode == other.inode;
  }
};

// Every failure throws an Error that names the file. open(), read_at() and for_each_block() work on
// any FileSystem, and many threads may call read_at() at once. The rest need a local file.
class File {
 public:
  File() : File(-1, "") {}
  // A local file. It owns the descriptor, which child processes must not inherit.
  File(int descriptor, std::string name);
  File(FileSystem& system, std::string name) : system_(&system), name_(std::move(name)) {}
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  // On Spark, `path` may be a URI.
  static File open(const std::string& path);
  // Makes a file with no name in `folder`: it is gone once closed, however the program ends.
  static File temporary(const std::string& folder);
  static File standard_input();
  static File standard_output();

  // Reads what is there, at least one byte; 0 is the end.
  std::size_t read(std::span<char> into) const;
  // Fills `into` unless the file ends first.
  std::size_t read_at(std::uint64_t offset, std::span<char> into) const;
  // All of a file that is no pipe, from its start.
  void for_each_block(const std::function<void(std::string_view)>& visit) const;
  void write(std::string_view bytes) const;

  // If this is a pipe, lets its writer work further ahead. A refusal costs only speed.
  void widen_pipe() const;
  // Starts writing to the disk without waiting, so that a later sync() has little left to do.
  void start_sync(std::uint64_t offset, std::uint64_t length) const;
  void sync() const;
  // Gives a range's disk space back, where the file system can.
  void discard(std::uint64_t offset, std::uint64_t length) const;
  // Closes now, to report a late write error, which the destructor would ignore.
  void close();

  bool is_open() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }
  FileSystem& system() const { return *system_; }

 private:
  FileSystem* system_;
  int descriptor_ = -1;
  std::string name_;
};

}  // namespace splitmr
