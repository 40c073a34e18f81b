// Helpers for parsing keys and numbers, and for encoding keys as bytes.
#pragma once

#include <splitmr/detail/sort_bytes.h>

#include <string>
#include <string_view>

namespace splitmr {

// take() and take_digits() remove what they find from the start of `rest`.

inline bool take(std::string_view& rest, char c) {
  const bool is_there = rest.starts_with(c);
  rest.remove_prefix(is_there ? 1 : 0);
  return is_there;
}

inline std::string_view take_digits(std::string_view& rest) {
  std::size_t count = 0;
  while (count < rest.size() && rest[count] >= '0' && rest[count] <= '9') ++count;
  rest.remove_prefix(count);
  return {rest.data() - count, count};
}

// Inverts the bytes from `start` on, which reverses the order in which they sort.
inline void flip_from(std::string& bytes, std::size_t start) {
  detail::flipped(&bytes[start], bytes.data() + bytes.size());
}

// Appends bytes that sort as `text` does under `sort -V`. They are never the start of another
// key's.
void append_version(std::string& bytes, std::string_view text);

}  // namespace splitmr
