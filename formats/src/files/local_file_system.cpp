// The FileSystem of this machine: Linux's own calls.
#include <dirent.h>
#include <fcntl.h>
#include <splitmr/detail/file_system.h>
#include <splitmr/error.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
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
  const unsigned mode = status.stx_mode;
  const auto kind = S_ISREG(mode) ? file : S_ISDIR(mode) ? folder : S_ISLNK(mode) ? link : other;
  const FileTimes times{(status.stx_mask & STATX_BTIME) != 0 ? nanoseconds(status.stx_btime) : 0,
                        nanoseconds(status.stx_mtime), nanoseconds(status.stx_ctime)};
  const std::uint64_t device = makedev(status.stx_dev_major, status.stx_dev_minor);
  return FileStatus{kind,  status.stx_size, device,         status.stx_ino,
                    times, status.stx_uid,  status.stx_gid, mode & ALLPERMS};
}

class LocalFileSystem final : public FileSystem {
 public:
  std::optional<FileStatus> status(const std::string& path, bool follows_link) override {
    const auto found = describe(AT_FDCWD, path.c_str(), follows_link ? 0 : AT_SYMLINK_NOFOLLOW);
    if (found || errno == ENOENT || errno == ENOTDIR || errno == ELOOP || errno == ENAMETOOLONG)
      return found;
    throw_system_error("look at", path);
  }

  void list(const std::string& folder, const Visit& visit) override {
    const std::unique_ptr<DIR, int (*)(DIR*)> entries(
        opendir(folder.empty() ? "." : folder.c_str()), closedir);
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

  File open(const std::string& path) override {
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) throw_system_error("read", path);
    return {descriptor, path};
  }

  FileStatus status(const File& file) override {
    if (const auto found = describe(file.descriptor(), "", AT_EMPTY_PATH)) return *found;
    throw_system_error("look at", file.name());
  }

  std::size_t read_at(const File& file, std::uint64_t offset, std::span<char> into) override {
    std::size_t done = 0;
    while (done < into.size()) {
      const ssize_t count = pread(file.descriptor(), &into[done], into.size() - done,
                                  static_cast<off_t>(offset + done));
      if (count == 0) break;
      if (count > 0) done += count;
      if (count < 0 && errno != EINTR && errno != EAGAIN) throw_system_error("read", file.name());
    }
    return done;
  }

  bool has_cheap_calls() const override { return true; }

  void make_folder(const std::string& path, unsigned mode, Purpose purpose) override {
    if (mkdir(path.c_str(), mode) != 0) throw_system_error(purpose.action, purpose.path);
  }

  void rename(const std::string& from, const std::string& to, Purpose purpose) override {
    if (std::rename(from.c_str(), to.c_str()) != 0)
      throw_system_error(purpose.action, purpose.path);
  }

  bool remove(const std::string& path, Removal what) override {
    if (what == Removal::file) return unlink(path.c_str()) == 0;
    // This goes first, since it works even when descriptors have run out.
    if (rmdir(path.c_str()) == 0) return true;
    std::error_code error;
    if (what == Removal::everything) std::filesystem::remove_all(path, error);
    return what == Removal::everything && !error;
  }
};

}  // namespace

FileSystem& local_file_system() {
  // Never destroyed, since other threads may still use it while the program exits.
  static FileSystem* const system = new LocalFileSystem;
  return *system;
}

}  // namespace splitmr
