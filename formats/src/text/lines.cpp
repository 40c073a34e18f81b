#include <splitmr/lines.h>

#include <algorithm>
#include <array>
#include <bit>

#include "text/vectors.h"

namespace splitmr {
namespace {

constexpr auto is_ending = [](Bytes16 b) { return (b == '\n') | (b == '\r'); };

}  // namespace

std::size_t find_line_end(std::string_view text, std::size_t from) {
  from = with_vectors([text, from]<class Set>(Set /*set*/) {
    std::size_t at = from;
    for (; at + 64 <= text.size(); at += 64) {
      if (const std::uint64_t mask = Set::find(&text[at], '\n') | Set::find(&text[at], '\r'))
        return at + std::countr_zero(mask);
    }
    return at;
  });
  for (; from < text.size(); ++from) {
    if (text[from] == '\n' || text[from] == '\r') return from;
  }
  return std::string_view::npos;
}

std::uint64_t line_end_mask(std::string_view bytes) {
  if (bytes.size() == 64) return mask64(bytes.data(), is_ending);
  std::array<char, 64> padded{};
  bytes.copy(padded.data(), padded.size());
  return mask64(padded.data(), is_ending);
}

std::uint64_t count_lines(std::string_view text) {
  if (text.empty()) return 0;
  // The last byte ends a line whatever it is. Any other does if it is LF, or CR before no LF.
  const std::size_t last = text.size() - 1;
  std::uint64_t count = 1;
  std::size_t i = last / 64 * 64;
  count += with_vectors([text, i]<class Set>(Set /*set*/) {
    std::uint64_t endings = 0;
    for (std::size_t at = 0; at < i; at += 64) {
      const std::uint64_t crs = Set::find(&text[at], '\r');
      const std::uint64_t lone_crs = crs != 0 ? crs & ~Set::find(&text[at + 1], '\n') : 0;
      endings += std::popcount(Set::find(&text[at], '\n') | lone_crs);
    }
    return endings;
  });
  for (; i < last; ++i) count += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
  return count;
}

}  // namespace splitmr
