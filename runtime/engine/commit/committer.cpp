#include "engine/commit/committer.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <splitmr/detail/folder.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <utility>

#include "engine/commit/access.h"
#include "engine/commit/output_folder.h"

namespace splitmr {
namespace {

namespace fs = std::filesystem;

// check_can_be_moved() makes a folder beside the staging one, and one inside that.
constexpr std::string_view probe_suffix = "-probe";
constexpr std::string_view probe_filler = "filler";

// rmdir() takes only what is empty, so this cannot remove an output that was moved there.
void remove_probe(const std::string& path) {
  rmdir(join_path(path, probe_filler).c_str());
  rmdir(path.c_str());
}

// Returns false, with errno set, if it fails.
bool rename_with(unsigned flags, const std::string& from, const std::string& to) {
  return renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), flags) == 0;
}

// NFS and WSL's /mnt/c have only the plain rename.
bool flags_are_unsupported() { return errno == EINVAL || errno == ENOSYS || errno == EOPNOTSUPP; }

}  // namespace

std::string prepare_staging(const std::string& parent) {
  const std::string kind = fmt::format("{}staging-", own_prefix);
  for (const std::string& path : folders_of_dead_jobs(parent, kind)) {
    if (std::error_code ignored; path.ends_with(probe_suffix)) {
      remove_probe(path);
    } else {
      fs::remove_all(path, ignored);
    }
  }
  return join_path(parent, prefix_of_this_job(kind));
}

