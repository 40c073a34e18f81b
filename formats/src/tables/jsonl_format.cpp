// JSON Lines: each line that is not blank is a record.
#include <fmt/format.h>
#include <splitmr/error.h>
#include <splitmr/line_reader.h>
#include <splitmr/lines.h>
#include <splitmr/printable.h>

#include <set>

#include "tables/field_names.h"
#include "tables/json_fields.h"
#include "tables/json_table.h"
#include "tables/table_cache.h"

namespace splitmr {
namespace {

const LineOptions plain_lines;

class JsonReader final : public RecordReader {
 public:
  JsonReader(const Chunk& chunk, ReadContext& context, KnownFile& known,
             const TableOptions& options)
      : context_(context),
        file_(*chunk.file),
        options_(options),
        end_(file_.is_plain() ? chunk.end() : 0),
        table_(known.find_table(file_, context, [this] { return read_head(); })) {
    const bool is_whole_file = chunk.is_first && chunk.length >= file_.size;
    if (!lines_ || !is_whole_file) lines_.emplace(chunk, context, plain_lines);
  }

  bool next(Record& record) override {
    while (true) {
      parse_ahead();
      const bool is_parsed = taken_ < ahead_.size() && ahead_[taken_].data() == lines_->position();
      if (!lines_->next(record, is_parsed ? ahead_[taken_].size() : 0)) return false;
      record.table = &table_;
      if (is_parsed) record.cells = cells_.data() + taken_++ * table_.paths.size();
      if (record.offset < table_.data_start) continue;
      if (is_parsed) return true;
      if (is_blank(record.text)) {
        ++context_.skipped.blank_rows;
      } else if (is_checked_by_fields() || is_valid(record)) {
        return true;
      }
    }
  }
  std::uint64_t offset() const override { return lines_->offset(); }

 private:
  static bool is_blank(std::string_view line) {
    return std::ranges::all_of(line, [](char c) { return c == ' ' || c == '\t'; });
  }

  // Parses the next few lines together. If any is not valid, each is parsed alone as it comes, so
  // that the error is about the right line.
  void parse_ahead() {
    const std::uint64_t offset = lines_->offset();
    if (offset < parsed_to_ || offset >= end_) return;
    const std::string_view text = lines_->peek(std::min<std::uint64_t>(end_ - offset, 16 << 10));
    ahead_.clear();
    taken_ = 0;
    // A line is known to be whole only once another follows it.
    for (std::string_view whole; const std::string_view line : LineRange(text)) {
      if (!is_blank(whole)) ahead_.push_back(whole);
      whole = line;
      parsed_to_ = offset + (line.data() - text.data());
    }
    cells_.resize(ahead_.size() * table_.paths.size());
    if (!ahead_.empty() && !parser_.read(ahead_, table_.paths, cells_)) ahead_.clear();
  }

  // A job that reads fields parses each line anyway, and fails at a bad one.
  bool is_checked_by_fields() const {
    return !options_.fields.empty() && options_.bad_rows != BadRows::skip;
  }

  bool is_valid(const Record& record) try {
    std::string unused;
    read_json(record.text, {}, {}, unused);
    return true;
  } catch (const BadRecord& error) {
    if (options_.bad_rows != BadRows::skip) refuse_record(file_, record.offset, error);
    ++context_.skipped.bad_rows;
    return false;
  }

  JsonTable read_head() {
    JsonTable table;
    table.field_count = options_.fields.size();
    lines_.emplace(Chunk{&file_, 0, file_.size}, context_, plain_lines);
    Record dropped;
    for (std::uint64_t i = 0; i < options_.skip_lines.value_or(0) && lines_->next(dropped); ++i)
      table.data_start = lines_->offset();

    const std::vector<FieldName> fields(options_.fields.begin(), options_.fields.end());
    if (!std::ranges::all_of(fields,
                             [](const FieldName& f) { return std::isdigit(f.name[0] & 0xFF); }))
      refuse_array();
    table.names = list_paths(fields);
    table.folded_names = folded_names(table.names);
    for (const FieldName& field : fields)
      table.paths.push_back(field.spelling_in(table.names, table.folded_names));
    if (options_.on_table) options_.on_table(table, file_);
    return table;
  }

