#include "output/committer.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <splitmr/folder.h>
#include <splitmr/printable.h>
#include <splitmr/task.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>
#include <utility>

#include "output/output_folder.h"

namespace splitmr {
namespace {

constexpr std::string_view staging_prefix = ".splitmr-staging-";

std::string random_name(std::string_view prefix) {
  std::random_device random;
  return fmt::format("{}{:08x}{:08x}", prefix, random(), random());
}

File open_folder(const std::string& path) {
  return {open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC), path};
}

void remove_stale_staging(const std::string& parent) {
  if (access(parent.c_str(), R_OK) != 0) return;
  for (const std::string& name : names_in(parent)) {
    if (!name.starts_with(staging_prefix)) continue;
    const File folder = open_folder(join_path(parent, name));
    if (folder.is_open() && flock(folder.descriptor(), LOCK_EX | LOCK_NB) == 0) {
      remove_output_folder(folder.name());
    }
  }
}

// Returns false, with errno set, if it fails.
bool rename_with(unsigned flags, const std::string& from, const std::string& to) {
  return renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), flags) == 0;
}

// NFS and WSL's /mnt/c have only the plain rename.
bool flags_are_unsupported() { return errno == EINVAL || errno == ENOSYS || errno == EOPNOTSUPP; }

}  // namespace

Committer::Committer(const JobSpec& spec, const Plan& plan, const std::stop_token& stop)
    : spec_(spec), plan_(plan), output_(without_slashes(spec.output)), parent_(parent_of(output_)) {
  if (output_.empty()) throw UsageError("OUTPUT is empty. Name a new folder, or - to print.");
  is_to_be_replaced(output_, spec.overwrite, plan);
  on_stop_.emplace(stop, [this] { abandon(); });
  try {
    const std::lock_guard lock(mutex_);
    if (stop.stop_requested()) throw Cancelled();
    make_parents(parent_);
    // Opening says why a name cannot be used, such as that it is too long.
    if (!open_folder(output_).is_open() && errno != ENOENT) throw_system_error("create", output_);
    remove_stale_staging(parent_);
    make_staging();
    // An output that its owner made private stays so.
    if (struct stat old{}; stat(output_.c_str(), &old) == 0) {
      fchmod(lock_.descriptor(), (old.st_mode & 07777) | S_IRWXU);
    }
  } catch (...) {
    abandon();
    throw;
  }
}

Committer::~Committer() { abandon(); }

void Committer::make_parents(const std::string& folder) {
  if (status_of(folder)) return;
  make_parents(parent_of(folder));
  if (mkdir(folder.c_str(), 0777) == 0) {
    made_parents_.push_back(folder);
  } else if (errno != EEXIST) {
    throw_system_error("create", folder);
  }
}

// Until it is locked, another job may take the new folder for a stale one.
void Committer::make_staging() {
  do {
    const std::string path = join_path(parent_, random_name(staging_prefix));
    if (mkdir(path.c_str(), 0777) != 0) throw_system_error("create", output_);
    staging_ = path;
    lock_ = open_folder(path);
    if (!lock_.is_open() && errno != ENOENT) throw_system_error("create", output_);
    flock(lock_.descriptor(), LOCK_EX);
  } while (!status_of(staging_));
}

File Committer::create(const std::string& name) {
  const std::lock_guard lock(mutex_);
  if (staging_.empty()) throw Cancelled();
  // Messages give the name that the user knows.
  const std::string known_as = join_path(output_, name);
  const int descriptor =
      openat(lock_.descriptor(), name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) throw_system_error("create", known_as);
  return {descriptor, known_as};
}

void Committer::remove(const std::string& name) {
  if (unlinkat(lock_.descriptor(), name.c_str(), 0) != 0) {
    throw_system_error("remove", join_path(output_, name));
  }
}

void Committer::commit(std::uint64_t parts) {
  create(std::string(success_marker)).close();
  const std::vector<std::string> names = names_in(lock_.name());
  if (names.size() <= parts) {
    throw Error(
        fmt::format("another program removed parts from {} while the job ran. Run it again.",
                    printable(lock_.name())));
  }
  if (spec_.sync) sync_staging(names);

  const std::lock_guard lock(mutex_);
  if (staging_.empty()) throw Cancelled();
  if (is_to_be_replaced(output_, spec_.overwrite, plan_)) {
    replace();
  } else {
    publish();
  }
  // What is at the staging path now is the old output, if there was one.
  const std::string old_output = std::exchange(staging_, {});
  std::vector<std::string> changed_folders{parent_};
  for (const std::string& made : std::exchange(made_parents_, {})) {
    changed_folders.push_back(parent_of(made));
  }
  try {
    for (const std::string& folder : changed_folders) {
      if (spec_.sync && access(folder.c_str(), R_OK) == 0) File::open(folder).sync();
    }
  } catch (const Error& error) {
    remove_output_folder(old_output);
    throw Error(fmt::format("{} {} is whole, but may not survive a power cut.", error.what(),
                            printable(output_)));
  }
  remove_output_folder(old_output);
}

void Committer::sync_staging(const std::vector<std::string>& names) const {
  if (names.size() > 256) {  // One wait for the whole file system is then much the shorter.
    if (syncfs(lock_.descriptor()) != 0) throw_system_error("sync", output_);
    return;
  }
  for (const std::string& name : names) {
    if (name == success_marker) continue;  // It has no data, and the folder's sync keeps its name.
    const File part(openat(lock_.descriptor(), name.c_str(), O_RDONLY | O_CLOEXEC),
                    join_path(output_, name));
    if (!part.is_open()) throw_system_error("sync", part.name());
    part.sync();
  }
  lock_.sync();
}

void Committer::publish() {
  if (rename_with(RENAME_NOREPLACE, staging_, output_)) return;
  // A plain rename can replace only an empty folder, so no job's output is at risk.
  if (flags_are_unsupported() && std::rename(staging_.c_str(), output_.c_str()) == 0) return;
  if (errno != EEXIST && errno != ENOTEMPTY) throw_system_error("create", output_);
  if (is_to_be_replaced(output_, spec_.overwrite, plan_)) return replace();  // Another job won.
  throw Error(fmt::format("another program made and removed {} just now. Run the job again.",
                          printable(output_)));
}

void Committer::replace() {
  if (rename_with(RENAME_EXCHANGE, staging_, output_)) return;
  if (!flags_are_unsupported()) throw_system_error("replace", output_);
  // If we are killed between the two renames, no later job will take this name for stale staging.
  const std::string parked = join_path(parent_, random_name("splitmr-old-output-"));
  if (std::rename(output_.c_str(), parked.c_str()) != 0) throw_system_error("replace", output_);
  if (std::rename(staging_.c_str(), output_.c_str()) != 0) {
    const int cause = errno;
    const bool is_back = std::rename(parked.c_str(), output_.c_str()) == 0;
    errno = cause;
    throw_system_error("replace", is_back ? output_ : output_ + " (the old one is " + parked + ")");
  }
  staging_ = parked;
}

void Committer::abandon() {
  const std::lock_guard lock(mutex_);
  if (!staging_.empty()) remove_output_folder(std::exchange(staging_, {}));
  for (; !made_parents_.empty(); made_parents_.pop_back()) rmdir(made_parents_.back().c_str());
}

}  // namespace splitmr
