#include <splitmr/detail/short_rows.h>

#include <algorithm>
#include <bit>

#include "text/byte_masks.h"

namespace splitmr::detail {
namespace {

// A bit for each of 64 bytes that is `c`.
std::uint64_t places_of(const char* bytes, char c) {
  const Bytes16 wanted = repeated(c);
  return mask64(bytes, [&](Bytes16 b) { return b == wanted; });
}

// Each bit becomes the parity of those up to it: 1 from an opening quote to just before the
// closing.
std::uint64_t running_parity(std::uint64_t mask) {
#pragma GCC unroll 6
  for (int shift = 1; shift < 64; shift *= 2) mask ^= mask << shift;
  return mask;
}

// A few at a time, past the last if need be, since how many there are cannot be predicted.
std::uint16_t* list_bits(std::uint64_t mask, std::size_t base, std::uint16_t* out) {
  std::uint16_t* const end = out + std::popcount(mask);
  do {
#pragma GCC unroll 6
    for (int i = 0; i < 6; ++i, mask &= mask - 1)
      *out++ = base + std::countr_zero(mask | std::uint64_t{1} << 63);
  } while (mask != 0);
  return end;
}

// Lists the separators and line ends that are outside quotes. Parity tells what is inside only
// while every quote opens or closes a cell, or is doubled, so the list ends before any other
// quote, and before a backslash that escapes.
template <auto find>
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
    const std::uint64_t crs = find(bytes, '\r');
    const std::uint64_t lfs = find(bytes, '\n');
    std::uint64_t ends = find(bytes, dialect.separator) | crs | (lfs & ~following(crs, last_crs));
    last_crs = crs;
    if (dialect.quotes != Quotes::none) {
      const std::uint64_t quotes = find(bytes, '"');
      const std::uint64_t marks = ends | lfs | quotes;
      const std::uint64_t inside = running_parity(quotes) ^ -(last_inside >> 63);
      const std::uint64_t closes = quotes & ~inside;
      std::uint64_t odd = (quotes & inside & ~following(marks, last_marks)) |
                          (following(closes, last_closes) & ~marks);
      if (dialect.quotes == Quotes::backslash) odd |= find(bytes, '\\') & inside;
      ends &= ~inside;
      if (odd != 0) return list_bits(ends & (odd - 1) & ~odd, base, out);
      last_marks = marks;
      last_closes = closes;
      last_inside = inside;
    }
    out = list_bits(ends, base, out);
  }
  return out;
}

#if defined(__x86_64__)
[[gnu::target("avx2")]] std::uint64_t places_of_avx2(const char* bytes, char c) {
  const auto wanted = static_cast<signed char>(c);
  return bits(load32(bytes) == wanted) | bits(load32(bytes + 32) == wanted) << 32;
}

[[gnu::target("avx2,bmi,popcnt"), gnu::flatten]] std::uint16_t* list_ends_avx2(
    std::string_view text, Dialect dialect, std::uint16_t* out) {
  return list_ends<places_of_avx2>(text, dialect, out);
}
#endif

}  // namespace

bool ShortRows::scan(std::string_view text) {
  if (dialect_.separator == '\n' || dialect_.separator == '\r') return false;
  auto* list = list_ends<places_of>;
#if defined(__x86_64__)
  if (has_avx2()) list = list_ends_avx2;
#endif
  base_ = text.data();
  next_ = 0;
  count_ = list(text.substr(0, window + 1), dialect_, ends_.data()) - ends_.data();
  while (count_ > 0 && base_[ends_[count_ - 1]] == dialect_.separator) --count_;
  return count_ > 0;
}

}  // namespace splitmr::detail
