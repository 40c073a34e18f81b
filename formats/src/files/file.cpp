#include <fcntl.h>
#include <poll.h>
#include <splitmr/detail/file_system.h>
#include <splitmr/error.h>
#include <splitmr/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <utility>

namespace splitmr {
namespace {

// Repeats a call that a signal interrupted, or that met a pipe left non-blocking by its owner.
template <class Call>
ssize_t retry_until_ready(int descriptor, short event, Call call) {
  for (;;) {
    const ssize_t result = call();
    if (result >= 0 || (errno != EINTR && errno != EAGAIN)) return result;
    pollfd waiting{descriptor, event, 0};
    poll(&waiting, 1, -1);
  }
}

File checked(int descriptor, std::string_view action, const std::string& name) {
  if (descriptor < 0) throw_system_error(action, name);
  return {descriptor, name};
}

}  // namespace

File::File(int descriptor, std::string name)
    : system_(&local_file_system()), descriptor_(descriptor), name_(std::move(name)) {}

File::File(File&& other) noexcept
    : system_(other.system_),
      descriptor_(std::exchange(other.descriptor_, -1)),
      name_(std::move(other.name_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(system_, other.system_);
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  return *this;
}

File::~File() {
  if (is_open()) ::close(descriptor_);
}

File File::open(const std::string& path) { return file_system_of(path).open(path); }

File File::temporary(const std::string& folder) {
  int descriptor = ::open(folder.c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, 0600);
  if (descriptor < 0 && (errno == EOPNOTSUPP || errno == EISDIR)) {  // NFS, or WSL's /mnt/c
    std::string path = folder + "/.splitmr-spill-XXXXXX";
    descriptor = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor >= 0) unlink(path.c_str());
  }
  return checked(descriptor, "create", "a spill file in " + folder);
}

File File::standard_input() {
  return checked(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3), "read", "standard input");
}

File File::standard_output() {
  return checked(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "write", "standard output");
}

std::size_t File::read(std::span<char> into) const {
  const ssize_t count = retry_until_ready(
      descriptor_, POLLIN, [&] { return ::read(descriptor_, into.data(), into.size()); });
  if (count < 0) throw_system_error("read", name_);
  return count;
}

std::size_t File::read_at(std::uint64_t offset, std::span<char> into) const {
  return system_->read_at(*this, offset, into);
}

void File::for_each_block(const std::function<void(std::string_view)>& visit) const {
  std::string block(256 << 10, '\0');
  for (std::uint64_t offset = 0;;) {
    const std::size_t count = read_at(offset, block);
    if (count == 0) return;
    visit({block.data(), count});
    offset += count;
  }
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = retry_until_ready(
        descriptor_, POLLOUT, [&] { return ::write(descriptor_, bytes.data(), bytes.size()); });
    if (count < 0 && errno == EPIPE) throw BrokenPipe();
    if (count < 0) throw_system_error("write", name_);
    bytes.remove_prefix(count);
  }
}

void File::widen_pipe() const { fcntl(descriptor_, F_SETPIPE_SZ, 1 << 20); }

void File::start_sync(std::uint64_t offset, std::uint64_t length) const {
  sync_file_range(descriptor_, static_cast<off_t>(offset), static_cast<off_t>(length),
                  SYNC_FILE_RANGE_WRITE);
}

void File::sync() const {
  // EINVAL: the file system has no way to sync this, as some have none for folders.
  if (fsync(descriptor_) != 0 && errno != EINVAL) throw_system_error("sync", name_);
}

void File::discard(std::uint64_t offset, std::uint64_t length) const {
  fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
            static_cast<off_t>(length));
}

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) {
    throw_system_error("write", name_);
  }
}

}  // namespace splitmr
