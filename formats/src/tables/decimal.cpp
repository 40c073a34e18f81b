#include <fmt/format.h>
#include <splitmr/decimal.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>

#include "tables/field_names.h"

namespace splitmr {

namespace {

// Of any script.
bool has_digit(std::string_view cell) {
  const icu::UnicodeString text = icu::UnicodeString::fromUTF8(cell);
  for (int i = 0; i < text.length(); ++i) {
    if (u_isdigit(text.char32At(i)) != 0) return true;
  }
  return false;
}

}  // namespace

bool NumberStyle::is_missing(std::string_view cell) const {
  cell.remove_prefix(std::min(cell.find_first_not_of(" \t"), cell.size()));
  cell = cell.substr(0, cell.find_last_not_of(" \t") + 1);
  const auto is_same_letter = [](char a, char b) {
    return std::tolower(a & 0xFF) == std::tolower(b & 0xFF);
  };
  return std::ranges::any_of(missing, [&](const std::string& text) {
    return std::ranges::equal(text, cell, is_same_letter);
  });
}

std::optional<Decimal> NumberStyle::read_word(std::string_view cell, std::string_view field) const {
  const std::string word = folded_name(cell);
  if (word.empty() || word == "nan") return std::nullopt;
  for (const std::string_view sign : {"", "+", "-"}) {
    if (word == fmt::format("{}inf", sign) || word == fmt::format("{}infinity", sign))
      return Decimal{"1", "", Decimal::infinite, sign == "-", sign == "-" ? -1 : 1};
  }
  const std::string shown(cell.substr(0, 100));
  const std::string advice =
      !has_digit(cell) ? fmt::format("If it stands for none, add --missing {}.", shell_word(shown))
      : point == '.' && parse_decimal(cell, ',')
          ? "If the comma is the decimal point, add --decimal-comma. If it separates thousands, "
            "remove it."
          : fmt::format(
                "It must be like -1200{}50. Remove any separator of thousands, unit or currency "
                "sign.",
                point);
  throw BadRecord(fmt::format("the field {} is {}, which is not a number. {}", printable(field),
                              in_quotes(shown), advice));
}

}  // namespace splitmr