Committer::Committer(const Destination& destination, const Plan& plan, Threads& threads)
    : destination_(destination),
      threads_(threads),
      plan_(plan),
      output_(without_slashes(destination.path)),
      parent_(parent_of(output_)) {
  const std::stop_token stop = threads.stop();
  if (output_.empty()) throw UsageError("OUTPUT is empty. Name a new folder, or - to print.");
  const bool replaces = is_to_be_replaced(destination, plan);
  on_stop_.emplace(stop, [this] { abandon(); });
  try {
    const std::lock_guard lock(mutex_);
    if (stop.stop_requested()) throw Cancelled();
    make_parents(parent_);
    // access() says why a name cannot be used, such as that it is too long.
    if (access(output_.c_str(), F_OK) != 0 && errno != ENOENT)
      throw_system_error("create", output_);
    // A replacement stays private until it has been given the old output's permissions.
    staging_path_ = staging_.emplace(prepare_staging(parent_), replaces ? 0700 : 0777).path();
    if (mkdir(join_path(staging_path_, attempts_folder).c_str(), 0777) != 0)
      throw_system_error("create", output_);
    if (replaces && !destination.is_file) check_can_be_moved();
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

// Only a rename shows that a folder is a mount point, or in a lower layer of overlayfs. This one is
// onto a folder that is not empty, so it should fail, and the kernel reports those causes first. If
// it succeeds all the same, the old output is put back.
void Committer::check_can_be_moved() const {
  const std::string target = staging_path_ + std::string(probe_suffix);
  const std::string filler = join_path(target, probe_filler);
  const bool has_moved = mkdir(target.c_str(), 0700) == 0 && mkdir(filler.c_str(), 0700) == 0 &&
                         std::rename(output_.c_str(), target.c_str()) == 0;
  if (has_moved && std::rename(target.c_str(), output_.c_str()) != 0)
    throw_system_error("replace", output_ + " (the old one is " + target + ")");
  if (has_moved) return;
  const int cause = errno;
  remove_probe(target);
  errno = cause;
  if (errno == ENOTEMPTY || errno == EEXIST) return;
  if (errno != EBUSY && errno != EXDEV) throw_system_error("replace", output_);
  throw Error(fmt::format("{} cannot be replaced: it is {}. Name a new folder as OUTPUT{}.",
                          printable(output_),
                          errno == EBUSY ? "a mount point" : "in a lower layer of overlayfs",
                          errno == EBUSY ? ", such as one inside it" : ", or remove it first"));
}

File Committer::create(const std::string& name) {
  const std::lock_guard lock(mutex_);
  if (is_abandoned_) throw Cancelled();
  // Messages give the name that the user knows.
  const std::string known_as = destination_.is_file ? output_ : join_path(output_, name);
  if (link_status_of(join_path(staging_path_, name))) throw_written_twice(known_as);
  return create_file(join_path(staging_path_, name), known_as, O_EXCL);
}

void Committer::remove(const std::string& name) {
  if (unlink(join_path(staging_path_, name).c_str()) != 0) {
    throw_system_error("remove", join_path(output_, name));
  }
}

Temporary Committer::make_attempt_folder() {
  const std::lock_guard lock(mutex_);
  if (is_abandoned_) throw Cancelled();
  return {join_path(staging_path_, attempts_folder) + "/attempt-", 0777};
}

void Committer::adopt(const std::string& folder, bool is_synced) {
  const std::lock_guard lock(mutex_);
  if (is_abandoned_) throw Cancelled();
  has_side_files_ |= !is_synced && !names_in(folder).empty();
  move_contents(folder, staging_path_, output_);
}

void Committer::commit(const std::vector<std::string>& parts) {
  std::error_code ignored;
  fs::remove_all(join_path(staging_path_, attempts_folder), ignored);
  if (!destination_.is_attempt) {
    File marker = create(std::string(success_marker));
    marker.write(destination_.marker_text);
    if (destination_.sync && !destination_.marker_text.empty()) marker.sync();
    marker.close();
  }
  for (const std::string& part : parts) {
    if (status_of(join_path(staging_path_, part))) continue;
    throw Error(
        fmt::format("another program removed parts from {} while the job ran. Run it again.",
                    printable(staging_path_)));
  }
  if (destination_.sync) sync_staging(parts);

  const std::lock_guard lock(mutex_);
  if (is_abandoned_) throw Cancelled();
  if (is_to_be_replaced(destination_, plan_)) {
    replace();
  } else {
    publish();
  }
  staging_->keep();
  staging_.reset();
  try {
    sync_parents();
  } catch (const Error&) {
    remove_output_folder(old_output_);
    throw;
  }
  remove_output_folder(old_output_);
}

void Committer::commit_file(const std::string& part) {
  const std::string from = join_path(staging_path_, part);
  if (destination_.sync) File::open(from).sync();
  const std::lock_guard lock(mutex_);
  if (is_abandoned_) throw Cancelled();
  if (is_to_be_replaced(destination_, plan_)) {
    Access(output_).give_to(from);
    if (std::rename(from.c_str(), output_.c_str()) != 0) throw_system_error("replace", output_);
  } else if (!rename_with(RENAME_NOREPLACE, from, output_) &&
             (!flags_are_unsupported() || link(from.c_str(), output_.c_str()) != 0)) {
    throw_system_error("create", output_);
  }
  staging_.reset();
  sync_parents();
}

void Committer::sync_parents() try {
  std::vector<std::string> changed_folders{parent_};
  for (const std::string& made : std::exchange(made_parents_, {}))
    changed_folders.push_back(parent_of(made));
  for (const std::string& folder : changed_folders) {
    if (destination_.sync && access(folder.c_str(), R_OK) == 0) File::open(folder).sync();
  }
} catch (const Error& error) {
  throw Error(fmt::format("{} {} is whole, but may not survive a power cut.", error.what(),
                          printable(output_)));
}

void Committer::sync_staging(const std::vector<std::string>& parts) const {
  const File folder = File::open(staging_path_);
  // With many files, one sync of the whole file system is much faster than one for each.
  if (parts.size() > 256 || has_side_files_) {
    if (syncfs(folder.descriptor()) != 0) throw_system_error("sync", output_);
    return;
  }
  threads_.for_each(parts.size(), [&](std::uint64_t index, unsigned /*worker*/) {
    const std::string& name = parts[index];
    const File part(openat(folder.descriptor(), name.c_str(), O_RDONLY | O_CLOEXEC),
                    join_path(output_, name));
    if (!part.is_open()) throw_system_error("sync", part.name());
    part.sync();
  });
  folder.sync();  // This keeps the names, _SUCCESS among them.
}

void Committer::publish() {
  if (rename_with(RENAME_NOREPLACE, staging_path_, output_)) return;
  // A plain rename can replace only an empty folder, so no job's output is at risk.
  if (flags_are_unsupported() && std::rename(staging_path_.c_str(), output_.c_str()) == 0) return;
  if (errno != EEXIST && errno != ENOTEMPTY) throw_system_error("create", output_);
  if (is_to_be_replaced(destination_, plan_)) return replace();  // Another job won.
  throw Error(fmt::format("another program made and removed {} just now. Run the job again.",
                          printable(output_)));
}

void Committer::replace() {
  if (const std::optional<Access> of_files = Access::of_files_in(output_)) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(staging_path_)) {
      if (entry.is_regular_file()) of_files->give_to(entry.path());
    }
  }
  Access(output_).give_to(staging_path_);
  if (rename_with(RENAME_EXCHANGE, staging_path_, output_)) {
    old_output_ = staging_path_;
    return;
  }
  if (!flags_are_unsupported()) throw_system_error("replace", output_);
  old_output_ = replace_in_two_steps(staging_path_, output_);
}

void Committer::abandon() {
  const std::lock_guard lock(mutex_);
  is_abandoned_ = true;
  if (staging_) staging_->remove();
  while (!made_parents_.empty() && rmdir(made_parents_.back().c_str()) == 0)
    made_parents_.pop_back();
}

}  // namespace splitmr
