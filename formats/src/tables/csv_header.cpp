// The header is the first row that holds every named field, under any of the usual separators.
// That row also chooses the separator. If the rows around it suggest another header, the file is
// refused, and --skip-lines settles it.
#include "tables/csv_header.h"

#include <fmt/format.h>
#include <splitmr/error.h>
#include <splitmr/lines.h>
#include <splitmr/printable.h>

#include <algorithm>

#include "tables/csv_faults.h"
#include "tables/field_names.h"
#include "tables/table_cache.h"

namespace splitmr {
namespace {

constexpr std::size_t rows_checked = 20;  // below the header
constexpr std::size_t most_columns = 100'000;

struct Row {
  Dialect dialect;
  std::size_t start = 0;
  std::size_t next = 0;  // where the following row starts
  std::string_view text;
  std::size_t cells = 0;   // 0 if it is not valid CSV, which a title need not be
  std::size_t filled = 0;  // up to the last cell that is not blank
};

class HeaderSearch {
 public:
  // `text` is what follows the first `lines_before` lines, and is all of that if `is_whole`.
  HeaderSearch(std::string_view text, bool is_whole, std::uint64_t lines_before,
               const TableOptions& options, const InputFile& file)
      : text_(text),
        is_whole_(is_whole),
        lines_before_(lines_before),
        options_(options),
        file_(file),
        name_(input_name(file.path)),
        fields_(options.fields.begin(), options.fields.end()),
        is_tsv_(has_suffix(without_codec_suffix(file.path), ".tsv")),
        separators_(!options.separator.empty() ? options.separator
                    : is_tsv_                  ? "\t,;|"
                                               : ",;\t|") {
    for (const FieldName& field : fields_) {
      if (!field.index && !folder_field(file, field)) names_.push_back(folded_name(field.name));
    }
    // If no other name can find the header, the file may have its own column for a folder's field.
    if (must_be_told_of_header()) {
      for (const FieldName& field : fields_) {
        if (!field.index) names_.push_back(folded_name(field.name));
      }
      has_only_folder_names_ = !names_.empty();
    }
    check_options();
  }

  CsvTable find() const {
    const std::optional<Row> header = find_header();
    CsvTable table;
    table.field_count = fields_.size();
    if (!header) {
      table.data_start = text_.size();
      return table;
    }
    if (has_only_folder_names_ && names_in(*header) < names_.size()) ask_about_header();
    if (header->cells > most_columns)
      throw Error(fmt::format("a table may have 100,000 columns, and {} has more.", name_));
    const bool has_header = options_.has_header.value_or(true);
    table.dialect = header->dialect;
    table.cells = header->cells;
    table.filled_cells = has_header ? header->filled : header->cells;
    if (has_header) {
      table.header = header->text;
      table.names = cells_of(header->text, header->dialect);
      if (!options_.skip_lines) refuse_if_ambiguous(*header, table);
      table.folded_names = folded_names(table.names);
      table.data_start = header->next;
      if (first_row(header->dialect.separator).value_or(*header).start < header->start)
        table.title_lines = count_lines(text_.substr(0, header->start));
    }
    for (const FieldName& field : fields_) {
      const auto column = has_header ? field.find_in(table.names, table.folded_names) : field.index;
      if (!column && !folder_field(file_, field)) refuse_unknown(field, *header);
      table.columns.push_back(column.value_or(no_column));
      if (column) table.width = std::max(table.width, *column + 1);
    }
    return table;
  }

 private:
  bool must_be_told_of_header() const {
    return options_.needs_header_choice && names_.empty() && !options_.has_header;
  }

  [[noreturn]] void ask_about_header() const {
    throw UsageError(
        fmt::format("no {}field is named, so say whether {} starts with a header: add --header or "
                    "--no-header.",
                    has_only_folder_names_ ? "column's " : "", name_));
  }

  void check_options() const {
    if (must_be_told_of_header()) ask_about_header();
    if (!names_.empty() && !options_.has_header.value_or(true))
      throw UsageError("under --no-header a column has no name. Give each field's number.");
    const char* const reserved = options_.quotes == Quotes::backslash ? "\"\r\n\\" : "\"\r\n";
    if (options_.separator.size() > 1 || options_.separator.find_first_of(reserved) == 0) {
      throw UsageError(
          fmt::format("{} cannot separate the cells of a CSV file. Give -t one other byte.",
                      in_quotes(options_.separator)));
    }
  }

