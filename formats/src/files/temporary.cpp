#include <fmt/format.h>
#include <splitmr/detail/folder.h>
#include <splitmr/detail/temporary.h>
#include <splitmr/error.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <random>
#include <utility>

namespace splitmr {
namespace {

// A process ID has a meaning only until a reboot, and within one container. Locks would not do: on
// NFS, a folder's lock is local to each machine.
std::string prefix_of_this_machine(std::string_view kind) {
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  const auto container = status_of("/proc/self/ns/pid");
  const std::string here = boot.empty() || !container
                               ? with_random_digits("")
                               : fmt::format("{} {}", boot, container->inode);
  return fmt::format("{}{:016x}-", kind, std::hash<std::string>()(here));
}

}  // namespace

std::string prefix_of_this_job(std::string_view kind) {
  return fmt::format("{}{}-", prefix_of_this_machine(kind), getpid());
}

std::vector<std::string> folders_of_dead_jobs(const std::string& parent, std::string_view kind) {
  const std::string prefix = prefix_of_this_machine(kind);
  std::vector<std::string> folders;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(parent, error); entry != end(entry);
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    const pid_t job = name.starts_with(prefix) ? std::atoi(&name[prefix.size()]) : 0;
    if (job <= 0 || kill(job, 0) == 0 || errno != ESRCH) continue;
    if (struct stat status{};
        lstat(entry->path().c_str(), &status) == 0 && status.st_uid == geteuid())
      folders.push_back(entry->path());
  }
  return folders;
}

void remove_dead_private_folders(const std::string& temp_dir) {
  std::error_code ignored;
  for (const std::string& folder : folders_of_dead_jobs(temp_folder(temp_dir), private_folders))
    std::filesystem::remove_all(folder, ignored);
}

std::string with_random_digits(std::string_view prefix) {
  std::random_device random;
  return fmt::format("{}{:08x}{:08x}", prefix, random(), random());
}

Temporary::Temporary(const std::string& prefix, unsigned mode, const std::stop_token& stop)
    : path_(with_random_digits(prefix)) {
  on_stop_.emplace(stop, [this] { remove(); });
  const std::lock_guard lock(mutex_);
  if (stop.stop_requested()) throw Cancelled();
  file_system_of(path_).make_folder(path_, mode, {"create a folder in", parent_of(path_)});
  is_ours_ = true;
}

Temporary Temporary::private_folder(const std::string& temp_dir, const std::stop_token& stop) {
  const std::string parent = temp_folder(temp_dir);
  std::error_code error;
  const std::string resolved = std::filesystem::canonical(parent, error);
  return {join_path(error ? parent : resolved, prefix_of_this_job(private_folders)), 0700, stop};
}

void Temporary::keep() {
  const std::lock_guard lock(mutex_);
  is_ours_ = false;
}

void Temporary::remove() {
  const std::lock_guard lock(mutex_);
  // A removal fails if another thread adds or removes a name meanwhile.
  for (int attempt = 0; is_ours_ && attempt < 10; ++attempt)
    is_ours_ = !file_system_of(path_).remove(path_, FileSystem::Removal::everything);
}

}  // namespace splitmr
