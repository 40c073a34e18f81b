// Skips the lines that cannot match a pattern. Every match of `[a-z]+_(lock|mutex)` holds "_lock"
// or "_mutex", and looking for these clues is many times as fast as running the pattern.
#pragma once

#include <re2/re2.h>

#include <string>
#include <string_view>
#include <vector>

namespace splitmr {

// ASCII strings in lower case, one of which is in every match, in some case. Empty if the pattern
// has no such strings, or too many.
std::vector<std::string> clues_of(const RE2& regex);

// Finds the clues in one text, from left to right.
class ClueFinder {
 public:
  ClueFinder(const std::vector<std::string>& clues, std::string_view text);

  // False if a match may lack the clues, so that next() must not be trusted.
  bool is_reliable() const;

  // The offset of the first clue from `from` on, or npos. `from` never goes back.
  size_t next(size_t from);

 private:
  const std::vector<std::string>& clues_;
  std::string_view text_;
  std::vector<size_t> offsets_;  // Where each clue was last found.
};

}  // namespace splitmr
