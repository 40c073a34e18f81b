#include <splitmr/detail/short_rows.h>

#include <algorithm>
#include <bit>

#include "text/vectors.h"

namespace splitmr::detail {
namespace {

// Each bit becomes the parity of those up to it: 1 from an opening quote to just before the
// closing.
std::uint64_t running_parity(std::uint64_t mask) {
#pragma GCC unroll 6
  for (int shift = 1; shift < 64; shift *= 2) mask ^= mask << shift;
  return mask;
}

// Lists the separators and line ends that are outside quotes. Parity tells what is inside only
// while every quote opens or closes a cell, or is doubled, so the list ends before any other
// quote, and before a backslash that escapes.
template <class Set>
std::uint16_t* list_ends(std::string_view text, Dialect dialect, std::uint16_t* out) {
  // The masks of the 64 bytes before.
  std::uint64_t last_crs = 0;
  std::uint64_t last_marks = ~std::uint64_t{0};
  std::uint64_t last_closes = 0;
  std::uint64_t last_inside = 0;
  const auto following = [](std::uint64_t mask, std::uint64_t last) {
    return mask << 1 | last >> 63;
  };

  for (std::size_t base = 0; base + 64 < text.size(); base += 64) {
    const char* const bytes = &text[base];
    const std::uint64_t crs = Set::find(bytes, '\r');
    const std::uint64_t lfs = Set::find(bytes, '\n');
    std::uint64_t ends =
        Set::find(bytes, dialect.separator) | crs | (lfs & ~following(crs, last_crs));
    last_crs = crs;
    if (dialect.is_whitespace) {
      // Most logs have one space between fields. The list ends before anything else.
      const std::uint64_t marks = ends | lfs;
      const std::uint64_t odd =
          (Set::whitespace(bytes) & ~marks) | (ends & following(marks, last_marks));
      if (odd != 0) return Set::list_bits(ends & (odd - 1) & ~odd, base, out);
      last_marks = marks;
    } else if (dialect.quotes != Quotes::none) {
      const std::uint64_t quotes = Set::find(bytes, '"');
      const std::uint64_t marks = ends | lfs | quotes;
      const std::uint64_t inside = running_parity(quotes) ^ -(last_inside >> 63);
      const std::uint64_t closes = quotes & ~inside;
      std::uint64_t odd = (quotes & inside & ~following(marks, last_marks)) |
                          (following(closes, last_closes) & ~marks);
      if (dialect.quotes == Quotes::backslash) odd |= Set::find(bytes, '\\') & inside;
      ends &= ~inside;
      if (odd != 0) return Set::list_bits(ends & (odd - 1) & ~odd, base, out);
      last_marks = marks;
      last_closes = closes;
      last_inside = inside;
    }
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
