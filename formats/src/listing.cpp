#include <fmt/core.h>
#include <splitmr/encoding.h>
#include <splitmr/error.h>
#include <splitmr/folder.h>
#include <splitmr/listing.h>
#include <splitmr/path_filter.h>
#include <splitmr/printable.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

namespace splitmr {
namespace {

using Kind = FileStatus::Kind;

std::string_view last_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// The paths that a brace-free glob may lead to, matched one component at a time.
std::vector<std::string> walk_glob(std::string_view glob) {
  std::vector<std::string> paths{glob.starts_with('/') ? "/" : ""};
  while (!glob.empty()) {
    const std::string_view component = glob.substr(0, glob.find('/'));
    glob.remove_prefix(std::min(glob.size(), component.size() + 1));
    if (component.empty()) continue;
    const Glob pattern(component);
    std::vector<std::string> deeper;
    for (const std::string& path : paths) {
      if (pattern.literal() != nullptr) {
        deeper.push_back(join_path(path, *pattern.literal()));
      } else if (const auto status = status_of(path.empty() ? "." : path);
                 status && status->kind == Kind::folder) {
        for (const std::string& name : names_in(path)) {
          if (pattern.matches(name)) deeper.push_back(join_path(path, name));
        }
      }
    }
    paths = std::move(deeper);
  }
  return paths;
}

class Lister {
 public:
  explicit Lister(const ListingOptions& options) : options_(options), filter_(options) {}

  Listing list(const std::vector<std::string>& inputs) && {
    for (const std::string& input : inputs) {
      if (status_of(input)) {
        add_item(input);
        continue;
      }
      for (const std::string& item : split_at_commas(input)) {
        if (item.empty()) {
          throw Error(fmt::format("the input {} has an empty item. Remove any stray comma.",
                                  in_quotes(input)));
        }
        add_item(local_path(item));
      }
    }
    std::ranges::stable_sort(listing_.skipped, {}, &SkippedFile::path);
    return std::move(listing_);
  }

 private:
  void add_item(const std::string& item) {
    const std::size_t first = listing_.files.size();
    if (item == "-") {
      add_pipe(item, status_of(STDIN_FILENO, "standard input"));
    } else if (const auto status = status_of(item); !status) {
      add_glob(item);
    } else if (status->kind == Kind::folder) {
      add_folder(item, *status);
    } else if (status->kind == Kind::other) {
      add_pipe(item, *status);
    } else {
      add_file(item, *status);
    }
    // Hadoop's order is the disk's. Sorting makes plans repeatable.
    std::ranges::sort(std::span(listing_.files).subspan(first), {}, &InputFile::path);
  }

  void add_glob(const std::string& glob) {
    const Glob is_well_formed(glob);  // so that an error shows all of it, and not one component
    std::vector<std::string> paths;
    for (const std::string& alternative : expand_braces(glob)) {
      std::ranges::move(walk_glob(alternative), std::back_inserter(paths));
    }
    std::ranges::sort(paths);
    paths.erase(std::unique(paths.begin(), paths.end()), paths.end());

    std::size_t visible = 0;
    std::size_t hidden = 0;
    for (const std::string& path : paths) {
      const auto status = status_of(path);
      if (!status) continue;
      if (skips(path, PathFilter::hidden(last_name(path)))) {
        ++hidden;
        continue;
      }
      ++visible;
      if (status->kind != Kind::folder) {
        add_file(path, *status);
      } else if (!skips(path, filter_.unwanted_folder(last_name(path)))) {
        add_folder(path, *status);
      }
    }
    if (visible > 0) return;
    const bool has_wildcards = glob.find_first_of("*?[{") != std::string::npos;
    throw Error(fmt::format(
        "{} {}", printable(glob),
        hidden > 0      ? "matches only names that start with _ or . Name such files outright."
        : has_wildcards ? "matches no file. Check the pattern and the current folder."
                        : "does not exist. Check the path and the current folder."));
  }

