// A listing of files that are known only by name and size. It is filtered as a real one is.
#include <splitmr/listing.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "codecs/encoding.h"
#include "splits/inspection.h"
#include "splits/path_filter.h"

namespace splitmr {
namespace {

// The length of the folder that holds every entry. It was named outright, so no filter applies.
std::size_t root_length(const std::vector<AbsentFile>& entries) {
  if (entries.empty()) return 0;
  std::string_view root = entries.front().path;
  for (const AbsentFile& entry : entries) {
    root = {root.begin(), std::ranges::mismatch(root, entry.path).in1};
  }
  return root.rfind('/') + 1;
}

InputFile absent_file(const std::string& path, std::uint64_t size, const ListingOptions& options) {
  // Hadoop has codecs for these, and keeps such files whole.
  constexpr std::array<std::string_view, 2> foreign = {".lzo", ".lzo_deflate"};
  if (file_named(path, 0, options).is_parquet)
    return {.path = path, .size = size, .is_parquet = true};
  InputFile file{.path = path,
                 .size = size,
                 .codec = codec_of(path),
                 .encoding = encoding_to_decode(options.encoding)};
  for (const std::string_view suffix : foreign) {
    if (has_suffix(path, suffix)) file.foreign_codec = suffix.substr(1);
  }
  return file;
}

// The first name in the path, below the root, that a listing of real files would skip.
std::optional<SkippedFile> filter_out(const AbsentFile& entry, std::size_t root, PathFilter& filter,
                                      const ListingOptions& options) {
  const std::string_view path = entry.path;
  for (std::size_t begin = root, end = 0; begin < path.size(); begin = end + 1) {
    end = std::min(path.find('/', begin), path.size());
    const std::string_view name = path.substr(begin, end - begin);
    if (name.empty() || name == "." || name == "..") continue;
    const bool is_last = end == path.size();
    std::string_view reason = PathFilter::unfinished(name);
    if (reason.empty()) reason = filter.unwanted_or_hidden(name, is_last && !entry.is_folder);
    if (reason.empty() && (!is_last || entry.is_folder) && options.ignore_subfolders &&
        !options.recursive) {
      reason = skip_reason::subfolder;
    }
    if (!reason.empty()) return SkippedFile{std::string(path.substr(0, end)), reason};
  }
  return std::nullopt;
}

}  // namespace

Listing list_absent_files(const std::vector<AbsentFile>& entries, const ListingOptions& options) {
  if (!options.encoding.empty()) check_encoding(options.encoding);
  PathFilter filter(options);
  const std::size_t root = root_length(entries);
  std::set<std::string_view> paths;
  for (const AbsentFile& entry : entries) paths.insert(entry.path);
  const auto shows_contents = [&](const AbsentFile& folder) {
    const auto next = paths.lower_bound(folder.path + "/");
    return next != paths.end() && next->starts_with(folder.path + "/");
  };

  Listing listing;
  for (const AbsentFile& entry : entries) {
    if (auto skipped = filter_out(entry, root, filter, options)) {
      listing.skipped.push_back(std::move(*skipped));
    } else if (!entry.is_folder) {
      listing.files.push_back(absent_file(entry.path, entry.size, options));
    } else if (!shows_contents(entry)) {
      listing.skipped.push_back({entry.path, skip_reason::unlisted});
    }
  }
  filter.check_includes();
  // A folder is skipped once, however much it holds.
  std::ranges::stable_sort(listing.skipped, {}, &SkippedFile::path);
  const auto repeats = std::ranges::unique(listing.skipped, {}, &SkippedFile::path);
  listing.skipped.erase(repeats.begin(), repeats.end());
  return listing;
}

}  // namespace splitmr
