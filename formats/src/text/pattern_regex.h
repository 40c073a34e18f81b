// RE2, made to find every match. Its texts are UTF-8, with stray bytes escaped.
#pragma once

#include <re2/re2.h>
#include <splitmr/pattern.h>

#include <span>
#include <string_view>

#include "text/pattern_syntax.h"

namespace splitmr {

// RE2 locks its cache of states in every search, so each thread should have a Regex of its own.
class Regex {
 public:
  enum class Scope {
    record,          // One record.
    lines,           // Lines that end in LF: ^ and $ match at each, and nothing matches an LF.
    unicode_record,  // One record, in which \w, \d, \s and \b know Unicode. It is the slowest.
    unicode_groups,  // The same, for first_match().
  };

  Regex(const PatternSource& source, Scope scope);

  void find(std::string_view text, size_t from, const Pattern::Found& found) const;
  bool first_match(std::string_view text, std::span<std::string_view> groups) const;

  std::size_t memory() const;

 private:
  void find_all(std::string_view text, size_t from, const Pattern::Found& found) const;

  RE2 re2_;
  int group_;
  Scope scope_;
};

}  // namespace splitmr
