#include "tables/json_tokens.h"

#include <fmt/format.h>
#include <simdjson.h>
#include <splitmr/printable.h>

#include <charconv>
#include <span>

namespace splitmr {
namespace {

// Any length and any size are valid, which is more than the library takes.
bool is_any_number(std::string_view text) {
  const auto take = [&](char a, char b) {
    const bool is_there = text.starts_with(a) || text.starts_with(b);
    text.remove_prefix(is_there ? 1 : 0);
    return is_there;
  };
  const auto take_digits = [&] {
    const std::size_t size = text.size();
    while (!text.empty() && text[0] >= '0' && text[0] <= '9') text.remove_prefix(1);
    return text.size() < size;
  };
  take('-', '-');
  if (!take('0', '0') && !take_digits()) return false;
  if (take('.', '.') && !take_digits()) return false;
  if (!take('e', 'E')) return text.empty();
  take('+', '-');
  return take_digits() && text.empty();
}

// Half of a surrogate pair is valid JSON, but is no character, and the library refuses it. This
// rewrites each such escape as \ufffd, which has the same length.
void replace_lone_surrogates(std::span<char> bytes) {
  const std::string_view text(bytes.data(), bytes.size());
  const auto half_at = [&](std::size_t at) {
    unsigned code = 0;
    if (at + 6 <= text.size() && text.substr(at).starts_with("\\u"))
      std::from_chars(text.data() + at + 2, text.data() + at + 6, code, 16);
    return code & 0xFC00;
  };
  for (std::size_t at = 0; (at = text.find('\\', at)) != text.npos; at += 2) {
    const unsigned half = half_at(at);
    if (half == 0xD800 && half_at(at + 6) == 0xDC00) {
      at += 10;
    } else if (half == 0xD800 || half == 0xDC00) {
      std::string_view("fffd").copy(&bytes[at + 2], 4);
    }
  }
}

void check(simdjson::error_code error) {
  if (error == simdjson::SUCCESS) return;
  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  const std::string_view what = simdjson::error_message(error);
  throw JsonTokens::NotJson{std::string(what.substr(0, what.find_last_not_of('.') + 1))};
}

}  // namespace

struct JsonTokens::Library {
  simdjson::dom::parser tokenizer;
  simdjson::ondemand::parser decoder;
  Pages strings;  // those that are decoded
  std::uint8_t* strings_end = nullptr;
};

JsonTokens::JsonTokens() : library_(std::make_unique<Library>()) {
  check(library_->decoder.allocate(1));
}
JsonTokens::~JsonTokens() = default;

void JsonTokens::start(std::string_view text) {
  copy_.reserve(text.size() + 2 + simdjson::SIMDJSON_PADDING);
  copy_.assign(text).append(" ").append(1 + simdjson::SIMDJSON_PADDING, '\0');
  text_ = copy_.data();
  backslash_ = copy_.find('\\');
  auto& [tokenizer, decoder, strings, strings_end] = *library_;
  if (tokenizer.capacity() < copy_.size()) {
    check(tokenizer.allocate(std::max(copy_.size(), 2 * tokenizer.capacity())));
    strings = Pages(tokenizer.capacity());
  }
  strings_end = strings.as<std::uint8_t>();
  // simdjson has no documented way to get its tokens. These members are public in versions 3 and 4.
  check(tokenizer.implementation->stage1(reinterpret_cast<const std::uint8_t*>(text_),
                                         text.size() + 2, simdjson::stage1_mode::regular));
  next_ = tokenizer.implementation->structural_indexes.get();
}

// Python's json module writes NaN and the infinities.
std::string_view JsonTokens::checked(std::string_view word) {
  if (word == "null") return "";
  if (word == "true" || word == "false" || is_any_number(word) || word == "NaN" ||
      word == "Infinity" || word == "-Infinity")
    return word;
  throw NotJson{fmt::format("{} is no value", printable(word.substr(0, 20)))};
}

std::string_view JsonTokens::unescaped(std::string_view written) {
  const simdjson::ondemand::raw_json_string raw(
      reinterpret_cast<const std::uint8_t*>(written.data()));
  std::string_view text;
  const auto decode = [&] {
    return library_->decoder.unescape(raw, library_->strings_end).get(text);
  };
  if (decode() == simdjson::SUCCESS) return text;
  replace_lone_surrogates({&copy_[written.data() - text_], written.size()});
  check(decode());
  return text;
}

void JsonTokens::refuse(std::string_view missing) const {
  throw NotJson{
      fmt::format("{} is missing at byte {}", missing,
                  std::min(position() + 1, copy_.size() - simdjson::SIMDJSON_PADDING - 1))};
}

}  // namespace splitmr
