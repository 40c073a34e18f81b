#include "text/pattern_frames.h"

#include <fmt/format.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>

#include "text/pattern_syntax.h"

namespace splitmr {
namespace {

// Digits, since ignoring case must not confuse them.
enum Kind : char { letter = '0', digit = '1', space = '2', other = '3' };

// Unicode's classes (UTS #18, annex C), but for VT, which RE2's \s lacks.
Kind look_up_kind(UChar32 c) {
  if (u_isdigit(c) != 0) return digit;
  if (u_isUAlphabetic(c) != 0 || (U_GET_GC_MASK(c) & (U_GC_M_MASK | U_GC_PC_MASK)) != 0 ||
      u_hasBinaryProperty(c, UCHAR_JOIN_CONTROL) != 0) {
    return letter;
  }
  return u_isUWhiteSpace(c) != 0 && c != '\v' ? space : other;
}

Kind kind_of(UChar32 c) {
  // The characters of one or two bytes, which are most of most texts.
  static const auto common = [] {
    std::array<Kind, 0x800> kinds{};
    for (UChar32 i = 0; i < std::ssize(kinds); ++i) kinds[i] = look_up_kind(i);
    return kinds;
  }();
  return c < std::ssize(common) ? common[c] : look_up_kind(c);
}

bool is_word(Kind kind) { return kind == letter || kind == digit; }

// Whether the class \NAME holds the characters of this kind.
bool holds(char name, Kind kind) {
  const char small = static_cast<char>(name | 0x20);
  const bool is_in = small == 'w' ? is_word(kind) : kind == (small == 'd' ? digit : space);
  return is_in == (name == small);
}

std::string framed_token(const Token& token) {
  if (token.kind != Token::character) return token.text;
  const CharacterClass set(token.text);
  std::string named;
  std::string unnamed;
  for (const Kind kind : {letter, digit, space, other}) {
    const auto holds_kind = [&](char name) { return holds(name, kind); };
    (std::ranges::any_of(set.names, holds_kind) ? named : unnamed) += static_cast<char>(kind);
  }
  // A character of a kind that is named is in the class, or out of a negated one. For the other
  // kinds, the rest of the class decides.
  // An empty class stays in a name's place, or `[a\w-z]` would become a range.
  const std::string rest = set.rewrite(
      [](const std::string& member) { return is_class_name(member) ? R"(\P{Any})" : member; });
  std::string inside = unnamed.empty() ? R"(\P{Any})" : fmt::format("[{}]{}", unnamed, rest);
  if (!named.empty() && !set.is_negated) inside = fmt::format("(?:[{}](?s:.)|{})", named, inside);
  return fmt::format(R"((?:[_ \n]{}\C))", inside);
}

}  // namespace

bool needs_frames(std::string_view source) {
  return !rewrite(source, [](const Token& token) {
            if (token.kind == Token::character) return CharacterClass(token.text).names;
            return token.text == R"(\b)" || token.text == R"(\B)" ? token.text : "";
          }).empty();
}

std::string framed_pattern(std::string_view source) { return rewrite(source, framed_token); }

std::string from_a_frames_start(const std::string& framed) {
  return R"(\A(?s:....)*?(?:)" + framed + ")";
}

FramedText::FramedText(std::string_view text) : text_(text) {
  // The most that it can take, since growing would hold a huge record twice.
  frames_.reserve(4 * text.size());
  for (size_t at = 0; at < text.size();) {
    UChar32 c = 0;
    U8_NEXT_UNSAFE(text, at, c);
    const Kind kind = kind_of(c);
    const char edge = is_word(kind) ? '_' : c == '\n' ? '\n' : ' ';
    std::array<char, 3 + U8_MAX_LENGTH> frame = {edge, kind};
    size_t length = 2;
    U8_APPEND_UNSAFE(frame, length, c);
    frame[length] = edge;
    frames_.append(frame.data(), length + 1);
  }
}

size_t FramedText::frame_at(size_t offset) const {
  const auto starts_character = [](char c) { return !U8_IS_TRAIL(c); };
  return offset + 3 * std::ranges::count_if(text_.substr(0, offset), starts_character);
}

std::string_view FramedText::text_in(std::string_view frames) {
  const size_t start = walk_to(frames.data());
  return text_.substr(start, walk_to(frames.data() + frames.size()) - start);
}

size_t FramedText::walk_to(const char* frame) {
  while (frames_.data() + frames_at_ < frame) {
    const size_t length = 1 + U8_COUNT_TRAIL_BYTES_UNSAFE(text_[text_at_]);
    text_at_ += length;
    frames_at_ += 3 + length;
  }
  return text_at_;
}

}  // namespace splitmr
