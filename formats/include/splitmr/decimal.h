// Numbers as tables write them, kept exact, so that 0.1 and 0.2 make 0.3 in any order.
#pragma once

#include <splitmr/pages.h>

#include <algorithm>
#include <bit>
#include <compare>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace splitmr {

// The digits of `whole` and `fraction`, as one integer, times ten to the power `exponent`.
struct Decimal {
  static constexpr std::size_t most_digits = 1000;
  static constexpr std::size_t most_short_digits = 18;  // so that they fit an int64_t
  static constexpr int largest_exponent = 9999;
  static constexpr int infinite = 2 * largest_exponent;  // the exponent that stands for infinity

  std::string_view whole;
  std::string_view fraction;
  int exponent = 0;
  bool is_negative = false;
  std::int64_t digits = 0;  // with the sign, if is_short()

  bool is_short() const { return whole.size() + fraction.size() <= most_short_digits; }
};

// Takes " -1.50", "+.5" and "2E-3", within the limits above.
inline std::optional<Decimal> parse_decimal(std::string_view text, char point = '.') {
  const char* at = text.data();
  const char* const end = at + text.size();
  std::uint64_t digits = 0;
  const auto skip_whitespace = [&] {
    while (at != end && (*at == ' ' || *at == '\t')) ++at;
  };
  const auto take_sign = [&] {
    const char sign = at != end ? *at : '\0';
    at += int{sign == '-'} | int{sign == '+'};
    return sign == '-';
  };
  const auto take_digits = [&] {
    const char* const start = at;
    for (; at != end && static_cast<unsigned>(*at - '0') <= 9; ++at)
      digits = 10 * digits + (*at - '0');
    return std::string_view(start, at);
  };

  Decimal number;
  skip_whitespace();
  number.is_negative = take_sign();
  number.whole = take_digits();
  if (at != end && *at == point) {
    ++at;
    number.fraction = take_digits();
  }
  const std::size_t count = number.whole.size() + number.fraction.size();
  if (count == 0 || count > Decimal::most_digits) return std::nullopt;
  number.digits = static_cast<std::int64_t>(number.is_negative ? -digits : digits);
  number.exponent = -static_cast<int>(number.fraction.size());
  if (at == end) [[likely]]
    return number;

  if ((*at | 0x20) == 'e') {
    ++at;
    const bool is_small = take_sign();
    digits = 0;
    const std::size_t length = take_digits().size();
    if (length == 0 || length > 18 || digits > Decimal::largest_exponent) return std::nullopt;
    number.exponent += is_small ? -static_cast<int>(digits) : static_cast<int>(digits);
  }
  skip_whitespace();
  return at == end ? std::optional(number) : std::nullopt;
}

struct QuickDecimal {
  std::int64_t digits = 0;
  int exponent = 0;
  bool is_known = false;
};

