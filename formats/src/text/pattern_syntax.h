// The text of a pattern: what is refused and why, and the tokens from which it is rewritten.
#pragma once

#include <re2/re2.h>
#include <splitmr/pattern.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace splitmr {

// A valid pattern, in the forms from which the two libraries compile it.
struct PatternSource {
  // Throws UsageError if the pattern is bad or lacks the chosen group.
  PatternSource(std::string_view pattern, PatternOptions its_options);

  [[noreturn]] void refuse(std::string_view fault) const;

  std::string quoted;  // As the user wrote it, for messages.
  PatternOptions options;
  std::string text;                 // In RE2's syntax, as far as RE2 has each construct.
  bool needs_backtracking = false;  // RE2 lacks one of them.
  // If the pattern needs backtracking, this matches more than it does, and only gives a prefilter.
  std::string re2_text;
  std::vector<std::string> group_names;
};

RE2::Options re2_options(PatternOptions options);

struct Token {
  // A `character` matches exactly one: `a`, `.`, `\w`, `[^a-z]`. An `other` is an assertion, a
  // back-reference, a change of flags or the like. A `repeat` includes its lazy or possessive mark.
  enum Kind { character, repeat, open, bar, close, other };

  std::string text;
  Kind kind = other;
};

std::vector<Token> tokens_of(std::string_view source);

// Joins what `change` makes of each token.
std::string rewrite(std::string_view source,
                    const std::function<std::string(const Token&)>& change);

// A character token, taken apart: `[^\w\s-]` is negated, names "ws", and has three members.
// A token without brackets is its own only member.
struct CharacterClass {
  explicit CharacterClass(std::string_view token);

  // The token again, with what `change` makes of each member.
  std::string rewrite(const std::function<std::string(const std::string&)>& change) const;

  bool has_brackets = false;
  bool is_negated = false;
  std::string names;  // Those of \w, \W, \d, \D, \s and \S that it holds.
  std::vector<std::string> members;
};

// Whether a member is \w, \d, \s or their capitals.
bool is_class_name(std::string_view member);

}  // namespace splitmr
