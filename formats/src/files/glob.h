// Hadoop's globs: * ? [ab] [a-c] [^a] [!a] {a,b} and \ before a special character.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace splitmr {

inline constexpr std::size_t max_glob_alternatives = 100'000;

// Cuts at the commas that are outside braces.
std::vector<std::string> split_at_commas(std::string_view list);

// The brace-free globs that `glob` stands for. Throws a UsageError if it is malformed, or stands
// for more than max_glob_alternatives.
std::vector<std::string> expand_braces(std::string_view glob);

// The glob that matches `name` alone.
std::string glob_for(std::string_view name);

// A glob for one file name.
class Glob {
 public:
  // Throws a UsageError if `glob` is malformed.
  explicit Glob(std::string_view glob);

  // `?` and a set match one UTF-8 character, or one byte that is not part of any.
  bool matches(std::string_view name) const;

  // The only name that matches, if there are no wildcards.
  const std::string* literal() const { return is_literal_ ? &literal_ : nullptr; }

 private:
  struct Range {
    int first;
    int last;
  };
  // A star, or one character that is in (or, if negated, outside) the ranges.
  struct Step {
    bool is_star = false;
    bool is_negated = false;
    std::vector<Range> ranges;

    bool accepts(int character) const;
  };
  using Steps = std::vector<Step>;

  Steps parse(std::string_view alternative);
  static Step parse_set(std::string_view& rest, std::string_view alternative);
  static bool matches(const Steps& steps, std::string_view name);

  std::vector<Steps> alternatives_;
  bool is_literal_ = true;
  std::string literal_;
};

}  // namespace splitmr
