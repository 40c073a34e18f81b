// CSV, cut at any byte. A row belongs to the split that holds the line end before it, as a line
// does (line_reader.h). But a line end inside quotes ends no row, so a reader must know whether it
// starts inside quotes.
//
// A reader first scans the few kilobytes before its start, once from each state that they could
// begin in. Where quotes are common, the wrong states soon meet text after a closing quote, and
// what is left is certain. Otherwise only a scan from the top of the file can tell. So readers
// share an index of the quoting at every few kilobytes, and a reader that needs more of the index
// extends it.
#include <fmt/format.h>
#include <splitmr/detail/short_rows.h>
#include <splitmr/error.h>
#include <splitmr/lines.h>
#include <splitmr/printable.h>

#include <utility>

#include "tables/csv_faults.h"
#include "tables/csv_header.h"
#include "tables/table_cache.h"

namespace splitmr {
namespace {

constexpr std::size_t index_stride = 16 << 10;

class CsvReader final : public RecordReader {
 public:
  CsvReader(const Chunk& chunk, ReadContext& context, KnownFile& known, const TableOptions& options)
      : context_(context),
        file_(*chunk.file),
        options_(options),
        table_(known.find_table(file_, context, [this] { return read_head(); })),
        short_rows_(table_.dialect),
        gives_header_(options.repeats_header && !table_.header.empty()),
        checks_joined_rows_(table_.dialect.separator == '\t' && !options.quotes) {
    if (chunk.is_first) context.skipped.title_lines += table_.title_lines;
    if (!file_.is_plain()) {
      if (!buffer_) read_head();
      return;
    }
    end_ = chunk.end();
    owns_next_ = chunk.is_first || chunk.start < table_.data_start ? start_after_head(chunk)
                                                                   : start_inside(chunk, known);
  }

  bool next(Record& record) override {
    if (gives_header_) [[unlikely]] {
      gives_header_ = false;
      ++context_.skipped.headers;
      record = {0, table_.header, {}, &table_};
      return true;
    }
    while (owns_next_ && buffer_->offset() < buffer_->planned_end()) {
      const std::size_t cells = take_row(record);
      if (cells == 0) break;
      if (is_plainly_data(record.text, cells) || check(record, cells)) return true;
    }
    return false;
  }

  std::uint64_t offset() const override { return buffer_->offset(); }

 private:
  CsvTable read_head() {
    buffer_.emplace(Chunk{&file_, 0, file_.size}, context_);
    CsvTable table = read_csv_head(*buffer_, options_);
    if (options_.on_table && table.cells > 0) options_.on_table(table, file_);
    return table;
  }

  // These two return whether the chunk owns the row that they stop at.

  // The first split has the first row, unless a line end stands before that.
  bool start_after_head(const Chunk& chunk) {
    const std::uint64_t start = table_.data_start;
    buffer_.emplace(Chunk{&file_, start, std::max(end_, start) - start}, context_);
    const bool follows_line_end = !table_.header.empty();
    return follows_line_end ? start <= end_ : chunk.is_first || skip_to_row({table_.dialect});
  }

  bool start_inside(const Chunk& chunk, KnownFile& known) {
    const std::uint64_t entry = (chunk.start - table_.data_start) / index_stride;
    CsvScan scan{table_.dialect};
    if (table_.dialect.quotes != Quotes::none) scan.state = quoting_at(entry, known);
    const std::uint64_t start = table_.data_start + entry * index_stride;
    buffer_.emplace(Chunk{&file_, start, end_ - start}, context_);
    pass(scan, chunk.start - start);
    if (scan.is_bad) fail_at_first_bad_row();
    return skip_to_row(scan);
  }

  // Returns how many cells it has, or 0 at the end of the file.
  [[gnu::always_inline]] std::size_t take_row(Record& record) {
    record = {buffer_->offset(), {}, {}, &table_};
    if (std::string_view rest = buffer_->bytes(); short_rows_.take(rest, record)) [[likely]] {
      buffer_->consume(buffer_->bytes().size() - rest.size());
      owns_next_ = buffer_->offset() <= end_;
      return record.cell_ends.size();
    }
    CsvScan scan{table_.dialect};
    const std::size_t length = find_row_end(scan);
    const std::string_view bytes = buffer_->bytes();
    record.text = bytes.substr(0, length);
    buffer_->consume(length + ending_length(bytes.substr(length)));
    owns_next_ = length < bytes.size() && buffer_->offset() <= end_;
    return bytes.empty() ? 0 : scan.separators + 1;
  }

