#include "splits/folder_walk.h"

#include <fmt/format.h>
#include <splitmr/detail/folder.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <climits>
#include <set>

namespace splitmr {
namespace {

void sort_and_drop_repeats(std::vector<std::string>& paths) {
  std::ranges::sort(paths);
  paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
}

std::optional<FileStatus> folder_at(const std::string& path) {
  const auto status = status_of(path.empty() ? "." : path);
  return status && status->kind == FileStatus::Kind::folder ? status : std::nullopt;
}

// Links can lead to one folder by many paths. This keeps the shortest.
void keep_each_folder_once(std::vector<std::string>& paths) {
  std::ranges::stable_sort(paths, {}, &std::string::size);
  std::set<std::pair<std::uint64_t, std::uint64_t>> met;
  std::erase_if(paths, [&](const std::string& path) {
    const auto folder = folder_at(path);
    return !folder || !met.emplace(folder->device, folder->inode).second;
  });
}

// `**` can match both a folder and what is in it.
void drop_what_is_read_twice(std::vector<std::string>& paths, bool has_every_file) {
  std::set<std::string, std::less<>> folders;
  for (const std::string& path : paths) {
    if (folder_at(path)) folders.insert(path);
  }
  std::erase_if(paths, [&](std::string_view path) {
    if (has_every_file) return folders.contains(path);
    while (path.find('/') != path.npos) {
      path = path.substr(0, path.rfind('/'));
      if (folders.contains(path)) return true;
    }
    return false;
  });
}

}  // namespace

std::vector<FolderWalk::Entry> FolderWalk::entries(
    const std::string& folder, const std::function<bool(std::string_view)>& is_wanted) {
  std::vector<Entry> found;
  file_system_of(folder).list(folder, [&](std::string_view name, bool is_file) {
    if (!is_wanted(name)) return;
    std::string path = join_path(folder, name);
    if (path.size() >= PATH_MAX) {
      throw Error(fmt::format("the path {} is too long. Start from a folder nearer to it.",
                              printable(path)));
    }
    count(path);
    if (!skips(path, PathFilter::unfinished(name))) found.push_back({std::move(path), is_file});
  });
  std::ranges::sort(found, {}, &Entry::path);
  return found;
}

void FolderWalk::count(std::string_view path) {
  memory_ += memory_for_file(path);
  if (memory_ > options_.memory) {
    throw UsageError(fmt::format(
        "the input has more than {}, the most that --memory has room to list. Raise it by {} "
        "for each million, or give fewer files to one job.",
        count_of(names_, "file"), byte_size(memory_ / (names_ + 1) * 1'000'000)));
  }
  ++names_;
}

bool FolderWalk::enter(const std::string& folder, const FileStatus& status,
                       const std::function<void(const Entry&)>& visit) {
  const auto is_this = [&](const FileStatus& above) { return above.is_same_file(status); };
  if (std::ranges::any_of(ancestors_, is_this)) {
    skips(folder, skip_reason::loop);
    return false;
  }
  ancestors_.push_back(status);
  for (const Entry& entry : entries(folder, [](std::string_view) { return true; })) visit(entry);
  ancestors_.pop_back();
  return true;
}

// `folder` and those below it that --recursive would read.
void FolderWalk::add_folders(const std::string& folder, const FileStatus& status, Paths& folders) {
  // Only folders are kept, so the memory of the other entries comes back.
  const bool is_entered = enter(folder, status, [&](const Entry& entry) {
    const std::string& path = entry.path;
    if (const auto below = entry.is_file ? std::nullopt : folder_at(path); !below) {
      memory_ -= memory_for_file(path);
      --names_;
    } else if (!skips(path, filter_.unwanted_or_hidden(last_name(path), false))) {
      add_folders(path, *below, folders);
    }
  });
  if (is_entered) folders.push_back(folder);
}

FolderWalk::Paths FolderWalk::expand_part(const Paths& folders, std::string_view part) {
  const Glob pattern(part);
  const auto matches = [&](std::string_view name) { return pattern.matches(name); };
  Paths deeper;
  for (const std::string& folder : folders) {
    if (pattern.literal() != nullptr) {
      deeper.push_back(join_path(folder, *pattern.literal()));
    } else if (const auto status = folder_at(folder); status && part == "**") {
      add_folders(folder, *status, deeper);
    } else if (status) {
      for (Entry& entry : entries(folder, matches)) deeper.push_back(std::move(entry.path));
    }
  }
  sort_and_drop_repeats(deeper);
  return deeper;
}

std::vector<std::string> FolderWalk::expand(const std::string& glob) {
  const Glob is_well_formed(glob);  // so that an error shows all of it, and not one part
  Paths all;
  for (const std::string& alternative : expand_braces(glob)) {
    Paths paths{std::string(root_of(alternative))};
    bool has_any_depth = false;
    std::string_view last_part;
    for (std::string_view rest = without_slashes(alternative).substr(paths[0].size());
         !rest.empty();) {
      const std::string_view part = rest.substr(0, rest.find('/'));
      rest.remove_prefix(std::min(rest.size(), part.size() + 1));
      if (part.empty()) continue;
      if (has_any_depth) keep_each_folder_once(paths);
      paths = expand_part(paths, last_part = part);
      has_any_depth |= part == "**";
      if (part == "**" && rest.empty()) rest = "*";
    }
    if (has_any_depth) drop_what_is_read_twice(paths, last_part == "*");
    std::ranges::move(paths, std::back_inserter(all));
  }
  sort_and_drop_repeats(all);
  return all;
}

bool FolderWalk::skips(const std::string& path, std::string_view reason) {
  if (!reason.empty()) skipped_.push_back({path, reason});
  return !reason.empty();
}

std::vector<SkippedFile> FolderWalk::take_skipped() {
  std::ranges::stable_sort(skipped_, {}, &SkippedFile::path);
  const auto repeats = std::ranges::unique(skipped_, {}, &SkippedFile::path);
  skipped_.erase(repeats.begin(), repeats.end());
  return std::move(skipped_);
}

}  // namespace splitmr
