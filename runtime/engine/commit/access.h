// Who may use a file. What replaces an earlier run's files is open to no more people than they
// were.
#pragma once

#include <splitmr/file.h>
#include <sys/types.h>

#include <optional>
#include <string>

namespace splitmr {

class Access {
 public:
  explicit Access(const std::string& path);
  // What all the files in `folder` allow; nothing if it has none.
  static std::optional<Access> of_files_in(const std::string& folder);

  void give_to(const std::string& path) const;

 private:
  mode_t mode_ = 0;
  gid_t group_ = 0;
  std::string acl_;  // as the kernel stores it; empty if there is none
};

// Throws unless `path` is ours, and its owner may write to it. Root is held to the same test.
void check_is_ours_to_replace(const std::string& path);

// Opens a file to write, with `flags` for open(). With no `access`, the umask decides. Messages
// call it `name`.
File create_file(const std::string& path, std::string name, int flags,
                 const std::optional<Access>& access = {});

}  // namespace splitmr
