// RE2, made to take any bytes, to find every match, and to explain a bad pattern.
#pragma once

#include <re2/re2.h>

#include <string>
#include <string_view>

#include "splitmr/pattern.h"

namespace splitmr {

// RE2 locks its cache of states in every search, so each thread should have a Regex of its own.
class Regex {
 public:
  enum class Scope {
    record,  // The text is one record.
    lines,   // The text is lines that end in LF: ^ and $ match at each, and nothing matches an LF.
  };

  // Throws UsageError if the pattern is bad or has no such group.
  Regex(std::string_view pattern, PatternOptions options, Scope scope);

  void find(std::string_view text, const Pattern::Found& found) const;

  const RE2& re2() const { return re2_; }

 private:
  void find_in_utf8(std::string_view text, const Pattern::Found& found) const;

  RE2 re2_;
  int group_;
};

}  // namespace splitmr
