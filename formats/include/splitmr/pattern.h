// A regular expression that finds its matches in records. docs/reference/built-in.md describes
// the dialect.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace splitmr {

struct PatternOptions {
  bool ignore_case = false;
  bool is_literal = false;  // The pattern is plain text, with no special characters.
  int group = 0;            // The group whose text is given; 0 is the whole match.
  bool is_ascii = false;    // \w, \d, \s and \b know only ASCII.
};

// Copies are cheap, and any number of threads may search with one Pattern at once.
class Pattern {
 public:
  // Receives the text of a match, which is valid only during the call.
  using Found = std::function<void(std::string_view)>;

  // Throws UsageError if the pattern is bad or has no such group.
  explicit Pattern(std::string_view regex, PatternOptions options = {});

  // Gives the chosen group of every match, left to right and without overlap, unless it is empty.
  // The record may hold any bytes; one that is not UTF-8 counts as one character.
  // Throws Error, rather than run for hours, if each match rereads the rest of a huge record.
  void find(std::string_view record, const Found& found) const;

  // The same as find() on each line without its LF, CR or CRLF, but much faster.
  void find_in_lines(std::string_view lines, const Found& found) const;

  // Whether there is a match, even an empty one. Sets `groups` to the first match's, from group 1.
  // They last while `record` and `scratch` do.
  bool first_match(std::string_view record, std::span<std::string_view> groups,
                   std::string& scratch) const;

  // One for each group, empty if it has no name.
  std::vector<std::string> group_names() const;

  // The most that one thread's searching takes.
  std::size_t memory() const;

 private:
  class Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace splitmr
