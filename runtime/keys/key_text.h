// What GNU sort's keys and Hadoop's key fields both need.
#pragma once

#include <splitmr/detail/sort_bytes.h>

#include <string>
#include <string_view>

namespace splitmr {

// These two take what they find off the start of `rest`.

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

// Reverses the order in which those bytes sort.
inline void flip_from(std::string& bytes, std::size_t start) {
  detail::flipped(&bytes[start], bytes.data() + bytes.size());
}

}  // namespace splitmr
