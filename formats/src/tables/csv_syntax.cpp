#include "tables/csv_syntax.h"

#include <algorithm>
#include <array>
#include <bit>

#include "text/vectors.h"

namespace splitmr {
namespace {

bool ends_cell(char c, char separator) { return c == separator || c == '\n' || c == '\r'; }

// Only quotes, backslashes and line ends are visited. Separators are counted in their mask.
template <class Set, bool stops_at_rows>
std::size_t scan(CsvScan& csv, std::string_view text) {
  const char separator = csv.dialect.separator;
  const bool has_quotes = csv.dialect.quotes != Quotes::none;
  const bool has_backslashes = csv.dialect.quotes == Quotes::backslash;
  bool is_quoted = csv.is_in_quotes();
  std::size_t after_backslash = csv.state == Quoting::after_backslash ? 0 : text.npos;
  std::size_t after_close = csv.state == Quoting::just_closed ? 0 : text.npos;
  const auto is_bad_after_close = [&] {
    return csv.is_bad = after_close < text.size() && text[after_close] != '"' &&
                        !ends_cell(text[after_close], separator);
  };
  if (is_bad_after_close()) return 0;

  for (std::size_t base = 0; base < text.size(); base += 64) {
    std::array<char, 64> padded;
    const char* bytes = text.data() + base;
    std::uint64_t valid = ~std::uint64_t{0};
    if (text.size() - base < 64) {
      padded.fill(0);
      valid = (std::uint64_t{1} << text.copy(padded.data(), 64, base)) - 1;
      bytes = padded.data();
    }
    std::uint64_t stops = has_quotes ? Set::find(bytes, '"') : 0;
    if (has_backslashes) stops |= Set::find(bytes, '\\');
    if (stops_at_rows) stops |= Set::find(bytes, '\n') | Set::find(bytes, '\r');
    std::uint64_t separators = stops_at_rows ? valid & Set::find(bytes, separator) : 0;
    for (; stops != 0; stops &= stops - 1) {
      const std::size_t at = base + std::countr_zero(stops);
      const std::uint64_t before = (stops - 1) & ~stops;
      if (stops_at_rows && !is_quoted) csv.separators += std::popcount(separators & before);
      separators &= ~before;
      if (at == after_backslash) continue;
      if (text[at] == '\\') {
        if (is_quoted) after_backslash = at + 1;
        continue;
      }
      if (text[at] != '"') {
        if (is_quoted) continue;
        csv.state = Quoting::cell_start;
        return at;
      }
      if (is_quoted) {
        is_quoted = false;
        after_close = at + 1;
        if (is_bad_after_close()) return after_close;
      } else {
        is_quoted = at == after_close || (at == 0 ? csv.state == Quoting::cell_start
                                                  : ends_cell(text[at - 1], separator));
      }
    }
    if (stops_at_rows && !is_quoted) csv.separators += std::popcount(separators);
  }
  if (!text.empty()) {
    csv.state = after_backslash == text.size()      ? Quoting::after_backslash
                : is_quoted                         ? Quoting::quoted
                : after_close == text.size()        ? Quoting::just_closed
                : ends_cell(text.back(), separator) ? Quoting::cell_start
                                                    : Quoting::in_cell;
  }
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
  return with_vectors([&]<class Set>(Set /*set*/) { return scan<Set, false>(*this, text); });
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
