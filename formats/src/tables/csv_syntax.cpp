#include "tables/csv_syntax.h"

#include <algorithm>
#include <array>
#include <bit>

#include "tables/csv_blocks.h"

namespace splitmr {
namespace {

template <class Set, bool stops_at_rows>
std::size_t scan(CsvScan& csv, std::string_view text) {
  CsvBlocks<Set> blocks(csv.dialect, csv.state);
  for (std::size_t base = 0; base < text.size(); base += 64) {
    std::array<char, 64> padded;
    const bool is_whole = text.size() - base >= 64;
    if (!is_whole) padded.fill(0);
    const CsvBlock block = is_whole
                               ? blocks.next(&text[base])
                               : blocks.next(padded.data(), text.copy(padded.data(), 64, base));
    const std::uint64_t stops = block.faults | (stops_at_rows ? block.crs | block.lfs : 0);
    const std::uint64_t first = stops & -stops;
    if (stops_at_rows) csv.separators += std::popcount(block.separators & (first - 1));
    if (first == 0) continue;
    csv.is_bad = (first & block.faults) != 0;
    csv.state = Quoting::cell_start;
    return base + std::countr_zero(first);
  }
  csv.state = blocks.state();
  return text.size();
}

// Takes a cell that starts with a quote off `row`.
std::string_view take_quoted(std::string_view& row, Quotes quotes, std::string& text) {
  const std::size_t start = text.size();
  for (row.remove_prefix(1);; row.remove_prefix(2)) {
    const std::string_view piece =
        row.substr(0, quotes == Quotes::backslash ? row.find_first_of("\"\\") : row.find('"'));
    row.remove_prefix(piece.size());
    // A backslash and a doubled quote both stand for the byte after them.
    const bool is_escape = row.size() >= 2 && (row[0] == '\\' || row[1] == '"');
    if (is_escape || text.size() > start) {
      if (text.empty()) text.reserve(piece.size() + row.size());  // so that no cell moves
      text.append(piece);
    }
    if (!is_escape) {
      row.remove_prefix(row.empty() ? 0 : 1);
      return text.size() > start ? std::string_view(text).substr(start) : piece;
    }
    text.push_back(row[1]);
  }
}

// Takes a cell off `row`, which then starts with the separator or is empty.
std::string_view take_cell(std::string_view& row, Dialect dialect, std::string& text) {
  if (row.starts_with('"') && dialect.quotes != Quotes::none)
    return take_quoted(row, dialect.quotes, text);
  const std::string_view cell = row.substr(0, row.find(dialect.separator));
  row.remove_prefix(cell.size());
  return cell;
}

}  // namespace

std::size_t CsvScan::to_row_end(std::string_view text) {
  return with_vectors([&]<class Set>(Set /*set*/) { return scan<Set, true>(*this, text); });
}
std::size_t CsvScan::to_end(std::string_view text) {
  // Many files have no quotes. Outside quotes, only the last byte of such text then matters.
  if ((state == Quoting::cell_start || state == Quoting::in_cell) && text.size() > 1 &&
      text.find('"') == text.npos)
    return text.size() - 1 + to_end(text.substr(text.size() - 1));
  return with_vectors([&]<class Set>(Set /*set*/) { return scan<Set, false>(*this, text); });
}

std::optional<Quoting> quoting_after(std::string_view text, Dialect dialect) {
  std::optional<Quoting> found;
  for (const Quoting before : {Quoting::quoted, Quoting::in_cell, Quoting::cell_start,
                               Quoting::just_closed, Quoting::after_backslash}) {
    CsvScan scan{dialect, before};
    scan.to_end(text);
    if (scan.is_bad) continue;
    if (found && *found != scan.state) return std::nullopt;
    found = scan.state;
  }
  return found;
}

std::size_t split_row(std::string_view row, Dialect dialect, std::span<std::string_view> cells,
                      std::string& text) {
  text.clear();
  for (std::size_t count = 0; count < cells.size(); row.remove_prefix(1)) {
    cells[count++] = take_cell(row, dialect, text);
    if (row.empty()) return count;
  }
  return cells.size();
}

std::vector<std::string> cells_of(std::string_view row, Dialect dialect) {
  std::vector<std::string> cells;
  for (std::string text;; row.remove_prefix(1), text.clear()) {
    cells.emplace_back(take_cell(row, dialect, text));
    if (row.empty()) return cells;
  }
}

std::size_t count_filled_cells(std::string_view row, Dialect dialect) {
  std::string text;
  for (std::size_t count = 1, filled = 0;; ++count, row.remove_prefix(1), text.clear()) {
    if (take_cell(row, dialect, text).find_first_not_of(" \t") != row.npos) filled = count;
    if (row.empty()) return filled;
  }
}

}  // namespace splitmr
