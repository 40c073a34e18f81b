// Records that have fields: tables such as CSV, JSON Lines and Parquet, and text that is separated
// or matched by a pattern. The rules are in docs/reference/built-in.md.
#pragma once

#include <splitmr/decimal.h>
#include <splitmr/error.h>
#include <splitmr/input_format.h>
#include <splitmr/pattern.h>

#include <cstring>
#include <functional>
#include <optional>
#include <vector>

namespace splitmr {

enum class Quotes : std::uint8_t {
  doubled,    // RFC 4180
  backslash,  // the same, and inside quotes a backslash makes the next byte plain
  none,       // a quote is text
};

// How a row marks its cells.
struct Dialect {
  char separator = ',';
  Quotes quotes = Quotes::doubled;
  bool is_whitespace = false;  // plain text, in which any run of whitespace separates

  bool operator==(const Dialect&) const = default;
};

// In place of a column's number, for a field that a file does not have.
inline constexpr std::size_t no_column = SIZE_MAX;

// The fields of one file's records, which point to it. Each kind of table has a subclass.
class Table {
 public:
  virtual ~Table() = default;

  // Sets each of `cells` to the text of that one of TableOptions::fields, or to a null view if the
  // record lacks it. They last while `record` and `scratch` do. Throws a BadRecord.
  virtual void pick(std::string_view record, std::span<std::string_view> cells,
                    std::string& scratch) const = 0;
  // Any one field, for Record::field().
  virtual std::string field(std::string_view record, std::string_view name) const = 0;

  // The suffix of a file that holds such records as they are, such as ".csv".
  virtual std::string_view suffix() const = 0;
  // Tables whose layouts are equal can have their records in one file, under one header.
  virtual std::string layout() const = 0;
  // A sentence about the fields that the file has, for a message about one that it lacks.
  virtual std::string describe_fields() const = 0;

  std::vector<std::string> names;  // of the fields, as far as the start of the file shows them
  std::string header;              // as it is written; empty if there is none
  bool has_types = false;          // so some cells are numbers, which are written plainly
  std::size_t field_count = 0;     // the size of TableOptions::fields

  // For a reader that gives Record::cell_ends: which cell each of those fields is, from 0, and how
  // cells are quoted.
  std::vector<std::size_t> columns;
  Dialect dialect;
};

// What to do with a row that has more or fewer cells than its header, or a line that is not JSON.
enum class BadRows { fail, pad, skip };

struct TableOptions {
  std::string separator;            // empty: the header's in CSV, and whitespace in plain text
  std::optional<bool> has_header;   // unset: yes
  std::vector<std::string> fields;  // those that the job reads. Their names find the header
  bool repeats_header = false;      // each map's first record is the header
  // Called for each table that has rows: perhaps more than once, and on
  // several threads at once.
  std::function<void(const Table&, const InputFile&)> on_table;
  std::optional<std::uint64_t> skip_lines;  // unset: the header is searched for
  std::optional<Quotes> quotes;             // unset: doubled, but refuse a TSV that reads both ways
  std::optional<BadRows> bad_rows;          // unset: fail, if there is a header to compare with
  bool needs_header_choice = false;         // if no field is named, has_header must be set
  bool reads_only_fields = false;           // so a record's text need hold nothing else
  bool finds_json = false;                  // files named .jsonl are tables, even if others are not

  // Throws a UsageError if an option is set that only tables have. `input` is what is not one.
  void refuse_for_plain_text(std::string_view input) const;
};

std::shared_ptr<const InputFormat> csv_format(TableOptions options = {});
std::shared_ptr<const InputFormat> jsonl_format(TableOptions options = {});
std::shared_ptr<const InputFormat> parquet_format(TableOptions options = {});
// Parquet if a file is that. Then, if `by_suffix`, CSV or JSON Lines if its suffix says so. Any
// other file is read as `text`.
std::shared_ptr<const InputFormat> format_by_file(std::shared_ptr<const InputFormat> text,
                                                  const TableOptions& options, bool by_suffix);

// Which records a job's map is given, and which of their text: --where and --field.
struct Select {
  std::vector<std::string> where;    // each is "FIELD OP VALUE"
  std::optional<std::string> field;  // unset: the whole record
  NumberStyle numbers;
  std::optional<Pattern> pattern;  // if set, fields are its groups

