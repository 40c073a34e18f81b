// The matches of a pattern such as [A-Za-z]+ or \w+ are simply the longest runs of some characters.
// They are many and short, and starting a search for each takes several times as long as finding
// them all 64 bytes at a time (word-pattern in bench/).
#pragma once

#include <splitmr/pattern.h>

#include <cstdint>
#include <vector>

#include "text/pattern_syntax.h"

namespace splitmr {

bool matches_runs(const PatternSource& source);

// It serves one thread.
class RunFinder {
 public:
  static constexpr std::size_t remembered = 1 << 15;  // characters outside ASCII
  static constexpr std::size_t memory = remembered * sizeof(std::uint32_t);

  // `is_member` is given the bytes of one character, or one stray byte.
  using Test = std::function<bool(std::string_view)>;
  explicit RunFinder(Test is_member);

  void find(std::string_view text, bool stops_at_line_ends, const Pattern::Found& found);

 private:
  std::uint64_t ascii_members(const char* bytes) const;
  // Whether the character at `at` is a member. Moves `at` past it.
  bool take_other(std::string_view text, std::size_t& at);

  Test is_member_;
  std::vector<std::pair<signed char, signed char>> ascii_ranges_;  // the first and the last
  std::vector<std::uint32_t> others_;  // by a character's low bits: twice it, plus 1 for a member
};

}  // namespace splitmr
