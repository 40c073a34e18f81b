// Walking folders for a listing. The walk stays out of loops of links and of unfinished output,
// notes what it skips, and stops before the names that it has met outgrow the memory.
#pragma once

#include <splitmr/detail/folder.h>

#include <functional>

#include "splits/path_filter.h"

namespace splitmr {

class FolderWalk {
 public:
  struct Entry {
    std::string path;
    bool is_file = false;  // if not, it may be anything
  };

  FolderWalk(const ListingOptions& options, PathFilter& filter)
      : options_(options), filter_(filter) {}

  // Calls `visit` with each entry, in order. `visit` may enter() that in turn.
  // False if the folder is being walked already.
  bool enter(const std::string& folder, const FileStatus& status,
             const std::function<void(const Entry&)>& visit);

  // The paths that `glob` may lead to, in order and once each.
  std::vector<std::string> expand(const std::string& glob);

  // Notes the reason, if there is one.
  bool skips(const std::string& path, std::string_view reason);
  // By path, and once each.
  std::vector<SkippedFile> take_skipped();

  // Throws if one more name would exceed ListingOptions::memory.
  void count(std::string_view path);

 private:
  using Paths = std::vector<std::string>;

  std::vector<Entry> entries(const std::string& folder,
                             const std::function<bool(std::string_view)>& is_wanted);
  Paths expand_part(const Paths& folders, std::string_view part);
  void add_folders(const std::string& folder, const FileStatus& status, Paths& folders);

  const ListingOptions& options_;
  PathFilter& filter_;
  std::vector<FileStatus> ancestors_;
  std::vector<SkippedFile> skipped_;
  std::uint64_t names_ = 0;
  std::uint64_t memory_ = 0;
};

}  // namespace splitmr
