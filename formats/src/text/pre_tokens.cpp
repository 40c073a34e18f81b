// The pre-tokens of two language models. Each function is its pattern written out, one alternative
// after another. That is nearly twice as fast as --word-pattern with the same pattern (bench/).
#include <splitmr/unicode_words.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <cstdint>

namespace splitmr {
namespace {

// \p{L}, \p{N}, \s, and all the rest. A byte that is not UTF-8 is among the rest.
enum class Kind : std::uint8_t { letter, number, space, other, end_of_text };

struct Character {
  Kind kind;
  std::uint32_t length;
};

constexpr std::array<Kind, 128> ascii_kinds = [] {
  std::array<Kind, 128> kinds{};
  for (int c = 0; c < 128; ++c) {
    kinds[c] = (c | 0x20) >= 'a' && (c | 0x20) <= 'z' ? Kind::letter
               : c >= '0' && c <= '9'                 ? Kind::number
               : c == ' ' || (c >= '\t' && c <= '\r') ? Kind::space
                                                      : Kind::other;
  }
  return kinds;
}();

[[gnu::noinline]] Character first_beyond_ascii(std::string_view text) {
  UChar32 c = 0;
  std::uint32_t length = 0;
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  U8_NEXT(bytes, length, std::min<std::size_t>(text.size(), 4), c);
  if (c < 0) return {Kind::other, 1};
  const std::uint32_t category = U_GET_GC_MASK(c);
  return {(category & U_GC_L_MASK) != 0   ? Kind::letter
          : (category & U_GC_N_MASK) != 0 ? Kind::number
          : u_isUWhiteSpace(c) != 0       ? Kind::space
                                          : Kind::other,
          length};
}

[[gnu::always_inline]] inline Character character_at(std::string_view text, std::size_t at) {
  if (at == text.size()) return {Kind::end_of_text, 0};
  const auto byte = static_cast<unsigned char>(text[at]);
  return byte < 128 ? Character{ascii_kinds[byte], 1} : first_beyond_ascii(text.substr(at));
}

// Where the characters of one kind that start at `at` end.
[[gnu::always_inline]] inline std::size_t end_of(Kind kind, std::string_view text, std::size_t at) {
  for (Character c{}; (c = character_at(text, at)).kind == kind;) at += c.length;
  return at;
}

// '(?:[sdmt]|ll|ve|re). `fold` is 0x20 to ignore case, and then the long s counts as an s.
std::size_t contraction_length(std::string_view text, char fold) {
  if (text.front() != '\'' || text.size() < 2) return 0;
  const std::array letters{static_cast<char>(text[1] | fold),
                           static_cast<char>(text.size() > 2 ? text[2] | fold : 0)};
  const std::string_view two(letters.data(), 2);
  if (std::string_view("sdmt").find(two[0]) != two.npos) return 2;
  const bool is_long_s = fold != 0 && text.substr(1).starts_with("\u017F");
  return two == "ll" || two == "ve" || two == "re" || is_long_s ? 3 : 0;
}

// \s+(?!\S)|\s+, where the whitespace ends at `end`. Its last character is left to the next token.
std::size_t whitespace_length(std::string_view text, std::size_t end) {
  if (end == text.size()) return end;
  std::size_t last = end - 1;
  while (U8_IS_TRAIL(text[last])) --last;
  return last > 0 ? last : end;
}

bool is_cr_or_lf(char c) { return c == '\r' || c == '\n'; }

}  // namespace

std::size_t gpt2_token_length(std::string_view text) {
  if (const std::size_t length = contraction_length(text, 0); length > 0) return length;
  // ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+
  const std::size_t start = text.front() == ' ' && text.size() > 1 ? 1 : 0;
  const Character first = character_at(text, start);
  const std::size_t end = end_of(first.kind, text, start + first.length);
  return first.kind == Kind::space ? whitespace_length(text, end) : end;
}

std::size_t cl100k_token_length(std::string_view text) {
  if (const std::size_t length = contraction_length(text, 0x20); length > 0) return length;
  const Character first = character_at(text, 0);
  std::size_t end = first.length;
  if (first.kind == Kind::number) {  // \p{N}{1,3}
    Character c{};
    for (int i = 1; i < 3 && (c = character_at(text, end)).kind == Kind::number; ++i)
      end += c.length;
    return end;
  }
  // [^\r\n\p{L}\p{N}]?+\p{L}+
  const Kind second = character_at(text, end).kind;
  if (first.kind == Kind::letter || (second == Kind::letter && !is_cr_or_lf(text.front())))
    return end_of(Kind::letter, text, end);
  // ?[^\s\p{L}\p{N}]++[\r\n]*
  if (first.kind == Kind::other || (second == Kind::other && text.front() == ' ')) {
    for (end = end_of(Kind::other, text, end); end < text.size() && is_cr_or_lf(text[end]);) ++end;
    return end;
  }
  // \s*[\r\n]
  end = end_of(Kind::space, text, end);
  for (std::size_t length = end; length > 0; --length) {
    if (is_cr_or_lf(text[length - 1])) return length;
  }
  return whitespace_length(text, end);
}

}  // namespace splitmr
