// Keys and values as text: trimming whitespace, and letter case.
#pragma once

#include <string>
#include <string_view>

namespace splitmr {

// Without the spaces and control characters at both ends, as Java's trim().
inline std::string_view trimmed(std::string_view text) {
  const auto is_space = [](unsigned char c) { return c <= ' '; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

}  // namespace splitmr
