// Side files: what one attempt at a task writes in a folder of its own. They join OUTPUT if the
// attempt succeeds, and go with it if it fails.
#pragma once

#include "engine/commit/committer.h"

namespace splitmr {

class SideFolder {
 public:
  // `committer` is null if the job has no output folder.
  SideFolder(Committer* committer, const std::string& temp_dir, std::stop_token stop)
      : committer_(committer), temp_dir_(temp_dir), stop_(std::move(stop)) {}

  // The first call makes the folder.
  const std::string& path();
  // Call once the attempt has succeeded.
  void keep();

 private:
  Committer* committer_;
  const std::string& temp_dir_;
  std::stop_token stop_;
  std::unique_ptr<Temporary> folder_;
};

// For a job that prints its result, or writes one file.
[[noreturn]] void refuse_side_file(const std::string& name);

}  // namespace splitmr
