#include "keys/key_fields.h"

#include <fmt/format.h>
#include <splitmr/detail/sort_bytes.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <cmath>
#include <sstream>

#include "keys/key_text.h"

namespace splitmr::streaming {
namespace {

constexpr std::size_t npos = std::string_view::npos;

// The first of a field's sort bytes.
enum Rank : char { missing, negative, zero, positive, text };

bool take_number(std::string_view& rest, std::size_t& number) {
  const std::string_view digits = take_digits(rest);
  return digits.size() < 10 &&
         std::from_chars(digits.begin(), digits.end(), number).ec == std::errc();
}

// Exact for any number of digits. What is not a number counts as zero.
void append_number(std::string& bytes, std::string_view field) {
  const bool is_negative = take(field, '-');
  while (take(field, '0')) {
  }
  const std::string_view whole = take_digits(field);
  std::string_view fraction = take(field, '.') ? take_digits(field) : "";
  fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);
  if (whole.empty() && fraction.empty()) return bytes.push_back(zero);

  bytes.push_back(is_negative ? negative : positive);
  const std::size_t start = bytes.size();
  detail::encode_field(bytes, whole.size());
  bytes.append(whole).append(fraction).push_back('\0');
  if (is_negative) flip_from(bytes, start);
}

// As sort -g: what is not a number comes before all that are.
void append_floating(std::string& bytes, std::string_view field) {
  const std::string digits(field);
  char* end = nullptr;
  const double number = std::strtod(digits.c_str(), &end);
  const bool is_number = end != digits.c_str() && !std::isnan(number);
  bytes.push_back(is_number ? positive : negative);
  if (is_number) detail::encode_field(bytes, number);
}

// String.hashCode() of UTF-8 text, which is over its UTF-16. What is not UTF-8 becomes U+FFFD.
// ICU cannot stand in: it makes three of those from an encoded surrogate, where Java makes one.
std::uint32_t java_string_hash(std::string_view bytes) {
  std::uint32_t hash = 0;
  for (std::size_t i = 0; i < bytes.size();) {
    const std::uint8_t lead = bytes[i++];
    std::uint32_t code = lead;
    if (lead >= 0x80) {
      int wanted = lead < 0xC2 || lead > 0xF4 ? -1 : std::countl_one(lead) - 1;
      code &= 0x7F >> std::countl_one(lead);
      std::uint8_t least = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
      std::uint8_t most = lead == 0xF4 ? 0x8F : 0xBF;
      for (; wanted > 0 && i < bytes.size(); --wanted, ++i, least = 0x80, most = 0xBF) {
        const std::uint8_t next = bytes[i];
        if (next < least || next > most) break;
        code = code << 6 | (next & 0x3F);
      }
      if (wanted != 0 || (code >= 0xD800 && code < 0xE000)) code = 0xFFFD;
    }
    if (code >= 0x10000) {
      hash = 31 * hash + 0xD800 + ((code - 0x10000) >> 10);
      code = 0xDC00 + (code & 0x3FF);
    }
    hash = 31 * hash + code;
  }
  return hash;
}

}  // namespace

KeyFields::KeyFields(const std::string& options, std::string separator, std::string_view setting)
    : separator_(std::move(separator)) {
  Spec global;
  std::istringstream words(options);
  for (std::string word; words >> word;) {
    if (std::string more; word == "-k" && words >> more) word += more;
    std::string_view rest = word;
    bool is_right = take(rest, '-') && !rest.empty();
    if (take(rest, 'k')) {
      const std::optional<Spec> spec = parse_spec(rest);
      is_right &= spec.has_value();
      if (spec) specs_.push_back(*spec);
    } else {
      take_flags(rest, global);
      is_right &= rest.empty();
    }
    if (is_right) continue;
    throw UsageError(fmt::format(
        "{} holds {}, which is not -n, -g, -r or -kFIELD[.CHAR][,FIELD[.CHAR]][n|g][r], "
        "counted from 1. An example is '-k1,1 -k2,2nr'.",
        setting, printable(word)));
  }
  if (specs_.empty() && (global.number != 0 || global.is_reversed)) specs_.emplace_back();
  for (Spec& spec : specs_) {
    if (spec.number != 0 || spec.is_reversed) continue;
    spec.number = global.number;
    spec.is_reversed = global.is_reversed;
  }
}

std::optional<KeyFields::Spec> KeyFields::parse_spec(std::string_view text) {
  Spec spec;
  const auto take_position = [&](std::size_t& field, std::size_t& character) {
    if (!take_number(text, field) || (take(text, '.') && !take_number(text, character)))
      return false;
    take_flags(text, spec);
    return true;
  };
  const bool is_right = take_position(spec.first_field, spec.first_character) &&
                        (!take(text, ',') || take_position(spec.last_field, spec.last_character)) &&
                        text.empty() && spec.first_field > 0 && spec.first_character > 0;
  return is_right ? std::optional(spec) : std::nullopt;
}

void KeyFields::take_flags(std::string_view& text, Spec& spec) {
  for (; text.find_first_of("ngr") == 0; text.remove_prefix(1)) {
    if (text.front() == 'r') {
      spec.is_reversed = true;
    } else {
      spec.number = text.front();
    }
  }
}

std::size_t KeyFields::last_start() const {
  return specs_.empty() ? 0 : std::ranges::max(specs_, {}, &Spec::first_field).first_field;
}

std::size_t KeyFields::start_of_field(std::string_view key, std::size_t field) const {
  std::size_t start = 0;
  while (--field > 0) {
    start = key.find(separator_, start);
    if (start == npos) return npos;
    start += separator_.size();
  }
  return start;
}

// As in Hadoop, a character's position may lie past the end of its field.
std::optional<std::string_view> KeyFields::select(std::string_view key, const Spec& spec) const {
  const std::size_t first = start_of_field(key, spec.first_field);
  if (first == npos || first + spec.first_character > key.size()) return std::nullopt;
  const std::size_t start = first + spec.first_character - 1;
  std::size_t end = spec.last_field == 0 ? npos : start_of_field(key, spec.last_field);
  if (end != npos) {
    end = spec.last_character == 0 ? key.find(separator_, end) : end + spec.last_character;
  }
  return key.substr(start, std::max(start, end) - start);
}

std::uint32_t KeyFields::hash(std::string_view key) const {
  if (specs_.empty()) return java_string_hash(key);
  std::uint32_t hash = 0;
  for (const Spec& spec : specs_) hash = detail::hash_bytes(select(key, spec).value_or(""), hash);
  return hash;
}

void KeyFields::append_sort_bytes(std::string& bytes, std::string_view key) const {
  for (const Spec& spec : specs_) {
    const std::size_t start = bytes.size();
    const std::optional<std::string_view> field = select(key, spec);
    if (!field) {
      bytes.push_back(missing);
    } else if (spec.number != 0) {
      (spec.number == 'n' ? append_number : append_floating)(bytes, *field);
    } else {
      bytes.push_back(text);
      detail::encode_field(bytes, *field);
    }
    if (spec.is_reversed) flip_from(bytes, start);
  }
}

}  // namespace splitmr::streaming
