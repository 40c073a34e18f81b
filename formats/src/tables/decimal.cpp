#include <fmt/format.h>
#include <splitmr/decimal.h>
#include <splitmr/error.h>
#include <splitmr/pattern.h>
#include <splitmr/printable.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <tuple>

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

// Removes `start` from `text`, if it is there. `start` is only a byte or two, so a loop is faster
// than memcmp() (number-format in bench/).
[[gnu::always_inline]] inline bool take(std::string_view& text, std::string_view start) {
  if (start.empty() || std::ranges::mismatch(text, start).in2 != start.end()) return false;
  text.remove_prefix(start.size());
  return true;
}

// Spreadsheets write a no-break space, wide or narrow, where people type a plain one.
[[gnu::always_inline]] inline bool take_space(std::string_view& text) {
  if (text.empty() || (text.front() > ' ' && text.front() < 127)) return false;
  return take(text, " ") || take(text, "\t") || take(text, "\u00A0") || take(text, "\u202F");
}

[[gnu::always_inline]] inline void skip_spaces(std::string_view& text) {
  while (take_space(text)) continue;
}

// Removes the leading digits from `text`, and appends them to `value`, which may overflow.
[[gnu::always_inline]] inline std::string_view take_digits(std::string_view& text,
                                                           std::uint64_t& value) {
  std::size_t count = 0;
  for (; count < text.size() && static_cast<unsigned>(text[count] - '0') <= 9; ++count)
    value = 10 * value + (text[count] - '0');
  text.remove_prefix(count);
  return {text.data() - count, count};
}

[[gnu::always_inline]] inline bool take_word(std::string_view& text, std::string_view word) {
  skip_spaces(text);
  return take(text, word);
}

// Returns the sign, then the power of ten above the first digit, then the significant digits.
std::tuple<int, std::int64_t, std::string> normalised(const Decimal& number) {
  std::string digits = std::string(number.whole).append(number.fraction);
  digits.erase(0, digits.find_first_not_of('0'));
  if (digits.empty()) return {};
  const std::int64_t power = std::ssize(digits) + number.exponent;
  return {number.is_negative ? -1 : 1, power, digits.erase(digits.find_last_not_of('0') + 1)};
}

}  // namespace

std::strong_ordering compare(const Decimal& a, const Decimal& b) {
  if (a.is_short() && b.is_short() && std::abs(a.exponent - b.exponent) <= 18) {
    __int128_t x = a.digits;
    __int128_t y = b.digits;
    for (int i = b.exponent; i < a.exponent; ++i) x *= 10;
    for (int i = a.exponent; i < b.exponent; ++i) y *= 10;
    return x <=> y;
  }
  const auto x = normalised(a);
  const auto y = normalised(b);
  return get<0>(x) < 0 && get<0>(y) < 0 ? y <=> x : x <=> y;
}

void NumberStyle::set_format(std::string_view sample) {
  std::array<std::string_view, 4> parts;
  std::string scratch;
  const Pattern shape(R"(^\s*([^\d\s()+-]*)\s*1(\D?)234([.,])50*\s*([^\d\s()+-]*)\s*$)");
  if (!shape.first_match(sample, parts, scratch) || parts[1] == parts[2]) {
    throw UsageError(
        fmt::format("--number-format {} does not show 1234.5. Write it as the input would, such as "
                    "'$1,234.50', '1.234,50 €' or '1 234,5'. The single quotes keep the shell from "
                    "changing it.",
                    in_quotes(sample)));
  }
  if (point == ',' && parts[2] != ",")
    throw UsageError("--number-format shows the decimal point. Leave out --decimal-comma.");
  point = parts[2].front();
  std::string_view thousands = parts[1];
  format = {std::string(parts[0]), take_space(thousands) ? " " : std::string(thousands),
            std::string(parts[3])};
}

