// Knowing UTF-16 and UTF-32 that have no byte order mark.
#include <unicode/uchar.h>
#include <unicode/utf16.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <string>

#include "codecs/signatures.h"

namespace splitmr {
namespace {

// `head` may end in the middle of a character.
bool is_utf8(std::string_view head) {
  for (std::size_t at = 0; at < head.size();) {
    UChar32 character = 0;
    U8_NEXT(head, at, head.size(), character);
    if (character < 0 && at < head.size()) return false;
  }
  return true;
}

struct WideEncoding {
  std::string_view name;
  std::size_t width;
  bool is_big_endian;
};

// The units of `head`, or none if it cannot be text in this encoding.
std::u32string units_of(std::string_view head, const WideEncoding& encoding) {
  if (head.size() % encoding.width != 0) return {};
  std::u32string units;
  for (char32_t previous = 0; !head.empty(); head.remove_prefix(encoding.width)) {
    char32_t unit = 0;
    for (std::size_t i = 0; i < encoding.width; ++i) {
      const std::size_t byte = encoding.is_big_endian ? i : encoding.width - 1 - i;
      unit = unit << 8 | static_cast<unsigned char>(head[byte]);
    }
    if (unit == 0 || unit > 0x10FFFF || is_foreign_to_text(unit)) return {};
    if (U16_IS_LEAD(previous) != U16_IS_TRAIL(unit)) return {};
    units += previous = unit;
  }
  return units;
}

bool is_whitespace(char32_t c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

bool is_character(char32_t c) {
  constexpr auto control_unassigned_or_private = U_GC_CC_MASK | U_GC_CN_MASK | U_GC_CO_MASK;
  return is_whitespace(c) ||
         (U_GET_GC_MASK(static_cast<UChar32>(c)) & control_unassigned_or_private) == 0;
}

// Any two letters of ASCII also spell a Chinese character.
bool is_two_plain_bytes(char32_t unit) {
  const auto is_plain = [](char32_t c) {
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || is_whitespace(c);
  };
  return is_plain(unit >> 8) && is_plain(unit & 0xFF);
}

// Wide text has no signature, and NULs prove nothing: `find -print0` writes them. So the head must
// make sense as characters of this width, and none as bytes.
bool is_written_in(const WideEncoding& encoding, std::string_view head) {
  const std::u32string units = units_of(head, encoding);
  const auto size = std::ssize(units);
  if (size < 3) return false;
  if (encoding.width == 4) return true;
  const auto latin = std::ranges::count_if(units, [](char32_t c) { return c < 0x100; });
  const auto spaces = std::ranges::count_if(units, is_whitespace);
  if (spaces == 0) return latin == size && size >= 8;
  if (latin >= size - size / 4) return true;
  // Other scripts have few NULs to go by, and one among a few bytes is no evidence.
  return (spaces > 1 || size >= 16) && std::ranges::all_of(units, is_character) &&
         std::ranges::count_if(units, is_two_plain_bytes) < size / 2 &&
         (std::ranges::any_of(head, is_foreign_to_text) || !is_utf8(head));
}

}  // namespace

std::string_view unmarked_encoding_of(std::string_view head) {
  if (head.find('\0') == std::string_view::npos) return {};
  for (const WideEncoding& encoding : {WideEncoding{"UTF-32LE", 4, false},
                                       {"UTF-32BE", 4, true},
                                       {"UTF-16LE", 2, false},
                                       {"UTF-16BE", 2, true}}) {
    if (is_written_in(encoding, head)) return encoding.name;
  }
  return {};
}

}  // namespace splitmr
