// From INPUT arguments to the names of files. What the files hold is for inspection.cpp.
#include <fmt/format.h>
#include <splitmr/detail/folder.h>
#include <splitmr/error.h>
#include <splitmr/listing.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <utility>

#include "codecs/encoding.h"
#include "codecs/first_bytes.h"
#include "codecs/not_text.h"
#include "files/glob.h"
#include "splits/folder_walk.h"
#include "splits/inspection.h"
#include "splits/path_filter.h"

namespace splitmr {
namespace {

using Kind = FileStatus::Kind;

class Lister {
 public:
  explicit Lister(const ListingOptions& options)
      : options_(options), filter_(options), walk_(options, filter_) {}

  Listing list(const std::vector<std::string>& inputs) && {
    for (const std::string& input : inputs) {
      input_ = &input - inputs.data();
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
    open_files(files_, options_);
    // --include kept every file that is named like an archive. Drop those that are not one.
    std::erase_if(files_, [&](const InputFile& file) {
      return !file.is_archive && !file.is_pipe && !filter_.includes(last_name(file.path)) &&
             walk_.skips(file.path, skip_reason::not_included);
    });
    if (std::ranges::any_of(files_, &InputFile::is_archive)) {
      for (InputFile& file : std::exchange(files_, {})) {
        file.is_archive ? add_members(std::move(file), options_, filter_, walk_, files_)
                        : files_.push_back(std::move(file));
      }
    }
    if (has_filtered_) filter_.check_includes();
    return {std::move(files_), walk_.take_skipped()};
  }

 private:
  void add_item(const std::string& item) {
    const std::size_t first = files_.size();
    const auto status = item == "-" ? status_of(File::standard_input()) : status_of(item);
    if (status && (item == "-" || status->kind == Kind::other)) return add_pipe(item, *status);
    has_filtered_ = true;
    if (!status) {
      add_glob(item);
    } else if (status->kind == Kind::folder) {
      add_folder(item, *status);
    } else if (!walk_.skips(item, filter_.unwanted(last_name(item), true))) {
      add_file(item, *status);
    }
    // A glob is taken to name the folder that holds its first wildcard.
    const std::string_view named = without_slashes(std::string_view(item).substr(
        0, status ? item.size() : item.rfind('/', item.find_first_of("*?[{\\")) + 1));
    for (InputFile& file : std::span(files_).subspan(first))
      file.input_name_start = std::min(named.rfind('/') + 1, file.path.size());
    // Hadoop's order is the disk's. Sorting makes plans repeatable.
    std::ranges::sort(std::span(files_).subspan(first), {}, &InputFile::path);
  }

  void add_glob(const std::string& glob) {
    bool has_visible = false;
    bool has_hidden = false;
    for (const std::string& path : walk_.expand(glob)) {
      const auto status = status_of(path);
      if (!status) {
        if (link_status_of(path)) add_entry(path);
        continue;
      }
      const bool is_folder = status->kind == Kind::folder;
      const std::string_view reason = filter_.unwanted_or_hidden(last_name(path), !is_folder);
      const bool is_hidden = reason == skip_reason::hidden || reason == skip_reason::marker;
      (is_hidden ? has_hidden : has_visible) = true;
      if (walk_.skips(path, reason)) continue;
      is_folder ? add_folder(path, *status) : add_file(path, *status);
    }
    if (has_visible) return;
    throw Error(fmt::format(
        "{} {}", printable(glob),
        has_hidden ? "matches only names that start with _ or . Add --hidden to read them."
        : glob.find_first_of("*?[{") != std::string::npos
            ? "matches no file. Check the pattern and the current folder."
            : "does not exist. Check the path and the current folder."));
  }

  void add_folder(const std::string& folder, const FileStatus& status) {
    walk_.enter(folder, status, [&](const FolderWalk::Entry& entry) {
      if (!entry.is_file) return add_entry(entry.path);
      if (!walk_.skips(entry.path, filter_.unwanted_or_hidden(last_name(entry.path), true)))
        add(entry.path);
    });
  }

  void add_entry(const std::string& path) {
    const std::string_view name = last_name(path);
    const auto is_skipped = [&](bool is_file) {
      return walk_.skips(path, filter_.unwanted_or_hidden(name, is_file));
    };
    auto status = link_status_of(path);
    if (status && status->kind == Kind::link) {
      if (is_skipped(false)) return;  // What it leads to may be out of our reach.
      status = status_of(path);
    }
    if (is_skipped(!status || status->kind != Kind::folder)) return;
    if (!status) {
      walk_.skips(path, skip_reason::dangling);
    } else if (status->kind != Kind::folder) {
      add_file(path, *status);
    } else if (options_.recursive) {
      add_folder(path, *status);
    } else if (options_.ignore_subfolders) {
      walk_.skips(path, skip_reason::subfolder);
    } else {
      throw Error(
          fmt::format("{} is a folder. Add --recursive to read it, or --exclude {} to skip it.",
                      printable(path), shell_word(glob_for(name))));
    }
  }

  void add_file(const std::string& path, const FileStatus& status) {
    if (status.kind != Kind::file) {  // A pipe that nobody feeds would hang the job.
      walk_.skips(path, skip_reason::irregular);
      return;
    }
    add(path);
  }

  void add_pipe(const std::string& path, const FileStatus& status) {
    const bool is_repeated = std::ranges::any_of(
        files_, [&](const InputFile& file) { return file.is_pipe && status.is_same_file(file); });
    if (is_repeated && path != "/dev/null") {
      throw UsageError(
          fmt::format("{} is named twice, but a pipe can be read only once.", printable(path)));
    }
    InputFile& input = add(path);
    input.device = status.device;
    input.inode = status.inode;
    input.is_pipe = true;
    input.decompressor_memory = usual_decompressor_memory;
  }

  InputFile& add(const std::string& path) {
    return files_.emplace_back(file_named(path, input_, options_));
  }

  const ListingOptions& options_;
  PathFilter filter_;
  FolderWalk walk_;
  std::vector<InputFile> files_;
  std::uint32_t input_ = 0;
  bool has_filtered_ = false;  // Pipes pass no filter.
};

}  // namespace

std::string why_whole(const InputFile& file) {
  if (file.is_pipe) return "a pipe";
  if (file.archive) return "a member of an archive";
  if (!file.foreign_codec.empty()) return std::string(file.foreign_codec);
  if (file.codec == Codec::bzip2 && file.lacks_suffix) return "bzip2 that is not named .bz2";
  const bool codec_decides =
      file.codec != Codec::none && (file.codec != Codec::bzip2 || file.encoding.empty());
  if (codec_decides) return std::string(codec_name(file.codec));
  return file.encoding.empty() ? "this file" : printable(file.encoding) + " text";
}

Listing list_inputs(const std::vector<std::string>& inputs, const ListingOptions& options) {
  if (!options.encoding.empty()) check_encoding(options.encoding);
  return Lister(options).list(inputs);
}

Listing list_option_file(const std::string& path, std::string_view option,
                         const std::string& encoding) try {
  return list_inputs({path}, {.recursive = true, .encoding = encoding});
} catch (const NotText& refusal) {
  throw Error(fmt::format("{}. Give {} a file of plain text, in UTF-8.", refusal.cause(), option));
}

}  // namespace splitmr
