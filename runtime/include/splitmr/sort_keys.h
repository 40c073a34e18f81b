// Sort keys as GNU sort has them under LC_ALL=C, made into bytes whose own order is theirs.
#pragma once

#include <splitmr/decimal.h>

#include <optional>
#include <string>
#include <string_view>

namespace splitmr {

// The letters of -k.
struct Ordering {
  char number = 0;                 // 'n' or 'g'
  bool is_size = false;            // h
  bool is_version = false;         // V
  bool folds_case = false;         // f
  bool is_reversed = false;        // r
  bool skips_blanks = false;       // b, at a key's start
  bool skips_last_blanks = false;  // and before its last character is counted
  // Hadoop's KeyFieldBased classes take only g, n and r, and read numbers a little differently.
  bool is_hadoop = false;

  static constexpr std::string_view letters = "bfghnrV";

  bool operator==(const Ordering&) const = default;

  // Returns false if it is not among `letters`. Throws a UsageError for two of g, h, n and V.
  bool add(char letter);

  // Appends a field that knows where it ends.
  void append(std::string& bytes, std::string_view text) const;
  // The same for a cell's number. None at all is least.
  void append(std::string& bytes, const std::optional<Decimal>& value) const;
};

// What -k takes: FIELD[.CHAR][LETTERS][,FIELD[.CHAR][LETTERS]]
struct SortKey {
  SortKey() = default;  // the whole line
  // Throws a UsageError.
  explicit SortKey(std::string_view text);
  // Sets the members from `text`, by Hadoop's rules if ordering.is_hadoop. Returns whether it is
  // valid.
  bool parse(std::string_view text);

  std::size_t first_field = 1;
  std::size_t first_character = 1;
  std::size_t last_field = 0;      // 0: the end of the line
  std::size_t last_character = 0;  // 0: the end of the field
  Ordering ordering;

  // With no separator, a field is any whitespace and the word that follows it.
  std::string_view text_in(std::string_view line, std::optional<char> separator) const;
};

}  // namespace splitmr