// The same for most numbers of up to eight bytes, all at once and with no branch on their form.
[[gnu::always_inline]] inline QuickDecimal parse_quickly(std::string_view text, char point = '.') {
  constexpr std::uint64_t ones = 0x0101010101010101;
  if (text.size() - 1 >= 8 || !can_load(text.end() - 8, 8)) return {};
  // The last digit is in the top byte, and zeros lead up to the first.
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, text.end() - 8, 8);
  const std::uint64_t minus = text.front() == '-' ? 1 : 0;
  bytes = (bytes ^ ones * '0') & ~std::uint64_t{0} << (64 - 8 * text.size()) << 8 * minus;

  const std::uint64_t others = bytes ^ ones * (point ^ '0');
  const std::uint64_t points = (others - ones) & ~others & ones << 7;
  const std::uint64_t has_point = points != 0 ? 1 : 0;
  const std::uint64_t up_to_point = (points ^ (points - 1)) & -has_point;
  bytes = (bytes << 8 & up_to_point) | (bytes & ~up_to_point);
  if (text.size() == minus + has_point || ((bytes + ones * 0x76) | bytes) & ones << 7) return {};

  // Pairs of digits, and then all four pairs.
  constexpr std::uint64_t two_pairs = 0x000000FF000000FF;
  bytes = bytes * 10 + (bytes >> 8);
  bytes = ((bytes & two_pairs) * (100 + (1'000'000ULL << 32)) +
           (bytes >> 16 & two_pairs) * (1 + (10'000ULL << 32))) >>
          32;
  return {static_cast<std::int64_t>((bytes ^ -minus) + minus),
          std::countr_zero(points | std::uint64_t{1} << 63) / 8 - 7, true};
}

// Takes "inf" and "-Infinity", in any letter case.
std::optional<Decimal> parse_infinity(std::string_view text);

std::strong_ordering compare(const Decimal& a, const Decimal& b);

// How a column's numbers are written. Each thread needs its own copy.
struct NumberStyle {
  char point = '.';
  std::vector<std::string> missing;  // cells that stand for no number
  // These may be absent from a cell.
  struct Format {
    std::string before;     // such as "$"
    std::string thousands;  // what separates groups of three digits
    std::string after;
  };
  std::optional<Format> format;

  // `sample` shows how 1234.5 is written, as in "$1,234.50". Throws a UsageError if it does not.
  void set_format(std::string_view sample);

  // Nothing if `text` is not digits in this style. The result lasts until the next call.
  std::optional<Decimal> parse(std::string_view text) const {
    const std::optional<Decimal> number = parse_decimal(text, point);
    return number ? number : parse_formatted(text);
  }

  // Nothing for a cell that is blank, NaN or missing. Throws a BadRecord for any other that is no
  // number. If the cell `may_be_typed`, its point might be a plain one, whatever the format says.
  std::optional<Decimal> read(std::string_view cell, std::string_view field,
                              bool may_be_typed = false) const {
    if (!missing.empty() && is_missing(cell)) return std::nullopt;
    if (may_be_typed && point != '.') refuse_plain_point(cell, field);
    const std::optional<Decimal> number = parse(cell);
    return number ? number : read_word(cell, field);
  }

  mutable std::string plain;  // a buffer, for a number without its format

 private:
  bool is_missing(std::string_view cell) const;
  static void refuse_plain_point(std::string_view cell, std::string_view field);
  std::optional<Decimal> parse_formatted(std::string_view text) const;
  std::optional<Decimal> read_word(std::string_view cell, std::string_view field) const;
};

// The sum, the least, the greatest and the mean of some numbers. Each is "" if there are none.
class DecimalTotals {
 public:
  // Starts again, and keeps its memory.
  void clear();

  // `count` short numbers that have one exponent, by the totals of their digits.
  void add(std::int64_t count, __int128_t sum, std::int64_t least, std::int64_t greatest,
           int exponent);
  void add(std::int64_t count, const Decimal& each);

  // With as many places as any of the numbers had.
  std::string sum() const;
  std::string least() const;
  std::string greatest() const;
  // The shortest text of the nearest double.
  std::string mean() const;

 private:
  // Its digits, times ten to the power `exponent`.
  struct Number {
    __int128_t small = 0;  // the digits with their sign; if there are `many`, only the sign
    std::string many;      // the digits, if they are too many for `small`
    int exponent = 0;

    std::string digits() const;
    std::string text() const;
    bool operator<(const Number& other) const;
  };

  void add(std::int64_t count, const Number& sum, std::int64_t times, const Number& least,
           const Number& greatest);
  void add_to_columns(const Number& number, std::int64_t times);
  Number total() const;
  std::optional<std::string> infinite_total() const;

  std::int64_t count_ = 0;
  Number least_, greatest_;
  // The sum is `first_` plus the columns, which are added as on paper, but carried only at the end.
  Number first_;
  std::vector<std::int64_t> columns_;  // the lowest first
  int lowest_column_ = 0;              // its exponent
};

}  // namespace splitmr