  // The first row from `start` on that is not blank.
  std::optional<Row> row_at(std::size_t start, Dialect dialect) const {
    while (start < text_.size()) {
      CsvScan scan{dialect};
      std::size_t end = start + scan.to_row_end(text_.substr(start));
      const bool is_valid = !scan.is_bad && !scan.is_in_quotes();
      if (!is_valid) end = std::min(find_line_end(text_, start), text_.size());
      if (end + 1 >= text_.size() && !is_whole_) break;
      const std::string_view row = text_.substr(start, end - start);
      const std::size_t next = end + ending_length(text_.substr(end));
      const std::size_t filled = is_valid ? count_filled_cells(row, dialect) : 0;
      const bool is_blank = (is_valid && filled == 0) ||
                            row.find_first_not_of(separators_ + " ") == std::string_view::npos;
      if (!is_blank)
        return Row{dialect, start, next, row, is_valid ? scan.separators + 1 : 0, filled};
      start = next;
    }
    return std::nullopt;
  }
  std::optional<Row> first_row(char separator, std::size_t start = 0) const {
    return row_at(start, {separator, options_.quotes.value_or(Quotes::doubled)});
  }
  std::optional<Row> after(const Row& row) const { return row_at(row.next, row.dialect); }

  // For each name, the first column that has it, or `none`.
  static constexpr std::size_t none = SIZE_MAX;
  std::vector<std::size_t> columns_in(const Row& row) const {
    std::vector<std::size_t> columns(names_.size(), none);
    if (row.cells == 0 || row.cells > most_columns + 1) return columns;
    const std::vector<std::string> cells = folded_names(cells_of(row.text, row.dialect));
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (const auto cell = std::ranges::find(cells, names_[i]); cell != cells.end())
        columns[i] = cell - cells.begin();
    }
    return columns;
  }
  std::size_t names_in(const Row& row) const {
    return names_.size() - std::ranges::count(columns_in(row), none);
  }

  // Walks down the text with a cursor for each separator. If no row has all the names, it returns
  // the one that has most, which serves to say what there is.
  std::optional<Row> find_header() const {
    std::vector<Row> cursors;
    for (const char separator : separators_) {
      if (const std::optional<Row> row = first_row(separator)) cursors.push_back(*row);
    }
    if (cursors.empty() && is_whole_) return std::nullopt;
    if (cursors.empty()) {
      throw Error(fmt::format("the first row of {} does not end within {}. Check that it is CSV.",
                              name_, byte_size(text_.size())));
    }
    Row nearest = cursors.front();
    std::pair<std::size_t, std::size_t> nearest_score;
    for (std::size_t rows = 0; !cursors.empty(); ++rows) {
      const std::size_t start = std::ranges::min(cursors, {}, &Row::start).start;
      std::vector<Row> found;
      for (Row& row : cursors) {
        if (row.start != start) continue;
        const std::pair score(names_in(row), rows < rows_checked ? row.filled : 0);
        if (row.cells > 0 && score.first == names_.size()) found.push_back(row);
        if (score > nearest_score) std::tie(nearest, nearest_score) = std::pair(row, score);
        row = after(row).value_or(Row{.start = none});
      }
      if (!found.empty()) return choose_separator(found);
      if (names_.empty() || options_.skip_lines) break;
      std::erase_if(cursors, [](const Row& row) { return row.start == none; });
    }
    if (nearest.cells > 0) return nearest;
    throw Error(fmt::format(
        "{0}, line {1}: a quote is not closed, or has text after it, in {2}. If the "
        "line is a title, add --skip-lines {1}. If its quotes are text, add --quotes none.",
        name_, line_of(nearest), shown(nearest)));
  }

  // `rows` are one line, read with several separators.
  Row choose_separator(std::vector<Row> rows) const {
    Row first = rows.front();
    std::erase_if(rows, [](const Row& row) { return row.cells == 1; });
    if (rows.empty()) return first;
    if (rows.size() == 1 || (is_tsv_ && rows[0].dialect.separator == '\t')) return rows[0];
    throw UsageError(fmt::format(
        "the cells of {} could be separated by {} or by {}. Say which with -t.", name_,
        in_quotes({&rows[0].dialect.separator, 1}), in_quotes({&rows[1].dialect.separator, 1})));
  }

