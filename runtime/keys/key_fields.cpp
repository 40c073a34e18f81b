#include "keys/key_fields.h"

#include <fmt/format.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <sstream>

#include "keys/key_text.h"

namespace splitmr::streaming {
namespace {

constexpr std::size_t npos = std::string_view::npos;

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
  const Ordering no_letters{.is_hadoop = true};
  Ordering global = no_letters;
  std::istringstream words(options);
  for (std::string word; words >> word;) {
    if (std::string more; word == "-k" && words >> more) word += more;
    std::string_view rest = word;
    bool is_valid = take(rest, '-') && !rest.empty();
    if (take(rest, 'k')) {
      specs_.emplace_back().ordering = no_letters;
      is_valid &= specs_.back().parse(rest);
    } else {
      for (const char letter : rest) is_valid &= global.add(letter);
    }
    if (is_valid) continue;
    throw UsageError(fmt::format(
        "{} holds {}, which is not -n, -g, -r or -kFIELD[.CHAR][,FIELD[.CHAR]][n|g][r], "
        "counted from 1. An example is '-k1,1 -k2,2nr'.",
        setting, printable(word)));
  }
  if (specs_.empty() && global != no_letters) specs_.emplace_back().ordering = global;
  for (SortKey& spec : specs_) {
    if (spec.ordering == no_letters) spec.ordering = global;
  }
}

std::size_t KeyFields::last_start() const {
  return specs_.empty() ? 0 : std::ranges::max(specs_, {}, &SortKey::first_field).first_field;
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
std::optional<std::string_view> KeyFields::select(std::string_view key, const SortKey& spec) const {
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
  for (const SortKey& spec : specs_)
    hash = detail::hash_bytes(select(key, spec).value_or(""), hash);
  return hash;
}

std::string KeyFields::selected(std::string_view key) const {
  std::string text(specs_.empty() ? key : "");
  for (const SortKey& spec : specs_)
    text.append(&spec != specs_.data() ? separator_ : "").append(select(key, spec).value_or(""));
  return text;
}

void KeyFields::append_sort_bytes(std::string& bytes, std::string_view key) const {
  for (const SortKey& spec : specs_) {
    const std::optional<std::string_view> field = select(key, spec);
    // A key that lacks the field sorts before all that have it.
    const char rank = field ? '\4' : '\0';
    bytes.push_back(spec.ordering.is_reversed ? static_cast<char>(~rank) : rank);
    if (field) spec.ordering.append(bytes, *field);
  }
}

}  // namespace splitmr::streaming