// The minus may come before or after a leading currency sign. Accountants write (5) for -5.
std::optional<Decimal> NumberStyle::parse_formatted(std::string_view text) const {
  if (!format) return std::nullopt;
  const auto& [before, thousands, after] = *format;
  const bool had_currency = take_word(text, before);
  const bool has_bracket = take_word(text, "(");
  Decimal number{.is_negative = has_bracket || take_word(text, "-") || take(text, "\u2212")};
  if (!number.is_negative) take(text, "+");
  if (!had_currency) take_word(text, before);
  skip_spaces(text);

  plain.resize(std::max(plain.size(), text.size()));
  std::uint64_t value = 0;
  const std::string_view first = take_digits(text, value);
  char* end = plain.data();
  for (const char digit : first) *end++ = digit;
  const bool is_space = thousands.starts_with(' ');
  for (std::string_view rest = text; is_space ? take_space(rest) : take(rest, thousands);
       text = rest) {
    const std::string_view group = take_digits(rest, value);
    if (group.size() != 3 || first.empty() || first.size() > 3 || first.front() == '0') break;
    end += group.copy(end, 3);
  }
  number.whole = {plain.data(), end};
  if (take(text, {&point, 1})) number.fraction = take_digits(text, value);
  number.exponent = -static_cast<int>(number.fraction.size());
  number.digits = static_cast<std::int64_t>(number.is_negative ? -value : value);

  const bool had_unit = take_word(text, after);
  if (has_bracket && !take_word(text, ")")) return std::nullopt;
  if (!had_unit) take_word(text, after);
  skip_spaces(text);
  const std::size_t count = number.whole.size() + number.fraction.size();
  if (!text.empty() || count == 0 || count > Decimal::most_digits) return std::nullopt;
  return number;
}

std::optional<Decimal> parse_infinity(std::string_view text) {
  const std::string word = folded_name(text);
  for (const std::string_view sign : {"", "+", "-"}) {
    if (word == fmt::format("{}inf", sign) || word == fmt::format("{}infinity", sign))
      return Decimal{"1", "", Decimal::infinite, sign == "-", sign == "-" ? -1 : 1};
  }
  return std::nullopt;
}

void NumberStyle::refuse_plain_point(std::string_view cell, std::string_view field) {
  if (cell.find('.') == cell.npos || !parse_decimal(cell)) return;
  throw BadRecord(
      fmt::format("the field {} is {}, which in JSON or Parquet may be a plain number with a "
                  "decimal point. For such numbers, leave out --number-format and --decimal-comma.",
                  printable(field), in_quotes(cell.substr(0, 100))),
      "a number does not fit --number-format or --decimal-comma.");
}

bool NumberStyle::is_missing(std::string_view cell) const {
  const auto is_same_letter = [](char a, char b) {
    return std::tolower(a & 0xFF) == std::tolower(b & 0xFF);
  };
  return std::ranges::any_of(missing, [&](const std::string& text) {
    return std::ranges::equal(trim_spaces(text), trim_spaces(cell), is_same_letter);
  });
}

std::optional<Decimal> NumberStyle::read_word(std::string_view cell, std::string_view field) const {
  const std::string word = folded_name(cell);
  if (word.empty() || word == "nan") return std::nullopt;
  if (const std::optional<Decimal> infinity = parse_infinity(cell)) return infinity;
  const std::string shown(cell.substr(0, 100));
  const std::string advice =
      !has_digit(cell) ? fmt::format("If it stands for none, add --missing {}.", shell_word(shown))
      : format         ? "It must be written as --number-format shows, with groups of three digits."
      : point == '.' && parse_decimal(cell, ',')
          ? "If the comma is the decimal point, add --decimal-comma. If it separates thousands, "
            "add --number-format 1,234.5."
          : "If it has a separator of thousands or a currency sign, show how 1234.5 is written, as "
            "in --number-format '$1,234.50'.";
  throw BadRecord(fmt::format("the field {} is {}, which is not a number. {}", printable(field),
                              in_quotes(shown), advice),
                  "a field is not a number.");
}

}  // namespace splitmr
