// Stepping through text that may not be valid UTF-8.
#pragma once

#include <unicode/utf8.h>

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace splitmr {

// Removes the first character of `text`, which is not empty. A byte that is not part of any
// character gives a negative number of its own.
inline int take_character(std::string_view& text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  const auto available = static_cast<int>(std::min<std::size_t>(text.size(), 4));
  int length = 0;
  UChar32 character = 0;
  U8_NEXT(bytes, length, available, character);  // NOLINT(bugprone-assignment-in-if-condition)
  text.remove_prefix(character < 0 ? 1 : length);
  return character < 0 ? -bytes[0] : character;
}

}  // namespace splitmr
