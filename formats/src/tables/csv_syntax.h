// CSV as Python's csv module reads it with strict=True. A quote opens a cell only as its first
// byte; anywhere else outside quotes it is text. So the number of quotes before a byte does not say
// whether that is inside quotes.
#pragma once

#include <splitmr/table.h>

#include <span>

namespace splitmr {

enum class Quoting : std::uint8_t { cell_start, in_cell, quoted, after_backslash, just_closed };

// Text may be given to it in pieces.
struct CsvScan {
  Dialect dialect;
  Quoting state = Quoting::cell_start;
  std::size_t separators = 0;  // that to_row_end() has passed outside quotes
  // Set once there is text after a closing quote. A scan stops there, and returns its position.
  bool is_bad = false;

  // The position of the first LF or CR outside quotes, else the size of the text.
  std::size_t to_row_end(std::string_view text);
  // The size of the text.
  std::size_t to_end(std::string_view text);

  bool is_in_quotes() const {
    return state == Quoting::quoted || state == Quoting::after_backslash;
  }
};

// The state after some part of a valid file, if that is the same whatever came before it.
std::optional<Quoting> quoting_after(std::string_view text, Dialect dialect);

// Fills `cells` from a valid row, and returns how many it had for them. `text` holds those that had
// escapes.
std::size_t split_row(std::string_view row, Dialect dialect, std::span<std::string_view> cells,
                      std::string& text);

std::vector<std::string> cells_of(std::string_view row, Dialect dialect);

// How many cells a valid row has, up to the last that holds more than spaces and tabs.
std::size_t count_filled_cells(std::string_view row, Dialect dialect);

// 2 for a CRLF at the start of `text`, 0 if it is empty, and else 1.
inline std::size_t ending_length(std::string_view text) {
  return text.starts_with("\r\n") ? 2 : text.empty() ? 0 : 1;
}

}  // namespace splitmr
