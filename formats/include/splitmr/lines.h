// Lines in memory. A line ends at LF, CR or CRLF.
#pragma once

#include <cstdint>
#include <string_view>

namespace splitmr {

// The position of the first LF or CR at or after `from`, else npos.
std::size_t find_line_end(std::string_view text, std::size_t from = 0);

// A last line without an ending counts, unless it is empty.
std::uint64_t count_lines(std::string_view text);

// Removes the first line of `text`, which is not empty, and returns it without its ending.
inline std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, find_line_end(text));
  text.remove_prefix(line.size());
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return line;
}

}  // namespace splitmr
