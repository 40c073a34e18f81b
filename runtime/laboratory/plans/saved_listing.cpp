// Columns cannot be counted: an object store may give no owner, a group may hold a space, and -e
// adds a column. So the date is the anchor, with the size on one side of it and the path on the
// other.
#include "laboratory/plans/saved_listing.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <splitmr/detail/folder.h>
#include <splitmr/error.h>
#include <splitmr/input_format.h>
#include <splitmr/printable.h>
#include <splitmr/words.h>

#include <algorithm>
#include <optional>

namespace splitmr {
namespace {

constexpr std::string_view whitespace = " \t";

// `shape` has a 0 for any digit.
bool fits(char c, char shape) { return shape == '0' ? c >= '0' && c <= '9' : c == shape; }

bool starts_with_shape(std::string_view text, std::string_view shape) {
  return std::ranges::equal(text.substr(0, shape.size()), shape, fits);
}

// These throw the cause alone. The caller adds the place.

[[noreturn]] void refuse_rounded() {
  throw Error(
      "has a rounded size, which would give a wrong plan. List again without -h or "
      "--human-readable");
}

std::uint64_t parse_length(std::string_view word) {
  if (!word.empty() && word.find_first_not_of("0123456789.,") + 1 == word.size() &&
      std::string_view("KMGTPE").find(word.back()) != word.npos)
    refuse_rounded();
  const std::int64_t size = to_number<std::int64_t>(word).value_or(-1);
  if (size < 0)
    throw Error("has no size in bytes beside its date. Give the listing as it was printed");
  return size;
}

// A number straight after the permissions is the count of replicas or links.
std::uint64_t last_column(std::string_view columns) {
  columns = columns.substr(0, columns.find_last_not_of(whitespace) + 1);
  const std::size_t start = columns.find_last_of(whitespace) + 1;
  const bool is_second =
      columns.find_first_not_of(whitespace, columns.find_first_of(whitespace)) == start;
  return parse_length(is_second ? "" : columns.substr(start));
}

class LineParser {
 public:
  void add(std::string_view line) {
    const std::string_view mode = line.substr(0, line.find_first_of(" +.@"));
    if (mode.size() == 10 && mode.find_first_not_of("-rwxtTsS", 1) == mode.npos)
      return add_long(line);
    const re2::StringPiece text(line.data(), line.size());
    if (std::string path; RE2::FullMatch(text, s3_folder_, &path)) return add_s3(path, 0);
    if (RE2::FullMatch(text, no_entry_)) return;
    if (starts_with_shape(line, "0000-00-00 00:00:00 ")) {
      line.remove_prefix(line.find_first_not_of(' ', 19));
      const std::string_view size = line.substr(0, line.find(' '));
      const std::string_view path = line.substr(std::min(size.size() + 1, line.size()));
      if (RE2::PartialMatch({path.data(), path.size()}, s3_unit_)) refuse_rounded();
      if (!path.empty()) return add_s3(path, parse_length(size));
    }
    if (!line.ends_with(':')) refuse();
    folder_ = line.substr(0, line.size() - 1);  // ls -R
  }

  std::vector<AbsentFile> entries;
  bool is_on_s3 = false;

 private:
  [[noreturn]] static void refuse() {
    throw Error("is not as `hdfs dfs -ls`, `ls -l` or `aws s3 ls` prints it. Fix or remove it");
  }

  void add_s3(std::string_view path, std::uint64_t size) {
    is_on_s3 = true;
    entries.push_back({std::string(without_slashes(path)), size, path.ends_with('/')});
  }