  void add_folder(const std::string& folder, const FileStatus& status) {
    const auto is_this = [&](const FileStatus& above) { return above.is_same_file(status); };
    if (std::ranges::any_of(ancestors_, is_this)) {
      skips(folder, "a link back to a folder that is being read");
      return;
    }
    ancestors_.push_back(status);
    std::vector<std::string> names = names_in(folder);
    std::ranges::sort(names);
    for (const std::string& name : names) {
      const std::string path = join_path(folder, name);
      if (skips(path, PathFilter::hidden(name))) continue;
      if (path.size() >= PATH_MAX) {
        throw Error(fmt::format("the path {} is too long. Start from a folder nearer to it.",
                                printable(path)));
      }
      if (const auto entry = status_of(path); !entry) {
        skips(path, "a link to nothing");
      } else if (entry->kind == Kind::folder) {
        add_subfolder(path, *entry);
      } else {
        add_file(path, *entry);
      }
    }
    ancestors_.pop_back();
  }

  void add_subfolder(const std::string& path, const FileStatus& status) {
    if (skips(path, filter_.unwanted_folder(last_name(path)))) return;
    if (options_.recursive) {
      add_folder(path, status);
    } else if (options_.ignore_subfolders) {
      skips(path, "a sub-folder, under ignore.subdirs");
    } else {
      throw Error(
          fmt::format("{} is a folder. Add --recursive to read it, or --exclude {} to skip it.",
                      printable(path), shell_word(last_name(path))));
    }
  }

  void add_file(const std::string& path, const FileStatus& status) {
    if (skips(path, filter_.unwanted_file(last_name(path)))) return;
    if (status.kind != Kind::file) {  // A pipe that nobody feeds would hang the job.
      skips(path, "not a regular file: name it outright to read it");
      return;
    }
    InputFile& input = add(path, status);
    input.size = status.size;
    // Opening it now finds an unreadable file before any work starts.
    const File file = File::open(path);
    if (input.codec != Codec::none) {
      input.decompressor_memory = decompressor_memory(input.codec, file);
      return;
    }
    std::array<char, 4> head{};
    const std::size_t length = file.read(head);
    const std::string_view marked = encoding_of_mark({head.data(), length});
    if (options_.is_text && !marked.empty()) input.encoding = marked;
    input.is_pipe = status.size == 0 && length > 0;  // Files in /proc claim to be empty.
  }

  void add_pipe(const std::string& path, const FileStatus& status) {
    const bool is_repeated = std::ranges::any_of(listing_.files, [&](const InputFile& file) {
      return file.is_pipe && file.device == status.device && file.inode == status.inode;
    });
    if (is_repeated && path != "/dev/null") {
      throw UsageError(
          fmt::format("{} is named twice, but a pipe can be read only once.", printable(path)));
    }
    add(path, status).is_pipe = true;
  }

  InputFile& add(const std::string& path, const FileStatus& status) {
    refuse_unsupported_codec(path);
    const Codec codec = codec_of(path);
    return listing_.files.emplace_back(InputFile{.path = path,
                                                 .codec = codec,
                                                 .encoding = options_.encoding,
                                                 .encoding_is_known = codec == Codec::none,
                                                 .device = status.device,
                                                 .inode = status.inode});
  }

  // Records the reason, if there is one.
  bool skips(const std::string& path, std::string_view reason) {
    if (!reason.empty()) listing_.skipped.push_back({path, std::string(reason)});
    return !reason.empty();
  }

  const ListingOptions& options_;
  PathFilter filter_;
  Listing listing_;
  std::vector<FileStatus> ancestors_;
};

}  // namespace

std::string why_whole(const InputFile& file) {
  if (file.is_pipe) return "a pipe";
  if (!file.foreign_codec.empty()) return std::string(file.foreign_codec);
  const bool codec_decides =
      file.codec != Codec::none && (file.codec != Codec::bzip2 || file.encoding.empty());
  if (codec_decides) return std::string(codec_name(file.codec));
  return file.encoding.empty() ? "this file" : printable(file.encoding) + " text";
}

Listing list_inputs(const std::vector<std::string>& inputs, const ListingOptions& options) {
  if (!options.encoding.empty()) check_encoding(options.encoding);
  return Lister(options).list(inputs);
}

}  // namespace splitmr
