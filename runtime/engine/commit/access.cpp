#include "engine/commit/access.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <splitmr/detail/folder.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>

namespace splitmr {
namespace {

constexpr const char* acl_name = "system.posix_acl_access";

FileStatus look_at(const std::string& path) {
  if (const std::optional<FileStatus> status = link_status_of(path)) return *status;
  errno = ENOENT;
  throw_system_error("look at", path);
}

}  // namespace

Access::Access(const std::string& path)
    : acl_(std::max<ssize_t>(lgetxattr(path.c_str(), acl_name, nullptr, 0), 0), '\0') {
  const FileStatus status = look_at(path);
  mode_ = status.mode;
  group_ = status.group;
  if (!acl_.empty()) lgetxattr(path.c_str(), acl_name, acl_.data(), acl_.size());
}

// Under another group or ACL the same bits admit other people. If those differ, keep the owner's.
std::optional<Access> Access::of_files_in(const std::string& folder) {
  std::optional<Access> all;
  for (const std::string& name : names_in(folder)) {
    const Access file(join_path(folder, name));
    if (!all) all = file;
    all->mode_ &= all->group_ == file.group_ && all->acl_ == file.acl_ ? file.mode_ : S_IRWXU;
  }
  return all;
}

void Access::give_to(const std::string& path) const {
  lremovexattr(path.c_str(), acl_name);  // It may have inherited one.
  const bool means_the_same =
      lchown(path.c_str(), static_cast<uid_t>(-1), group_) == 0 &&
      (acl_.empty() || lsetxattr(path.c_str(), acl_name, acl_.data(), acl_.size(), 0) == 0);
  // A file system with no modes, such as FAT, refuses; but there all files are alike.
  if (chmod(path.c_str(), means_the_same ? mode_ : mode_ & S_IRWXU) != 0 &&
      (look_at(path).mode & ~mode_) != 0) {
    throw_system_error("set the permissions of", path);
  }
}

void check_is_ours_to_replace(const std::string& path) {
  const FileStatus status = look_at(path);
  if (!status.owner) return;  // The file system applies its own rules.
  const bool is_ours = status.owner == geteuid();
  if (is_ours && (status.mode & S_IWUSR) != 0) return;
  throw Error(fmt::format("{} will not be replaced: it is {}. Choose a new name.", printable(path),
                          is_ours ? "read-only" : "another user's"));
}

File create_file(const std::string& path, std::string name, int flags,
                 const std::optional<Access>& access) {
  File file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, access ? 0600 : 0666),
            std::move(name));
  if (!file.is_open()) throw_system_error("create", file.name());
  if (access) access->give_to(path);
  return file;
}

}  // namespace splitmr
