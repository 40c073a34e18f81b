// FIELD as users write it: a name, a number from 1, or =NAME for a name that is all digits.
#pragma once

#include <splitmr/listing.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace splitmr {

// Removes the spaces and tabs at both ends.
inline std::string_view trim_spaces(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

// Without the whitespace around it, and case-folded.
std::string folded_name(std::string_view name);
std::vector<std::string> folded_names(std::span<const std::string> names);

struct FieldName {
  // Throws a UsageError for 0, or for nothing at all.
  explicit FieldName(std::string_view field);

  std::string name;
  std::optional<std::size_t> index;  // from 0, if it is a number

  // Which of `names` it is, if any. `folded` has the folded_name() of each. Throws a UsageError if
  // it could be two.
  std::optional<std::size_t> find_in(std::span<const std::string> names,
                                     std::span<const std::string> folded) const;
  // How a file of JSON that has these paths spells it: as typed, unless the file has it only in one
  // other letter case.
  std::string spelling_in(std::span<const std::string> paths,
                          std::span<const std::string> folded) const;
};

// The value that a folder such as year=2024 gives the files below it. The innermost counts.
std::optional<std::string> folder_field(const InputFile& file, const FieldName& field);

[[noreturn]] void refuse_name_in_text(std::string_view name);

// "id, city, ..." for a message.
std::string list_of(std::span<const std::string> names);

}  // namespace splitmr