  void refuse_if_ambiguous(const Row& header, const CsvTable& table) const {
    const std::vector<std::size_t> columns = columns_in(header);
    if (std::ranges::count(columns, none) > 0) return;  // It is refused for the field it lacks.
    std::vector<Row> below;
    for (auto row = after(header); row && below.size() < rows_checked; row = after(*row))
      below.push_back(*row);
    // A row of data may have left its last cells empty. The rows below it then show the full width.
    std::size_t width = header.filled;
    for (const Row& row : below) width = std::max(width, std::min(row.filled, header.cells));
    for (auto row = first_row(header.dialect.separator); row && row->start < header.start;
         row = after(*row)) {
      if (row->filled != header.filled && row->filled != width) continue;
      throw UsageError(
          fmt::format("{0} has {1} on line {2}, but line {3} could be its header too, with the "
                      "fields: {4}. Name those, or add --skip-lines {5} if the header is line {2}.",
                      name_, list_of(names_), line_of(header), line_of(*row),
                      list_of(cells_of(row->text, row->dialect)), line_of(header) - 1));
    }
    for (const Row& row : below) {
      if (names_in(row) == names_.size() && columns_in(row) != columns &&
          !repeats_head(table, row.text))
        refuse_two_headers(header, row);
    }
    if (header.cells == 1) refuse_if_title(header);
  }

  // A header of one cell does not show its separator. If the rows below it do, it may be a title.
  void refuse_if_title(const Row& header) const {
    for (const char separator : separators_) {
      const std::optional<Row> first = first_row(separator, header.next);
      if (!first || first->cells < 2 || separator == header.dialect.separator) continue;
      std::size_t alike = 0;
      std::optional<Row> row = first;
      for (; alike < rows_checked && row && row->cells == first->cells; row = after(*row)) ++alike;
      if (alike == rows_checked || (alike >= 2 && !row)) refuse_two_headers(header, *first);
    }
  }

  [[noreturn]] void refuse_two_headers(const Row& first, const Row& second) const {
    throw UsageError(fmt::format(
        "the header of {} could be line {}, {}, or line {}, {}. Add --skip-lines {} for the first, "
        "or --skip-lines {} for the second.",
        name_, line_of(first), shown(first), line_of(second), shown(second), line_of(first) - 1,
        line_of(second) - 1));
  }

  [[noreturn]] void refuse_unknown(const FieldName& field, const Row& header) const {
    throw UsageError(fmt::format("{} has no field {}. Its fields are: {}", name_,
                                 printable(field.name),
                                 list_of(cells_of(header.text, header.dialect))));
  }

  std::uint64_t line_of(const Row& row) const {
    return lines_before_ + count_lines(text_.substr(0, row.start)) + 1;
  }
  static std::string shown(const Row& row) { return in_quotes(row.text.substr(0, 100)); }

  std::string_view text_;
  bool is_whole_;
  std::uint64_t lines_before_;
  const TableOptions& options_;
  const InputFile& file_;
  std::string name_;
  std::vector<FieldName> fields_;
  std::vector<std::string> names_;  // that the header must have, folded
  bool has_only_folder_names_ = false;
  bool is_tsv_;
  std::string separators_;  // the likeliest first
};

// Returns false at the end of the file.
bool skip_line(ChunkBuffer& buffer) {
  while (buffer.fill_to(1)) {
    const std::size_t end = find_line_end(buffer.bytes());
    buffer.consume(std::min(end, buffer.bytes().size()));
    if (end == std::string_view::npos) continue;
    buffer.fill_to(2);
    buffer.consume(ending_length(buffer.bytes()));
    return true;
  }
  return false;
}

}  // namespace

CsvTable read_csv_head(ChunkBuffer& buffer, const TableOptions& options) {
  buffer.skip_byte_order_mark();
  TableOptions chosen = options;
  std::uint64_t lines = options.skip_lines.value_or(0);
  // Excel's way to name the separator.
  if (buffer.fill_to(6) && buffer.bytes().starts_with("sep=") &&
      find_line_end(buffer.bytes()) == 5) {
    if (chosen.separator.empty()) chosen.separator += buffer.bytes()[4];
    lines = std::max<std::uint64_t>(lines, 1);
  }
  for (std::uint64_t left = lines; left > 0 && skip_line(buffer);) --left;

  const std::string_view text = buffer.peek(longest_head);
  CsvTable table =
      HeaderSearch(text, text.size() < longest_head, lines, chosen, buffer.file()).find();
  if (table.cells == 0 && options.skip_lines && buffer.offset() > utf8_byte_order_mark.size() &&
      options.has_header.value_or(true)) {
    throw UsageError(fmt::format("{} has no header after --skip-lines {}. Skip fewer lines.",
                                 input_name(buffer.file().path), *options.skip_lines));
  }
  buffer.consume(table.data_start);
  table.data_start = buffer.offset();
  return table;
}

}  // namespace splitmr
