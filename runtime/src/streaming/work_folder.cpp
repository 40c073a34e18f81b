#include "streaming/work_folder.h"

#include <fmt/core.h>
#include <splitmr/folder.h>
#include <splitmr/printable.h>
#include <unistd.h>

#include <cstdlib>

#include "streaming/executable.h"

namespace splitmr::streaming {
namespace {

namespace fs = std::filesystem;

bool is_ready_here(const StreamingJob::ShippedFile& file) {
  return is_same_file(file.path, file.name) &&
         (access(file.path.c_str(), X_OK) == 0 || !looks_like_program(file.path));
}

// A script is copied, and not linked, because Python looks for modules beside its real path.
void ship(const fs::path& from, const fs::path& to) {
  constexpr std::uintmax_t most_copied = 16 << 20;
  fs::remove(to);  // the link to the caller's file of that name
  if (fs::is_regular_file(from) &&
      (fs::file_size(from) <= most_copied || looks_like_program(from))) {
    fs::copy_file(from, to);
    fs::permissions(to, fs::perms::owner_exec, fs::perm_options::add);
  } else {
    fs::create_symlink(fs::absolute(from), to);
  }
}

void move_across_devices(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  if (!error) return;
  fs::copy(from, to,
           fs::copy_options::recursive | fs::copy_options::copy_symlinks |
               fs::copy_options::overwrite_existing);
}

// After `mv log log.old`, log.old is our link to the caller's log, which a new log may replace.
void copy_renamed_files(const fs::path& mirror, const fs::path& folder) {
  for (const fs::path& link : std::vector<fs::path>(fs::directory_iterator(mirror), {})) {
    if (!fs::is_symlink(link)) continue;
    const fs::path original = fs::read_symlink(link);
    if (original.parent_path() != folder || original.filename() == link.filename()) continue;
    const fs::path old_name = mirror / original.filename();
    if (fs::is_symlink(old_name) && fs::read_symlink(old_name) == original) continue;
    if (!fs::is_regular_file(original)) continue;
    fs::remove(link);
    fs::copy_file(original, link);
  }
}

}  // namespace

WorkFolder::WorkFolder(ShippedFiles files, std::string temp_dir) : temp_dir_(std::move(temp_dir)) {
  for (StreamingJob::ShippedFile& file : files) {
    const std::string path = printable(file.path);
    if (access(file.path.c_str(), R_OK) != 0) {
      throw UsageError(fmt::format("cannot ship {}: {}. Check -file and -files.", path,
                                   std::generic_category().message(errno)));
    }
    if (file.name.empty() || file.name == "." || file.name == ".." ||
        file.name.find('/') != std::string::npos) {
      throw UsageError(fmt::format("cannot ship {} as {}. Give it a plain name: -files PATH#NAME.",
                                   path, printable(file.name)));
    }
    const auto other = std::ranges::find(files_, file.name, &StreamingJob::ShippedFile::name);
    if (other == files_.end()) {
      files_.push_back(std::move(file));
    } else if (!is_same_file(other->path, file.path)) {
      throw UsageError(
          fmt::format("{} and {} are both shipped as {}. Rename one with -files PATH#NAME.",
                      printable(other->path), path, printable(file.name)));
    }
  }
  temp_dir_ = temp_folder(temp_dir_);
}

void WorkFolder::open() {
  if (std::ranges::all_of(files_, is_ready_here)) return;
  std::error_code ignored;
  try {
    caller_ = fs::current_path();
    std::string root = fs::canonical(temp_dir_) / "splitmr-XXXXXX";
    if (mkdtemp(root.data()) == nullptr) throw_system_error("make a folder in", temp_dir_);
    root_ = root;
    fs::create_directories(mirror_of(caller_));
    for (fs::path folder; const fs::path& name : caller_) mirror(folder /= name);
    for (const auto& file : files_) ship(file.path, mirror_of(caller_) / file.name);
  } catch (const fs::filesystem_error& error) {
    if (!root_.empty()) fs::remove_all(root_, ignored);
    throw Error(fmt::format("cannot ship files: {}: {}. --temp-dir chooses where they go.",
                            printable(error.path1().native()), error.code().message()));
  }
  path_ = mirror_of(caller_);
}

void WorkFolder::close() {
  if (std::exchange(path_, "").empty()) return;
  try {
    for (fs::path folder = caller_, next; folder != next; folder = folder.parent_path()) {
      copy_renamed_files(mirror_of(folder), folder);
      move_new_files(folder, next);
      next = folder;
    }
    fs::remove_all(root_);
  } catch (const fs::filesystem_error& error) {
    throw Error(
        fmt::format("cannot move the files that the commands made to {}: {}. They are in {}.",
                    printable(caller_.native()), error.code().message(),
                    printable(mirror_of(caller_).native())));
  }
}

fs::path WorkFolder::mirror_of(const fs::path& path) const { return root_ / path.relative_path(); }

void WorkFolder::mirror(const fs::path& folder) const {
  for (const fs::path& entry :
       fs::directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
    std::error_code error;
    if (entry != root_) fs::create_symlink(entry, mirror_of(entry), error);
    // What exists is the next folder on the way to the caller's.
    if (error && error != std::errc::file_exists) throw fs::filesystem_error("", entry, error);
  }
}

void WorkFolder::move_new_files(const fs::path& folder, const fs::path& next) const {
  for (const fs::directory_entry& entry : fs::directory_iterator(mirror_of(folder))) {
    const std::string name = entry.path().filename();
    const fs::path real = folder / name;
    const bool is_shipped =
        folder == caller_ && std::ranges::count(files_, name, &StreamingJob::ShippedFile::name) > 0;
    const bool is_our_link = entry.is_symlink() && fs::read_symlink(entry) == real;
    // Python's cache here is of shipped modules, which must leave nothing behind.
    if (is_shipped || is_our_link || real == next || name == "__pycache__") continue;
    move_across_devices(entry, real);
  }
}

}  // namespace splitmr::streaming
