// The one parser and encoder of -k. It serves `splitmr sort`, and Hadoop's comparator
// (key_fields.h).
#include <fmt/format.h>
#include <splitmr/detail/sort_bytes.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>
#include <splitmr/sort_keys.h>

#include <climits>
#include <cmath>
#include <cstdlib>

#include "keys/key_text.h"

namespace splitmr {
namespace {

// The first of a number's bytes.
enum Rank : char { no_number, not_a_number, negative_not_a_number, negative, zero, positive };

bool is_whitespace(char c) { return c == ' ' || c == '\t' || c == '\n'; }

std::size_t after_whitespace(std::string_view line, std::size_t at) {
  while (at < line.size() && is_whitespace(line[at])) ++at;
  return at;
}

// Appends a decimal number of any length: its sign, the power of ten of its first digit, and then
// its digits, two to a byte.
void append_exact(std::string& bytes, bool is_negative, std::string_view whole,
                  std::string_view fraction, std::int64_t exponent) {
  while (take(whole, '0')) {
  }
  while (whole.empty() && take(fraction, '0')) {
  }
  if (whole.empty() && fraction.empty()) return bytes.push_back(zero);
  bytes.push_back(is_negative ? negative : positive);
  const std::size_t start = bytes.size();
  detail::encode_field(bytes, exponent + std::ssize(whole) + std::ssize(fraction));
  const auto digit = [&](std::size_t i) {
    return i < whole.size()                     ? whole[i] - '0'
           : i - whole.size() < fraction.size() ? fraction[i - whole.size()] - '0'
                                                : 0;
  };
  std::size_t count = whole.size() + fraction.size();
  while (digit(count - 1) == 0) --count;
  // The low bit says that more follow.
  for (std::size_t i = 0; i < count; i += 2)
    bytes.push_back(
        static_cast<char>(2 * (10 * digit(i) + digit(i + 1)) + (i + 2 < count ? 1 : 0)));
  if (is_negative) flip_from(bytes, start);
}

// -n: the number that the text starts with, or else 0.
void append_leading_number(std::string& bytes, std::string_view text) {
  const bool is_negative = take(text, '-');
  const std::string_view whole = take_digits(text);
  const std::string_view fraction = take(text, '.') ? take_digits(text) : "";
  append_exact(bytes, is_negative, whole, fraction, -std::ssize(fraction));
}

// -h: the unit first and then the number, so 2000K comes before 1M. Zero has no unit.
void append_size(std::string& bytes, std::string_view text) {
  text.remove_prefix(after_whitespace(text, 0));
  std::string_view rest = text;
  const int sign = take(rest, '-') ? -1 : 1;
  const std::string_view number = rest;
  take_digits(rest);
  if (take(rest, '.')) take_digits(rest);
  const bool is_zero = number.find_first_not_of("0.") >= number.size() - rest.size();
  const char unit = rest.empty() || is_zero ? ' ' : rest.front() == 'k' ? 'K' : rest.front();
  // Any other byte is not found, and npos + 1 is 0.
  detail::encode_field(bytes,
                       sign * static_cast<int>(std::string_view("KMGTPEZYRQ").find(unit) + 1));
  append_leading_number(bytes, text);
}

void fold_case_from(std::string& bytes, std::size_t start) {
  change_bytes(&bytes[start], bytes.data() + bytes.size(),
               [](Bytes16 b) { return b - ((b >= 'a') & (b <= 'z') & ('a' - 'A')); });
}

// -g. Hadoop's comparator rounds to a double, and does not tell NaN from text.
void append_floating(std::string& bytes, std::string_view text, bool is_hadoop) {
  const std::string copy(text);
  char* end = nullptr;
  const long double number =
      is_hadoop ? std::strtod(copy.c_str(), &end) : std::strtold(copy.c_str(), &end);
  if (end == copy.c_str() || (is_hadoop && std::isnan(number))) return bytes.push_back(no_number);
  if (std::isnan(number))
    return bytes.push_back(std::signbit(number) ? negative_not_a_number : not_a_number);
  bytes.push_back(number == 0 ? zero : number < 0 ? negative : positive);
  if (number == 0) return;
  const std::size_t start = bytes.size();
  int power = INT_MAX;
  const long double fraction = std::isinf(number) ? 0 : std::frexp(std::fabs(number), &power);
  detail::encode_field(bytes, power);
  detail::write_big_endian(&*bytes.insert(bytes.end(), 8, '\0'),
                           static_cast<std::uint64_t>(std::ldexp(fraction, 64)), 8);
  if (number < 0) flip_from(bytes, start);
}

// The end of the field that starts at `at`.
std::size_t end_of_field(std::string_view line, std::size_t at, std::optional<char> separator) {
  if (separator) return std::min(line.find(*separator, at), line.size());
  at = after_whitespace(line, at);
  return at + find_byte(line.substr(at),
                        [](Bytes16 b) { return (b == ' ') | (b == '\t') | (b == '\n'); });
}

std::size_t start_of_field(std::string_view line, std::size_t field,
                           std::optional<char> separator) {
  std::size_t at = 0;
  for (; field > 1 && at < line.size(); --field)
    at = std::min(end_of_field(line, at, separator) + (separator ? 1 : 0), line.size());
  return at;
}

}  // namespace

bool Ordering::add(char letter) {
  if (is_hadoop && letter != 'g' && letter != 'n' && letter != 'r') return false;
  if (!is_hadoop && std::string_view("ghnV").find(letter) != std::string_view::npos) {
    const char earlier = is_size ? 'h' : is_version ? 'V' : number;
    if (earlier != 0 && earlier != letter)
      throw UsageError(
          fmt::format("a key cannot have both {} and {}. Choose one.", earlier, letter));
  }
  if (letter == 'n' || letter == 'g') number = letter;
  is_size |= letter == 'h';
  is_version |= letter == 'V';
  folds_case |= letter == 'f';
  is_reversed |= letter == 'r';
  skips_blanks |= letter == 'b';
  return letters.find(letter) != std::string_view::npos;
}

void Ordering::append(std::string& bytes, std::string_view text) const {
  const std::size_t start = bytes.size();
  if (number == 'n') {
    // A Hadoop quirk: a number that follows whitespace counts as 0.
    append_leading_number(bytes, is_hadoop ? text : text.substr(after_whitespace(text, 0)));
  } else if (number == 'g') {
    append_floating(bytes, text, is_hadoop);
  } else if (is_size || is_version) {
    std::string folded(folds_case ? text : "");
    fold_case_from(folded, 0);
    (is_size ? append_size : append_version)(bytes, folds_case ? folded : text);
  } else {
    detail::encode_field(bytes, text);
    if (folds_case) fold_case_from(bytes, start);
  }
  if (is_reversed) flip_from(bytes, start);
}

void Ordering::append(std::string& bytes, const std::optional<Decimal>& value) const {
  const std::size_t start = bytes.size();
  if (value) {
    append_exact(bytes, value->is_negative, value->whole, value->fraction, value->exponent);
  } else {
    bytes.push_back(no_number);
  }
  if (is_reversed) flip_from(bytes, start);
}

SortKey::SortKey(std::string_view text) {
  if (parse(text)) return;
  throw UsageError(fmt::format(
      "-k {} is not a key. Write FIELD[.CHAR][,FIELD[.CHAR]], counted from 1, with any "
      "of b, f, g, h, n, r and V after either, as in -k2,2nr. For a column's name, use --by.",
      printable(text)));
}

bool SortKey::parse(std::string_view text) {
  // GNU sort takes a number of any length. Hadoop's must fit in an int.
  const auto take_number = [&](std::size_t& number) {
    const std::string_view digits = take_digits(text);
    number = 0;
    for (const char digit : digits)
      number = std::min<std::size_t>(10 * number + (digit - '0'), SIZE_MAX / 16);
    return !digits.empty() && (!ordering.is_hadoop || digits.size() < 10);
  };
  const auto take_position = [&](std::size_t& field, std::size_t& character, bool may_be_zero) {
    if (!take_number(field) || (field == 0 && !may_be_zero)) return false;
    if (take(text, '.') && !take_number(character)) return false;
    while (!text.empty() && ordering.add(text.front())) text.remove_prefix(1);
    return true;
  };
  if (!take_position(first_field, first_character, false) || first_character == 0) return false;
  if (take(text, ',')) {
    const bool at_start = std::exchange(ordering.skips_blanks, false);
    if (!take_position(last_field, last_character, ordering.is_hadoop)) return false;
    ordering.skips_last_blanks = std::exchange(ordering.skips_blanks, at_start);
  }
  return text.empty();
}

std::string_view SortKey::text_in(std::string_view line, std::optional<char> separator) const {
  const std::size_t field = start_of_field(line, first_field, separator);
  const std::size_t start = std::min(
      (ordering.skips_blanks ? after_whitespace(line, field) : field) + first_character - 1,
      line.size());
  std::size_t end = line.size();
  if (last_field != 0) {
    end = last_field == first_field ? field : start_of_field(line, last_field, separator);
    end = last_character == 0
              ? end_of_field(line, end, separator)
              : (ordering.skips_last_blanks ? after_whitespace(line, end) : end) + last_character;
  }
  return line.substr(start, std::max(start, end) - start);
}

}  // namespace splitmr