  // A quick test that nearly every row passes, and that no row passes which check() would stop.
  [[gnu::always_inline]] bool is_plainly_data(std::string_view row, std::size_t cells) const {
    return cells == table_.cells && !checks_joined_rows_ && has_text(row) &&
           initial_of(row) != header_initial_ && row.front() != utf8_byte_order_mark.front() &&
           row.back() != table_.dialect.separator;
  }

  // The first byte of a row's first cell, whether or not that is quoted. It is 0 if there is none.
  char initial_of(std::string_view row) const {
    const char first = row.empty() ? '\0' : row[row.front() == '"' && row.size() > 1 ? 1 : 0];
    return first == '"' || first == table_.dialect.separator ? '\0' : first;
  }

  bool has_text(std::string_view row) const {
    return std::ranges::any_of(row, [&](char c) {
      return c != table_.dialect.separator && c != '"' && c != ' ' && c != '\t' && c != '\\';
    });
  }

  // Returns false for a row that is to be skipped.
  bool check(const Record& record, std::size_t cells) {
    Skipped& skipped = context_.skipped;
    const std::string_view row = record.text;
    // In a table of one column, "" is how programs write an empty cell.
    const bool is_quoted_cell = table_.cells == 1 && row.starts_with('"');
    if (!has_text(row) && !is_quoted_cell && count_filled_cells(row, table_.dialect) == 0) {
      ++skipped.blank_rows;
      return false;
    }
    if (checks_joined_rows_ && row.find('"') != row.npos) {
      if (const auto cause = explain_joined_rows(table_, row))
        refuse_row(record.offset, BadRecord(*cause, "its quotes can be read in two ways."));
    }
    if (repeats_head(table_, row)) {
      ++skipped.header_copies;
      return false;
    }
    // With no header, rows may differ in length unless --bad-rows is given.
    if ((table_.header.empty() && !options_.bad_rows) || fits(table_, table_.dialect, row, cells))
      return true;
    if (options_.bad_rows == BadRows::skip) {
      ++skipped.bad_rows;
      return false;
    }
    if (options_.bad_rows != BadRows::pad || cells > table_.cells)
      refuse_row(record.offset,
                 BadRecord(explain_misfit(table_, row, cells),
                           fmt::format("the row has {}, and the table has {}.",
                                       count_of(cells, "cell"), count_of(table_.cells, "column"))));
    ++skipped.padded_rows;
    return true;
  }

  // Stops early if the scan goes bad.
  void pass(CsvScan& scan, std::size_t count) {
    while (count > 0 && !scan.is_bad && buffer_->fill_to(1)) {
      const std::size_t passed = scan.to_end(buffer_->bytes().substr(0, count));
      buffer_->consume(passed);
      count -= passed;
    }
  }

  Quoting quoting_at(std::uint64_t entry, KnownFile& known) {
    std::unique_lock lock(known.mutex);
    std::vector<Quoting>& index = known.index;
    if (entry < index.size()) return index[entry];
    lock.unlock();
    buffer_.emplace(Chunk{&file_, table_.data_start + (entry - 1) * index_stride, index_stride},
                    context_);
    if (const auto state = quoting_after(buffer_->peek(index_stride), table_.dialect)) {
      has_inferred_quoting_ = true;
      return *state;
    }
    lock.lock();
    if (entry < index.size()) return index[entry];
    const std::uint64_t from = table_.data_start + (index.size() - 1) * index_stride;
    buffer_.emplace(Chunk{&file_, from, (entry + 1 - index.size()) * index_stride}, context_);
    for (CsvScan scan{table_.dialect, index.back()}; index.size() <= entry;) {
      pass(scan, index_stride);
      if (scan.is_bad) {
        lock.unlock();
        fail_at_first_bad_row();
      }
      index.push_back(scan.state);
    }
    return index.back();
  }

