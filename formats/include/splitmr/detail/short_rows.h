// The quick way through a table. One pass over a few kilobytes lists where every cell ends, so a
// row is never scanned again, and a cell that the job does not read costs nothing.
#pragma once

#include <splitmr/table.h>

#include <array>

namespace splitmr::detail {

class ShortRows {
 public:
  explicit ShortRows(Dialect dialect) : dialect_(dialect) {}

  // Takes the first row off `text`, which must start where the last row ended, and sets the
  // record's text and cell_ends. Returns false and takes nothing if that row needs the slow way: it
  // is long, it is near the end of `text`, or it has a fault, an escape or uneven whitespace.
  [[gnu::always_inline]] bool take(std::string_view& text, Record& record) {
    if (next_ == count_ && !scan(text)) [[unlikely]]
      return false;
    const std::uint16_t* const first = &ends_[next_];
    const std::uint16_t* last = first;
    while (base_[*last] == dialect_.separator) ++last;
    next_ += last + 1 - first;
    const char* const end = base_ + *last;
    record.text = {text.data(), end};
    record.cell_ends = {first, last + 1};
    text = {end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1), text.end()};
    return true;
  }

  static constexpr std::size_t window = 8 << 10;

 private:
  // Lists the cells of the whole rows that it can. Returns whether there are any.
  bool scan(std::string_view text);

  Dialect dialect_;
  const char* base_ = nullptr;
  std::size_t next_ = 0;
  std::size_t count_ = 0;
  std::array<std::uint16_t, window + 64> ends_;
};

}  // namespace splitmr::detail
