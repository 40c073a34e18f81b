#include "engine/commit/side_folder.h"

#include <fmt/format.h>
#include <splitmr/detail/folder.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

namespace splitmr {

const std::string& SideFolder::path() {
  if (!folder_) {
    folder_.reset(committer_ != nullptr
                      ? new Temporary(committer_->make_attempt_folder())
                      : new Temporary(Temporary::private_folder(temp_dir_, stop_)));
  }
  return folder_->path();
}

void SideFolder::keep() {
  if (!folder_ || !status_of(path())) return;
  if (committer_ != nullptr) return committer_->adopt(path());
  const std::vector<std::string> names = names_in(path());
  if (names.empty()) return;
  refuse_side_file(names.front());
}

void refuse_side_file(const std::string& name) {
  throw Error(fmt::format("it wrote the side file {}, which has no output folder to go to. Name a "
                          "folder as OUTPUT.",
                          printable(name)),
              "it wrote a side file, and OUTPUT is not a folder.");
}

}  // namespace splitmr
