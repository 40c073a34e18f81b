// The CSV scanner. It takes 64 bytes at a time, and gives masks in which bit i stands for byte i.
//
// A byte is inside quotes if an odd number of quotes come before it, which takes a few shifts for
// the whole block. That is wrong only after a quote that is text, as in `5" disk`, or one that a
// backslash escapes. Those are rare, so the first is removed from the mask and the block is redone.
#pragma once

#include "tables/csv_syntax.h"
#include "text/vectors.h"

namespace splitmr {

struct CsvBlock {
  // Those that are outside quotes.
  std::uint64_t separators = 0;
  std::uint64_t crs = 0;
  std::uint64_t lfs = 0;

  std::uint64_t escapes = 0;  // backslashes that make the next byte plain
  std::uint64_t faults = 0;   // text after a closing quote. No mask is valid beyond the first
};

template <class Set>
class CsvBlocks {
 public:
  CsvBlocks(Dialect dialect, Quoting state)
      : dialect_(dialect),
        is_inside_(state == Quoting::quoted || state == Quoting::after_backslash),
        was_escape_(state == Quoting::after_backslash),
        was_close_(state == Quoting::just_closed),
        was_cell_end_(state == Quoting::cell_start) {}

  // Scans the first `size` of 64 bytes. Only the last block may be shorter.
  CsvBlock next(const char* bytes, int size = 64) {
    const std::uint64_t valid = ~std::uint64_t{0} >> (64 - size);
    const auto find = [&](char c) { return Set::find(bytes, c) & valid; };
    CsvBlock block{find(dialect_.separator), find('\r'), find('\n')};
    const std::uint64_t cell_ends = block.separators | block.crs | block.lfs;
    const std::uint64_t cell_starts = cell_ends << 1 | was_cell_end_;
    was_cell_end_ = cell_ends >> (size - 1) & 1;
    if (dialect_.quotes == Quotes::none) return block;

    std::uint64_t quotes = find('"');
    std::uint64_t backslashes = dialect_.quotes == Quotes::backslash ? find('\\') : 0;
    std::uint64_t inside = 0;
    std::uint64_t after_closes = 0;
    for (std::uint64_t plain = was_escape_;;) {
      quotes &= ~plain;
      backslashes &= ~plain;
      inside = running_parity(quotes) ^ -is_inside_;
      after_closes = (quotes & ~inside) << 1 | was_close_;
      const std::uint64_t unusual =
          ((quotes & ~cell_starts & ~after_closes) | backslashes) & inside;
      if (unusual == 0) [[likely]]
        break;
      const std::uint64_t first = unusual & -unusual;
      block.escapes |= first & backslashes;
      plain = first | (first & backslashes) << 1;
    }
    is_inside_ = inside >> (size - 1) & 1;
    was_escape_ = block.escapes >> (size - 1) & 1;
    was_close_ = (quotes & ~inside) >> (size - 1) & 1;
    return {block.separators & ~inside, block.crs & ~inside, block.lfs & ~inside, block.escapes,
            after_closes & ~cell_ends & ~quotes & valid};
  }

  Quoting state() const {
    if (is_inside_ != 0) return was_escape_ != 0 ? Quoting::after_backslash : Quoting::quoted;
    if (was_close_ != 0) return Quoting::just_closed;
    return was_cell_end_ != 0 ? Quoting::cell_start : Quoting::in_cell;
  }

 private:
  // Each bit becomes the parity of the bits up to it: 1 from an opening quote until the closing.
  static std::uint64_t running_parity(std::uint64_t mask) {
#pragma GCC unroll 6
    for (int shift = 1; shift < 64; shift *= 2) mask ^= mask << shift;
    return mask;
  }

  Dialect dialect_;
  // Each is 0 or 1, and describes the last byte of the block before.
  std::uint64_t is_inside_, was_escape_, was_close_, was_cell_end_;
};

}  // namespace splitmr