  void add_long(std::string_view line) {
    if (line.front() == 'l') throw Error("has a link's own size. List again with ls -lL");
    if (line.front() != '-' && line.front() != 'd') refuse();
    re2::StringPiece columns;
    re2::StringPiece name;
    // The usual date is found without a pattern, since a listing may have millions.
    if (const auto date = std::ranges::search(line, std::string_view(" 0000-00-00 00:00 "), fits);
        !date.empty() && std::count(line.begin(), date.begin(), ':') == 0) {
      columns = {line.data(), static_cast<std::size_t>(date.begin() - line.begin())};
      name = {date.end(), static_cast<std::size_t>(line.end() - date.end())};
    } else if (!RE2::FullMatch({line.data(), line.size()}, other_dates_, &columns, &name)) {
      refuse();
    }
    std::string_view path(name.data(), name.size());
    // On a terminal, ls quotes some names and indents the rest.
    path.remove_prefix(path.find_first_not_of(' '));
    if (path.size() > 2 && (path.front() == '\'' || path.front() == '"') &&
        path.back() == path.front())
      path = path.substr(1, path.size() - 2);
    if (path == "." || path == "..") return;
    entries.push_back({join_path(folder_, path), last_column({columns.data(), columns.size()}),
                       line.front() == 'd'});
  }

  // Hadoop's client usually prints a warning of NativeCodeLoader, which users paste with the rest.
  const RE2 no_entry_{
      R"(Found \d+ items?|(?i:total\w*|insgesamt|gesamt) [\d.,]+[KMGTPE]?|Total (?:Objects|Size): .*|\d.* WARN util\.NativeCodeLoader.*)",
      RE2::Latin1};
  const RE2 s3_folder_{"PRE (.*/)", RE2::Latin1};
  const RE2 s3_unit_{"^(?:Bytes?|[KMGTPE]iB) ", RE2::Latin1};
  // A month in any language, before or after its day; or ls --full-time.
  const RE2 other_dates_{
      R"((\S+ +\d+ +\S.*? \d\S*) +(?:(?:\S*[^\s\d] +\d\d?|\d\d?\.? +\S*[^\s\d]) +(?:\d\d?:\d\d|\d{4}))"
      R"(|\d{4}-\d\d-\d\d \d\d:\d\d:[\d.]+ [-+]\d{4}) (.+))",
      RE2::Latin1};
  std::string folder_;
};

}  // namespace

Listing list_sizes(const std::vector<std::uint64_t>& sizes, const ListingOptions& options) {
  std::vector<AbsentFile> files(sizes.size());
  for (std::size_t i = 0; i < sizes.size(); ++i)
    files[i] = {fmt::format("file{}", i + 1), sizes[i]};
  return list_absent_files(files, options);
}

Listing read_listing(const std::string& path, const ListingOptions& options) {
  if (const auto status = status_of(path);
      path != "-" && (!status || status->kind == FileStatus::Kind::folder)) {
    throw Error(fmt::format("the listing {} {}. Save one with `hdfs dfs -ls -R PATH > FILE`.",
                            printable(path), status ? "is a folder" : "does not exist"));
  }
  // It is read as any input is, so every line ending and byte order mark works.
  const std::vector<InputFile> files = list_option_file(path, "--listing").files;
  if (files.size() != 1) {
    throw Error(fmt::format("the listing {} holds {}. Give --listing one file of plain text.",
                            printable(path), count_of(files.size(), "file")));
  }
  const InputFile& file = files.front();
  const Chunk whole{&file, 0, file.size};
  const auto format = text_format();
  ReadContext context;
  const auto reader = format->open(whole, context);
  LineParser parser;
  Record record;
  for (std::uint64_t number = 1; reader->next(record); ++number) {
    std::string_view line = record.text.substr(0, record.text.find_last_not_of(whitespace) + 1);
    if (line.empty()) continue;
    line.remove_prefix(line.find_first_not_of(whitespace));
    try {
      parser.add(line);
    } catch (const Error& cause) {
      throw Error(fmt::format("line {} of {} {}. It reads {}", number, input_name(path),
                              cause.what(), excerpt_of(line, 120)));
    }
  }
  Listing listing = list_absent_files(parser.entries, options);
  listing.is_on_s3 = parser.is_on_s3;
  return listing;
}

}  // namespace splitmr