  // A name cannot be found in an array, which is what a .json file often holds.
  void refuse_array() {
    const std::string_view text = lines_->peek(1 << 10);
    const std::size_t first = text.find_first_not_of(" \t\r\n");
    const std::size_t second = text.find_first_not_of(" \t\r\n", first + 1);
    if (second == text.npos || text[first] != '[' || text[second] != '{') return;
    throw UsageError(fmt::format(
        "{} starts with a JSON array, and JSON Lines has one object on each line. `jq -c '.[]' "
        "FILE` turns it into such lines.",
        input_name(file_.path)));
  }

  // The paths in the whole lines of the first MiB, or up to where all `fields` are found as typed.
  // Once there are many, it keeps only the spellings of the fields.
  std::vector<std::string> list_paths(const std::vector<FieldName>& fields) {
    constexpr std::size_t many = 1000;
    std::vector<std::string> wanted(fields.size());
    std::ranges::transform(fields, wanted.begin(), folded_name, &FieldName::name);
    std::vector<std::string> paths;
    std::set<std::string> seen;
    const auto add = [&](const std::string& path) {
      if (path.size() > many || seen.contains(path)) return;
      if (paths.size() >= many && std::ranges::count(wanted, folded_name(path)) == 0) return;
      seen.insert(paths.emplace_back(path));
    };
    const auto is_seen = [&](const FieldName& field) { return seen.contains(field.name); };

    for (std::size_t start = 0, size = 1 << 10; start < longest_head;) {
      const std::string_view text = lines_->peek(size);
      const std::size_t end = std::min(find_line_end(text, start), text.size());
      const bool has_file_ended = text.size() < size;
      if (end == text.size() && !has_file_ended) {
        if (size == longest_head) break;
        size = std::min(2 * size, longest_head);
        continue;
      }
      list_json_paths(text.substr(start, end - start), add);
      start = end + 1;
      if (start >= text.size() && has_file_ended) break;
      if (!fields.empty() && std::ranges::all_of(fields, is_seen)) break;
    }
    return paths;
  }

  ReadContext& context_;
  const InputFile& file_;
  const TableOptions& options_;
  // 0 if only one thread can read the file. Each thread then parses the lines that it maps.
  std::uint64_t end_;
  std::optional<LineReader> lines_;
  const JsonTable& table_;

  JsonLines parser_;
  std::uint64_t parsed_to_ = 0;
  std::vector<std::string_view> ahead_;  // lines in the buffer that are known to be valid
  std::size_t taken_ = 0;
  std::vector<std::string_view> cells_;  // a row for each of those
};

class JsonFormat final : public InputFormat {
 public:
  explicit JsonFormat(TableOptions options) : options_(std::move(options)) {}

  std::string_view name() const override { return "jsonl"; }
  // A split of bzip2 does not know its offsets, and so cannot tell which lines are to be skipped.
  bool can_split(const InputFile& file) const override {
    return file.is_seekable() && (file.is_plain() || options_.skip_lines.value_or(0) == 0);
  }
  bool can_batch() const override { return true; }
  bool streams_keys() const override { return false; }
  bool hadoop_can_read(const InputFile& /*file*/) const override { return false; }

  std::unique_ptr<RecordReader> open(const Chunk& chunk, ReadContext& context) const override {
    return std::make_unique<JsonReader>(chunk, context, files_[*chunk.file], options_);
  }

 private:
  TableOptions options_;
  mutable TableCache files_;
};

}  // namespace

std::shared_ptr<const InputFormat> jsonl_format(TableOptions options) {
  return std::make_shared<JsonFormat>(std::move(options));
}

}  // namespace splitmr