  bool is_set() const { return field || !where.empty(); }
};

// Some fields of one record. They last while it does, and until the next are read.
class Cells {
 public:
  // Empty if the record lacks the field.
  std::string_view operator[](std::size_t index) const {
    return {picked_[index].data(), picked_[index].size()};
  }
  bool lacks(std::size_t index) const { return picked_[index].data() == nullptr; }
  bool lacks_any() const { return lacks_any_; }
  // Whether a cell may be the text of a typed number, as in JSON and Parquet.
  bool may_be_typed() const { return may_be_typed_; }

 private:
  friend class Fields;
  friend class Selector;

  std::vector<std::string_view> picked_;
  std::vector<std::string_view> all_;  // of plain text, up to the last that is picked
  std::string text_;                   // of those that are not in the record as they stand
  // The value that the file's folders give each field, as in year=2024. Empty if they give none.
  std::vector<std::optional<std::string>> of_folders_;
  bool lacks_any_ = false;
  bool may_be_typed_ = false;
};

// The counter group that says, for each field, how many records lack it.
inline constexpr std::string_view lacking_group = "LACKING";

// Picks fields out of records. Threads may share one.
class Fields {
 public:
  // `options` are those of the job's format. With a `pattern`, fields are its groups.
  explicit Fields(const TableOptions& options, std::optional<Pattern> pattern = {});

  // Returns false if the pattern does not match. Throws a BadRecord if the record is not valid.
  [[gnu::always_inline]] bool read(const Record& record, Cells& cells) const {
    return pick(record, cells) || split_and_pick(record.whole(), record.table, record.cells, cells);
  }

  // What separates the fields of plain text, if that is whitespace or one byte.
  std::optional<Dialect> separator() const;

  // Adds 1 to the counter LACKING.NAME for each field that the cells lack. `out` is a job's.
  template <class Out>
  void count_lacking(const Cells& cells, const Out& out) const {
    if (!cells.lacks_any()) [[likely]]
      return;
    for (std::size_t i = 0; i < counter_names_.size(); ++i) {
      if (cells.lacks(i) && !counter_names_[i].empty())
        ++out.counter(lacking_group, counter_names_[i]);
    }
  }

 private:
  friend class Selector;

  // Returns false unless the record's cell_ends are all that it takes.
  [[gnu::always_inline]] bool pick(const Record& record, Cells& cells) const {
    const std::span ends = record.cell_ends;
    const std::span columns = record.table != nullptr ? record.table->columns : columns_;
    if (ends.empty() || pattern_ || cells.picked_.size() != columns.size()) return false;
    const char* const base = record.text.end() - ends.back();
    std::string_view* picked = cells.picked_.data();
    for (const std::size_t column : columns) {
      if (column >= ends.size()) [[unlikely]] {
        if (!pick_from_folder(column, picked++, cells)) return false;
        continue;
      }
      // Two pointers and not a string_view, which g++ would copy through the stack, and stall.
      const char* start = column == 0 ? record.text.data() : base + ends[column - 1] + 1;
      const char* end = base + ends[column];
      if (*start == '"' && record.table != nullptr &&
          record.table->dialect.quotes != Quotes::none) {
        ++start;
        --end;
        if (std::memchr(start, '"', end - start) != nullptr) return false;
      }
      std::construct_at(picked++, start, end);
    }
    cells.lacks_any_ = cells.may_be_typed_ = false;
    return true;
  }
  static bool pick_from_folder(std::size_t column, std::string_view* picked, const Cells& cells);
  bool split_and_pick(std::string_view text, const Table* table, const std::string_view* known,
                      Cells& cells) const;

  std::string separator_;
  std::optional<Pattern> pattern_;
  std::vector<std::size_t> columns_;        // in plain text, or among the pattern's groups
  std::size_t width_ = 0;                   // one more than the last of those
  std::vector<std::string> names_;          // as they were given
  std::vector<std::string> counter_names_;  // empty for a field that came before
};

// The first `count` cells as one key, which sorts as they do. It lasts while `buffer` does.
std::string_view join_key(const Cells& cells, std::size_t count, std::string& buffer);
// Calls `found` with each cell of such a key. They last while `key` and `buffer` do.
void split_key(std::string_view key, std::string& buffer,
               const std::function<void(std::string_view)>& found);

// Throws an Error that names the file, the line or row at `offset`, and `cause`.
[[noreturn]] void refuse_record(const InputFile& file, std::uint64_t offset, const Error& cause);

}  // namespace splitmr
