#include "frontend/filter/line_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace splitmr {
namespace {

constexpr std::string_view hex_digits = "0123456789ABCDEF";
constexpr std::size_t partition_digits = 5;

bool is_plain(char byte) { return byte > '!' && byte < '~'; }
char escape_of(unsigned char byte) { return byte <= '!' ? '!' : '~'; }

// Each byte has one spelling. Another would not sort with it, so it is refused.
bool append_unescaped(std::string& bytes, std::string_view field) {
  while (true) {
    const std::size_t plain = std::ranges::find_if_not(field, is_plain) - field.begin();
    bytes.append(field.substr(0, plain));
    field.remove_prefix(plain);
    if (field.size() < 3) return field.empty();
    const std::size_t high = hex_digits.find(field[1]);
    const std::size_t low = hex_digits.find(field[2]);
    const auto byte = static_cast<char>(16 * high + low);
    if (std::max(high, low) > 15 || is_plain(byte) || field[0] != escape_of(byte)) return false;
    bytes.push_back(byte);
    field.remove_prefix(3);
  }
}

}  // namespace

// Hadoop's hash is a number in base 31 whose digits are the bytes. So raising the last few bytes
// can add any amount to it, and steer the field to the wanted reduce.
std::string partition_field(std::uint32_t partition, std::uint32_t reduces) {
  std::string field = fmt::format("{:0{}}", partition, partition_digits);
  for (std::uint32_t reach = 1; reach < reduces; reach *= 31) field.push_back('A');
  const std::uint32_t chosen = detail::partition_of_hash(detail::hash_bytes(field, 0), reduces);
  std::uint32_t to_add = (partition + reduces - chosen) % reduces;
  for (auto letter = field.rbegin(); to_add > 0; ++letter, to_add /= 31) {
    *letter = static_cast<char>('A' + to_add % 31);
  }
  return field;
}

void append_escaped(std::string& line, std::string_view bytes) {
  while (true) {
    const std::size_t plain = std::ranges::find_if_not(bytes, is_plain) - bytes.begin();
    line.append(bytes.substr(0, plain));
    if (plain == bytes.size()) return;
    const unsigned char byte = bytes[plain];
    line.append({escape_of(byte), hex_digits[byte / 16], hex_digits[byte % 16]});
    bytes.remove_prefix(plain + 1);
  }
}

std::string order_number(std::uint64_t number) {
  const std::string digits = std::to_string(number);
  return static_cast<char>('a' + digits.size() - 1) + digits;
}

std::string order_in_file(std::string_view path, std::uint64_t start) {
  std::string place;
  append_escaped(place, path);
  return place + ' ' + order_number(start);
}

bool parse_line(std::string_view line, ParsedLine& parsed) {
  std::array<std::string_view, 4> fields;
  for (std::string_view& field : fields) {
    const std::size_t tab = line.find('\t');
    if (tab == std::string_view::npos) return false;
    field = line.substr(0, tab);
    line.remove_prefix(tab + 1);
  }
  if (line.ends_with('\t')) line.remove_suffix(1);

  const auto [partition, group, sort, order] = fields;
  if (partition.size() < partition_digits) return false;
  const char* const end = partition.data() + partition_digits;
  parsed.key.clear();
  parsed.order.assign(order);
  parsed.value.clear();
  return std::from_chars(partition.data(), end, parsed.partition).ptr == end &&
         append_unescaped(parsed.key, group) && append_unescaped(parsed.key, sort) &&
         append_unescaped(parsed.value, line);
}

}  // namespace splitmr
