// Fuzzes parse_size and parse_number against a model that reads one character at a time, in 128
// bits. They must take the same texts and give the same values, and refuse with a UsageError.
#include <splitmr/error.h>
#include <splitmr/settings.h>

#include <cctype>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <optional>
#include <string>

namespace {

constexpr std::int64_t lowest = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t highest = std::numeric_limits<std::int64_t>::max();

std::optional<__int128> factor_of(const std::string& suffix) {
  if (suffix.empty() || suffix == "B") return 1;  // Spark writes 134217728b.
  __int128 factor = 1;
  for (const std::string unit : {"K", "M", "G", "T", "P", "E"}) {
    factor *= 1024;
    if (suffix == unit || suffix == unit + "B" || suffix == unit + "IB") return factor;
  }
  return std::nullopt;
}

std::optional<std::int64_t> model(std::string text, bool is_size, std::int64_t least,
                                  std::int64_t most) {
  while (!text.empty() && static_cast<unsigned char>(text.back()) <= ' ') text.pop_back();
  for (char& c : text) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));

  std::size_t at = 0;
  while (at < text.size() && static_cast<unsigned char>(text[at]) <= ' ') ++at;
  const int sign = text[at] == '-' ? -1 : 1;
  if (text[at] == '-' || text[at] == '+') ++at;
  const bool is_hex = text.compare(at, 2, "0X") == 0;
  if (is_hex) at += 2;

  const std::string digits = is_hex ? "0123456789ABCDEF" : "0123456789";
  const std::size_t first_digit = at;
  __int128 value = 0;
  for (; at < text.size() && digits.find(text[at]) != std::string::npos; ++at) {
    value = value * digits.size() + digits.find(text[at]);
    if (value >> 64 != 0) return std::nullopt;
  }
  const bool has_point = text[at] == '.';
  std::string fraction;
  for (at += has_point ? 1 : 0; has_point && text[at] >= '0' && text[at] <= '9'; ++at)
    fraction += text[at];
  const std::optional<__int128> factor = factor_of(text.substr(at));
  if (at == first_digit + (has_point ? 1 : 0) || !factor || (has_point && *factor == 1) ||
      (at < text.size() && (is_hex || !is_size)))
    return std::nullopt;

  // Each doubling moves one bit of the fraction into the whole number.
  for (__int128 left = *factor; left > 1; left /= 2) {
    int carry = 0;
    for (std::size_t i = fraction.size(); i-- > 0;) {
      const int doubled = 2 * (fraction[i] - '0') + carry;
      fraction[i] = static_cast<char>('0' + doubled % 10);
      carry = doubled / 10;
    }
    value = 2 * value + carry;
  }
  value = sign * (value + (fraction[0] >= '5' ? 1 : 0));
  if (value < least || value > most) return std::nullopt;
  return static_cast<std::int64_t>(value);
}

template <class Parse>
void expect(std::optional<std::int64_t> expected, Parse parse) {
  try {
    if (parse() != expected) std::abort();
  } catch (const splitmr::UsageError&) {
    if (expected) std::abort();
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const std::string copy(text);
  expect(model(copy, true, lowest, highest), [&] { return splitmr::parse_size(text, "size"); });
  expect(model(copy, false, lowest, highest),
         [&] { return splitmr::parse_number(text, "number", lowest, highest); });
  expect(model(copy, false, -7, 4096),
         [&] { return splitmr::parse_number(text, "number", -7, 4096); });
  return 0;
}
