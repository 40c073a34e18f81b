// Carries stray bytes, those that are not part of a UTF-8 character, through libraries that work
// on characters. Byte B stands as the lone surrogate U+DC00 + B, which no valid text holds, so the
// way back is exact.
#pragma once

#include <unicode/utf8.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "text/byte_masks.h"

namespace splitmr {

inline constexpr UChar32 stray_byte_base = 0xDC00;

inline bool is_stray_byte(UChar32 character) { return (character & ~0xFF) == stray_byte_base; }

// Reads the character or stray byte at `at`, and moves `at` past it.
inline UChar32 read_character(std::string_view text, size_t& at) {
  const size_t start = at;
  UChar32 character = 0;
  U8_NEXT(text, at, text.size(), character);
  if (character >= 0) return character;
  at = start + 1;
  return stray_byte_base + static_cast<uint8_t>(text[start]);
}

// Appends the UTF-8 form of any code point, a surrogate too.
inline void append_utf8(std::string& text, UChar32 character) {
  char bytes[U8_MAX_LENGTH];
  size_t length = 0;
  U8_APPEND_UNSAFE(bytes, length, character);
  text.append(bytes, length);
}

// Appends the bytes from which read_character() made `character`.
inline void append_original(std::string& text, UChar32 character) {
  if (is_stray_byte(character)) {
    text += static_cast<char>(character - stray_byte_base);
  } else {
    append_utf8(text, character);
  }
}

// The offset of the first byte from `at` on that is not ASCII, or the size of the text.
inline size_t skip_ascii(std::string_view text, size_t at) {
  for (std::array<uint64_t, 4> many{}; at + sizeof many <= text.size(); at += sizeof many) {
    std::memcpy(many.data(), &text[at], sizeof many);
    if (((many[0] | many[1] | many[2] | many[3]) & 0x8080808080808080) != 0) break;
  }
  return at + find_byte(text.substr(at), [](Bytes16 b) { return b < 0; });
}

// For a short text this is faster than skip_ascii(), since it has one loop and no early exit.
inline bool all_ascii(std::string_view text) {
  if (text.size() < 16) return skip_ascii(text, 0) == text.size();
  Bytes16 any = load16(&text[text.size() - 16]);
  for (size_t at = 0; at + 16 < text.size(); at += 16) any |= load16(&text[at]);
  return bits(any < 0) == 0;
}

// The text with surrogates for its stray bytes, or nothing if it has none.
inline std::optional<std::string> escape_stray_bytes(std::string_view text) {
  std::string escaped;
  size_t copied = 0;
  for (size_t at = 0; (at = skip_ascii(text, at)) < text.size();) {
    const UChar32 character = read_character(text, at);
    if (!is_stray_byte(character)) continue;
    escaped += text.substr(copied, at - 1 - copied);
    append_utf8(escaped, character);
    copied = at;
  }
  if (copied == 0) return std::nullopt;
  escaped += text.substr(copied);
  return escaped;
}

inline std::string unescape_stray_bytes(std::string_view escaped) {
  std::string text;
  for (size_t at = 0; at < escaped.size();) {
    UChar32 character = 0;
    U8_NEXT_UNSAFE(escaped, at, character);
    append_original(text, character);
  }
  return text;
}

}  // namespace splitmr
