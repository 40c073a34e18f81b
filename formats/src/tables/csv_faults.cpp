#include "tables/csv_faults.h"

#include <fmt/format.h>
#include <splitmr/lines.h>
#include <splitmr/printable.h>

namespace splitmr {
namespace {

bool starts_with_full_row(const CsvTable& table, Quotes quotes, std::string_view text) {
  CsvScan scan{{table.dialect.separator, quotes}};
  const std::string_view row = text.substr(0, scan.to_row_end(text));
  return !scan.is_bad && !scan.is_in_quotes() &&
         fits(table, scan.dialect, row, scan.separators + 1);
}

// Names another kind of quoting, if one reads the row at the start of `text`.
std::optional<std::string> other_quotes(const CsvTable& table, std::string_view text) {
  const auto reads = [&](Quotes quotes) {
    return quotes != table.dialect.quotes && starts_with_full_row(table, quotes, text);
  };
  if (reads(Quotes::doubled)) return "If its quotes are those of CSV, add --quotes double.";
  if (reads(Quotes::backslash)) return R"(If \" stands for a quote, add --quotes backslash.)";
  if (reads(Quotes::none)) return "If quotes are text in this file, add --quotes none.";
  return std::nullopt;
}

}  // namespace

bool fits(const CsvTable& table, Dialect dialect, std::string_view row, std::size_t cells) {
  return cells >= table.filled_cells &&
         (cells <= table.cells || count_filled_cells(row, dialect) <= table.cells);
}

bool repeats_head(const CsvTable& table, std::string_view row) {
  if (table.cells < 2 || table.header.empty()) return false;
  if (row.starts_with(utf8_byte_order_mark)) row.remove_prefix(utf8_byte_order_mark.size());
  if (row.size() == 5 && row.starts_with("sep=") && row[4] == table.dialect.separator) return true;
  std::string text;
  std::string_view first;
  split_row(row, table.dialect, {&first, 1}, text);
  if (first != table.names.front() || count_filled_cells(row, table.dialect) != table.filled_cells)
    return false;
  const std::vector<std::string> cells = cells_of(row, table.dialect);
  return std::equal(cells.begin(), cells.begin() + static_cast<std::ptrdiff_t>(table.filled_cells),
                    table.names.begin());
}

std::string explain_bad_quote(const CsvTable& table, std::string_view text,
                              std::string_view fault) {
  return fmt::format("the row has {}. {}", fault,
                     other_quotes(table, text)
                         .value_or("Close each quoted cell, and double any quote inside one."));
}

std::string explain_misfit(const CsvTable& table, std::string_view row, std::size_t cells) {
  const std::string usual =
      table.cells == 1 && !table.header.empty()
          ? R"(If the header is a title, drop it with --skip-lines. If the table has one column, add -t '\0'.)"
      : cells < table.cells
          ? "If its last cells are only left out, add --bad-rows pad. --bad-rows skip leaves out "
            "such rows."
          : fmt::format("A cell that holds {} needs quotes. --bad-rows skip leaves out such rows.",
                        in_quotes({&table.dialect.separator, 1}));
  // Without quotes, a short row whose quoted cell holds a separator would fit by chance.
  const auto other = cells < table.cells && find_line_end(row) == row.npos
                         ? std::nullopt
                         : other_quotes(table, row);
  return fmt::format("the row has {}, and the {} has {}: {}. {}{}", count_of(cells, "cell"),
                     table.header.empty() ? "first row" : "header", table.cells,
                     in_quotes(row.substr(0, 100)), other ? *other + " " : "", usual);
}

std::optional<std::string> explain_joined_rows(const CsvTable& table, std::string_view row) {
  for (std::string_view rest = row; find_line_end(rest) != rest.npos;) {
    // The lines from this one to the one in which its open cell is closed.
    std::size_t lines = 0;
    bool are_full = true;
    for (const std::string_view line : LineRange(rest)) {
      are_full &= line.empty() || starts_with_full_row(table, Quotes::none, line);
      CsvScan scan{table.dialect, Quoting::quoted};
      scan.to_row_end(line);
      if (lines++ == 0 || (scan.is_in_quotes() && scan.separators == 0)) continue;
      rest = {line.begin(), rest.end()};
      break;
    }
    if (!are_full) continue;
    return fmt::format(
        "{} can be read in two ways. If it is one row with a quoted cell of {} lines, add --quotes "
        "double. If each line is a row, and its quotes are text, add --quotes none.",
        in_quotes(row.substr(0, 100)), lines);
  }
  return std::nullopt;
}

}  // namespace splitmr
