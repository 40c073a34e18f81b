#include <splitmr/detail/short_rows.h>

#include <algorithm>
#include <bit>

#include "tables/csv_blocks.h"

namespace splitmr::detail {
namespace {

// Lists the separators and line ends that are outside quotes. The list ends before anything that
// Fields cannot take straight from the text: a fault, an escape, or uneven whitespace.
template <class Set>
std::uint16_t* list_ends(std::string_view text, Dialect dialect, std::uint16_t* out) {
  CsvBlocks<Set> blocks(dialect, Quoting::cell_start);
  std::uint64_t was_cr = 0;
  std::uint64_t was_end = 1;
  for (std::size_t base = 0; base + 64 < text.size(); base += 64) {
    const CsvBlock block = blocks.next(&text[base]);
    const std::uint64_t ends =
        block.separators | block.crs | (block.lfs & ~(block.crs << 1 | was_cr));
    was_cr = block.crs >> 63;
    std::uint64_t stops = block.faults | block.escapes;
    if (dialect.is_whitespace) {  // Most logs have exactly one space between fields.
      const std::uint64_t marks = ends | block.lfs;
      stops = (Set::whitespace(&text[base]) & ~marks) | (ends & (marks << 1 | was_end));
      was_end = marks >> 63;
    }
    if (stops != 0) return Set::list_bits(ends & (stops - 1) & ~stops, base, out);
    out = Set::list_bits(ends, base, out);
  }
  return out;
}

}  // namespace

bool ShortRows::scan(std::string_view text) {
  if (dialect_.separator == '\n' || dialect_.separator == '\r') return false;
  base_ = text.data();
  next_ = 0;
  count_ = with_vectors([&]<class Set>(Set /*set*/) {
    return list_ends<Set>(text.substr(0, window + 1), dialect_, ends_.data()) - ends_.data();
  });
  while (count_ > 0 && base_[ends_[count_ - 1]] == dialect_.separator) --count_;
  return count_ > 0;
}

}  // namespace splitmr::detail
