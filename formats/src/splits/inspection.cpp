#include "splits/inspection.h"

#include <fmt/format.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <unordered_map>

#include "codecs/archive_cursor.h"
#include "codecs/encoding.h"
#include "codecs/first_bytes.h"
#include "codecs/not_text.h"
#include "files/glob.h"

namespace splitmr {
namespace {

constexpr std::array<std::string_view, 4> office_members = {
    "[Content_Types].xml", "word/document.xml", "xl/workbook.xml", "META-INF/manifest.xml"};

// One line that skips every refused file, if there are several: by suffix where no text has that.
std::string how_to_skip(const std::vector<InputFile>& files, const std::vector<char>& is_refused) {
  std::array<std::set<std::string_view>, 2> names;  // of text, and of the rest
  for (std::size_t i = 0; i < files.size(); ++i)
    names[is_refused[i]].insert(last_name(files[i].path));
  const auto suffix = [](std::string_view name) {
    return name.substr(std::min(name.rfind('.'), name.size()));
  };
  std::set<std::string_view> text_suffixes{""};
  for (const std::string_view name : names[0]) text_suffixes.insert(suffix(name));
  std::set<std::string> globs;
  for (const std::string_view name : names[1])
    globs.insert(text_suffixes.contains(suffix(name)) ? glob_for(name)
                                                      : "*" + glob_for(suffix(name)));

  for (std::size_t i = 0; i < files.size(); ++i) {
    if (is_refused[i] != 0 || !names[1].contains(last_name(files[i].path))) continue;
    return fmt::format(
        "\n  --exclude goes by name, so it would skip {} too, which is text. To keep that, move "
        "the other away.",
        printable(files[i].path));
  }
  const auto count = std::ranges::count(is_refused, 1);
  if (count < 2) return "";
  std::string line = fmt::format("\n  In all, {} are not text.", count_of(count, "file"));
  if (globs.size() > 50) return line + " Choose the others with --include.";
  line += " To skip them all, add";
  for (const std::string& glob : globs) line += " --exclude " + shell_word(glob);
  return line;
}

bool reads_marked_parquet(const ListingOptions& options) {
  return options.parquet == ParquetFiles::marked && !options.binary;
}

}  // namespace

InputFile file_named(const std::string& path, std::uint32_t input, const ListingOptions& options) {
  return {.path = path,
          .codec = codec_of(path),
          .encoding = encoding_to_decode(options.encoding),
          .is_binary = options.binary || !options.is_text,
          .is_cut_at_nuls = options.is_cut_at_nuls,
          .input = input,
          .is_parquet = options.parquet == ParquetFiles::all ||
                        (reads_marked_parquet(options) && has_suffix(path, ".parquet"))};
}

void open_files(std::vector<InputFile>& files, const ListingOptions& options) {
  constexpr std::size_t share = 16;
  std::vector<std::exception_ptr> failures((files.size() + share - 1) / share);
  std::vector<char> is_refused(files.size());
  const auto open_share = [&](std::uint64_t index) {
    for (std::size_t i = index * share; i < std::min(files.size(), (index + 1) * share); ++i) {
      try {
        if (!options.binary) refuse_unsupported_codec(files[i]);
        if (!files[i].is_pipe)
          inspect(files[i], options.memory, nullptr, reads_marked_parquet(options));
      } catch (const Error& error) {
        is_refused[i] = dynamic_cast<const NotText*>(&error) != nullptr ? 1 : 0;
        if (!failures[index]) failures[index] = std::current_exception();
      }
    }
  };
  if (options.for_each) options.for_each(failures.size(), open_share);
  for (std::size_t index = 0; !options.for_each && index < failures.size(); ++index)
    open_share(index);
  try {
    for (const std::exception_ptr& failure : failures) {
      if (failure) std::rethrow_exception(failure);
    }
  } catch (const NotText& first) {
    throw NotText(first, how_to_skip(files, is_refused));
  }
}

void add_members(InputFile archive_file, const ListingOptions& options, PathFilter& filter,
                 FolderWalk& walk, std::vector<InputFile>& files) {
  const auto archive = std::make_shared<const InputFile>(std::move(archive_file));
  const bool is_included = filter.includes(last_name(archive->path));
  const std::ptrdiff_t first = std::ssize(files);
  ArchiveCursor cursor(archive);
  // `tar -u` appends a file's new copy, and extraction leaves the last. So a member is not refused
  // until it is known to be the last of its name.
  std::unordered_map<std::string, std::size_t> last_of_name;  // indexes in `files`
  std::map<std::size_t, NotText> refusals;
  while (const auto entry = cursor.next()) {
    if (std::ranges::count(office_members, entry->name) > 0)
      throw NotText(*archive, printable(archive->path) + " is an Office document, not text", {});
    if (entry->adds_nothing) continue;
    std::string path = archive->path;
    std::string_view reason;
    for (std::string_view rest = entry->name; !rest.empty();) {
      const std::string_view name = rest.substr(0, rest.find('/'));
      rest.remove_prefix(std::min(rest.size(), name.size() + 1));
      if (name.empty() || name == "." || name == "..") continue;
      path = join_path(path, name);
      if (reason.empty()) reason = PathFilter::unfinished(name);
      if (reason.empty()) reason = filter.unwanted_or_hidden(name, rest.empty() && !is_included);
    }
    walk.count(path);
    if (const auto older = last_of_name.extract(path)) {
      walk.skips(path, skip_reason::replaced);
      refusals.erase(older.mapped());
      files[older.mapped()].path.clear();
    }
    if (walk.skips(path, reason.empty() && !entry->is_file ? skip_reason::member_link : reason))
      continue;
    last_of_name[path] = files.size();
    InputFile& member = files.emplace_back(file_named(path, archive->input.value_or(0), options));
    member.archive = archive;
    member.input_name_start = archive->input_name_start;
    member.member = entry->offset;
    member.device = archive->device;
    member.inode = archive->inode;
    try {
      refuse_unsupported_codec(member);
      inspect(member, options.memory, cursor.read());
    } catch (const NotText& refusal) {
      refusals.emplace(files.size() - 1, refusal);
    }
  }
  if (!refusals.empty()) throw NotText(refusals.begin()->second, "");
  const auto is_replaced = [](const InputFile& file) { return file.path.empty(); };
  files.erase(std::remove_if(files.begin() + first, files.end(), is_replaced), files.end());
}

}  // namespace splitmr
