// Numbers and sizes, written as Hadoop takes them: decimal or 0x, signed, with whitespace around.
// A size with a unit may also have a fraction, as in 1.5g.
#include <fmt/format.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>
#include <splitmr/settings.h>

#include <charconv>

#include "keys/key_text.h"
#include "settings/value_text.h"

namespace splitmr {
namespace {

struct Parsed {
  std::int64_t value = 0;
  std::errc error = {};
};

// The power of two that "k", "mb" or "gib" stands for.
std::optional<int> shift_of(std::string_view suffix) {
  if (suffix.empty() || suffix == "b") return 0;
  const std::size_t unit = std::string_view("kmgtpe").find(suffix.front());
  const std::string_view rest = suffix.substr(1);
  if (unit == std::string_view::npos || !(rest.empty() || rest == "b" || rest == "ib")) {
    return std::nullopt;
  }
  return 10 * (unit + 1);
}

// The fraction with these digits, times 2 to the `shift`, rounded to the nearest byte.
std::int64_t bytes_of(std::string_view fraction, int shift) {
  __int128_t half_bytes = 0;
  for (; !fraction.empty(); fraction.remove_suffix(1))
    half_bytes = (half_bytes + (__int128_t{fraction.back() - '0'} << (shift + 1))) / 10;
  return static_cast<std::int64_t>((half_bytes + 1) / 2);
}

Parsed parse(std::string_view text, bool takes_suffix) {
  const std::string lower = lower_case(trimmed(text));
  std::string_view rest = lower;
  const bool is_negative = rest.starts_with('-');
  if (is_negative || rest.starts_with('+')) rest.remove_prefix(1);
  const bool is_hex = rest.starts_with("0x");
  if (is_hex) rest.remove_prefix(2);

  std::uint64_t digits = 0;
  const auto [end, error] =
      std::from_chars(rest.data(), rest.data() + rest.size(), digits, is_hex ? 16 : 10);
  std::string_view suffix = rest.substr(end - rest.data());
  const bool has_point = take(suffix, '.');
  const std::string_view fraction = take_digits(suffix);
  const std::optional<int> shift = shift_of(suffix);
  // Hex takes no suffix, since e and b are digits.
  if (!shift || (!suffix.empty() && (is_hex || !takes_suffix)) || (has_point && *shift == 0)) {
    return {.error = std::errc::invalid_argument};
  }
  const bool is_only_fraction = end == rest.data() && !fraction.empty();  // as in .5g
  if (error != std::errc{} && !is_only_fraction) return {.error = error};

  Parsed parsed;
  const std::int64_t factor = (is_negative ? -1 : 1) * (std::int64_t{1} << *shift);
  if (__builtin_mul_overflow(digits, factor, &parsed.value) ||
      __builtin_add_overflow(parsed.value, (is_negative ? -1 : 1) * bytes_of(fraction, *shift),
                             &parsed.value)) {
    parsed.error = std::errc::result_out_of_range;
  }
  return parsed;
}

}  // namespace

std::int64_t parse_size(std::string_view text, std::string_view what) {
  const auto [value, error] = parse(text, true);
  if (error == std::errc{}) return value;
  throw UsageError(fmt::format("{} is {}, which is {}.", what, excerpt_of(text),
                               error == std::errc::result_out_of_range
                                   ? "out of range. Give a size below 8 EiB"
                                   : "not a size. Give a number of bytes, or a number with k, m, g "
                                     "or t, such as 64m or 1.5g"));
}

std::int64_t parse_number(std::string_view text, std::string_view what, std::int64_t least,
                          std::int64_t most) {
  const auto [value, error] = parse(text, false);
  if (error == std::errc{} && value >= least && value <= most) return value;
  const bool is_malformed = error == std::errc::invalid_argument;
  throw UsageError(fmt::format("{} is {}, which is {}. Give a whole number from {} to {}.", what,
                               excerpt_of(text), is_malformed ? "not a number" : "out of range",
                               least, most));
}

}  // namespace splitmr