  // It gives up at the chunk's end, so that many splits inside one long row cost little.
  bool skip_to_row(CsvScan scan) {
    while (buffer_->offset() < end_ && buffer_->fill_to(1)) {
      const std::string_view bytes = buffer_->bytes();
      const std::size_t passed = scan.to_row_end(bytes);
      buffer_->consume(passed);
      if (scan.is_bad) fail_at_first_bad_row();
      if (passed == bytes.size()) continue;
      buffer_->fill_to(2);
      buffer_->consume(ending_length(buffer_->bytes()));
      return buffer_->offset() <= end_;
    }
    return false;
  }

  // For a bad quote in another split's row. Only a reader that starts at the top knows where that
  // row starts, and so can say which --quotes would read it.
  [[noreturn]] void fail_at_first_bad_row() {
    check_rows_before(file_.size);
    throw Error::shareable(fmt::format("{} changed while it was read.", input_name(file_.path)));
  }

  // Nearby text tells the quoting only in a valid file, so an earlier row may be the real fault.
  [[noreturn]] void refuse_row(std::uint64_t offset, const BadRecord& cause) {
    if (has_inferred_quoting_) check_rows_before(offset);
    refuse_record(file_, offset, cause);
  }

  void check_rows_before(std::uint64_t offset) {
    end_ = offset - 1;
    buffer_.emplace(Chunk{&file_, table_.data_start, offset - table_.data_start}, context_);
    short_rows_ = detail::ShortRows(table_.dialect);
    owns_next_ = true;
    gives_header_ = has_inferred_quoting_ = false;
    for (Record record; next(record);) continue;
  }

  // Returns the next row's length, with all of it and its ending in the buffer.
  std::size_t find_row_end(CsvScan& scan) {
    for (std::size_t length = 0;;) {
      length += scan.to_row_end(buffer_->bytes().substr(length));
      if (scan.is_bad) refuse_quote("text after a closing quote");
      if (length < buffer_->bytes().size()) {
        if (length + 1 == buffer_->bytes().size() && buffer_->bytes().back() == '\r')
          buffer_->fill();
        return length;
      }
      if (scan.is_in_quotes() && length > context_.max_record) {
        refuse_quote(fmt::format("a quote that is not closed within {}, which --memory would raise",
                                 byte_size(context_.max_record)));
      }
      if (buffer_->fill()) continue;
      if (scan.is_in_quotes())
        refuse_quote("a quote that is never closed, so the file may be cut off");
      return length;
    }
  }

  [[noreturn]] void refuse_quote(std::string_view fault) {
    buffer_->fill_to(64 << 10);  // so that the rest of the row is there
    refuse_row(buffer_->offset(), BadRecord(explain_bad_quote(table_, buffer_->bytes(), fault),
                                            fmt::format("the row has {}.", fault)));
  }

  ReadContext& context_;
  const InputFile& file_;
  const TableOptions& options_;
  std::optional<ChunkBuffer> buffer_;
  const CsvTable& table_;
  detail::ShortRows short_rows_;
  std::uint64_t end_ = unlimited;
  bool owns_next_ = true;
  bool has_inferred_quoting_ = false;
  char header_initial_ = initial_of(table_.header);
  bool gives_header_;
  bool checks_joined_rows_;
};

class CsvFormat final : public InputFormat {
 public:
  explicit CsvFormat(TableOptions options) : options_(std::move(options)) {}

  std::string_view name() const override { return "csv"; }
  bool can_split(const InputFile& file) const override {
    return file.is_seekable() && file.is_plain();
  }
  bool can_batch() const override { return true; }
  bool streams_keys() const override { return false; }
  bool hadoop_can_read(const InputFile& /*file*/) const override { return false; }
  bool scans_from_start(const InputFile& /*file*/) const override {
    return options_.quotes != Quotes::none;
  }

  std::unique_ptr<RecordReader> open(const Chunk& chunk, ReadContext& context) const override {
    return std::make_unique<CsvReader>(chunk, context, files_[*chunk.file], options_);
  }

 private:
  TableOptions options_;
  mutable TableCache files_;
};

}  // namespace

std::shared_ptr<const InputFormat> csv_format(TableOptions options) {
  return std::make_shared<CsvFormat>(std::move(options));
}

}  // namespace splitmr
