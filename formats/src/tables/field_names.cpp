#include "tables/field_names.h"

#include <fmt/format.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>
#include <splitmr/words.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <vector>

namespace splitmr {

std::string folded_name(std::string_view name) {
  std::string folded;
  if (std::ranges::all_of(name, [](char c) { return c > ' ' && c < 127; })) {
    folded = name;
    for (char& c : folded) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c;
    return folded;
  }
  return icu::UnicodeString::fromUTF8(name)
      .findAndReplace(u"\u00A0", u" ")
      .trim()
      .foldCase()
      .toUTF8String(folded);
}

std::vector<std::string> folded_names(std::span<const std::string> names) {
  std::vector<std::string> folded(names.size());
  std::ranges::transform(names, folded.begin(), folded_name);
  return folded;
}

FieldName::FieldName(std::string_view field) : name(field.substr(field.starts_with('=') ? 1 : 0)) {
  constexpr std::size_t most_fields = 100'000;
  const std::optional<std::size_t> number = to_number<std::size_t>(folded_name(field));
  if (field.empty() || number == 0 || number > most_fields) {
    throw UsageError(fmt::format("{} is not a field. Give a name, or a number from 1 to 100,000.",
                                 in_quotes(field)));
  }
  if (number) index = *number - 1;
}

std::optional<std::size_t> FieldName::find_in(std::span<const std::string> names,
                                              std::span<const std::string> folded) const {
  const std::string wanted = folded_name(name);
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (folded[i] == wanted) found.push_back(i);
  }
  if (index && !found.empty()) {
    throw UsageError(
        fmt::format("{0} is both a field's number and a column's name. Write ={0} for the name; "
                    "for the number, write that column's name.",
                    printable(name)));
  }
  if (index) return *index < names.size() ? index : std::nullopt;
  const auto is_exact = [&](std::size_t i) { return names[i] == name; };
  if (std::ranges::count_if(found, is_exact) == 1) return *std::ranges::find_if(found, is_exact);
  if (found.size() > 1) {
    throw UsageError(fmt::format("columns {} and {} are both named {}. Give one's number.",
                                 found[0] + 1, found[1] + 1, printable(name)));
  }
  return found.empty() ? std::nullopt : std::optional(found.front());
}

std::string FieldName::spelling_in(std::span<const std::string> paths,
                                   std::span<const std::string> folded) const {
  const std::string wanted = folded_name(name);
  if (std::ranges::count(folded, wanted) != 1) return name;
  return paths[std::ranges::find(folded, wanted) - folded.begin()];
}

std::optional<std::string> folder_field(const InputFile& file, const FieldName& field) {
  // Hive and Spark write %2F for a slash, and so on.
  const auto decoded = [](std::string_view text) {
    std::string plain;
    for (std::size_t i = 0; i < text.size(); ++i) {
      const std::string_view digits = text.substr(i + 1, text[i] == '%' ? 2 : 0);
      unsigned char byte = 0;
      const bool is_escape =
          digits.size() == 2 &&
          std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end();
      plain += is_escape ? static_cast<char>(byte) : text[i];
      i += is_escape ? 2 : 0;
    }
    return plain;
  };
  std::optional<std::string> value;
  std::string_view rest = std::string_view(file.path).substr(file.input_name_start);
  for (std::size_t slash; !field.index && (slash = rest.find('/')) != rest.npos;
       rest.remove_prefix(slash + 1)) {
    const std::size_t equals = rest.find('=');
    if (equals < slash && folded_name(decoded(rest.substr(0, equals))) == folded_name(field.name))
      value = decoded(rest.substr(equals + 1, slash - equals - 1));
  }
  return value == "__HIVE_DEFAULT_PARTITION__" ? "" : value;  // Hive's name for null
}

void refuse_name_in_text(std::string_view name) {
  throw UsageError(fmt::format(
      "{} is a name, and the fields of plain text have only numbers. For a table that is not named "
      ".csv, .tsv or .jsonl, add --input-format csv or jsonl.",
      printable(name)));
}

std::string list_of(std::span<const std::string> names) {
  constexpr std::size_t most = 100;
  std::string list;
  for (const std::string& name : names.first(std::min(names.size(), most)))
    list += (list.empty() ? "" : ", ") + printable(name.substr(0, most));
  return names.size() > most ? list + ", ..." : list;
}

}  // namespace splitmr
