#include "text/pattern_translation.h"

#include <fmt/format.h>
#include <unicode/uchar.h>

#include <vector>

#include "text/stray_bytes.h"

namespace splitmr {
namespace {

// The members of \w, \d or \s. PCRE2's own \s holds VT, and its \w depends on its version.
std::string spelled_out(char name, bool is_unicode) {
  switch (name | 0x20) {
    case 'w':
      return is_unicode ? R"(\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\x{200C}\x{200D})" : "0-9A-Za-z_";
    case 'd':
      return is_unicode ? R"(\p{Nd})" : "0-9";
    default:
      return is_unicode ? R"(\t\n\f\r\x{85}\p{Z})" : R"(\t\n\f\r )";
  }
}

// A member other than \w, \d, \s and their capitals.
std::string translate_member(std::string member) {
  if (member == R"(\v)") return R"(\x0B)";
  if (member.size() == 1) return member.find_first_of("[]{^:.=") == 0 ? "\\" + member : member;
  if (member[0] != '\\') return member;
  if (member[1] >= '0' && member[1] <= '7') return R"(\o{)" + member.substr(1) + "}";
  // To PCRE2, \p{Greek} also holds the characters that Greek shares with other scripts.
  if ((member[1] | 0x20) == 'p' && member.ends_with('}')) {
    const size_t name = member[3] == '^' ? 4 : 3;
    if (!RE2::FullMatch(member.substr(name), "([CLMNPSZ].?|Any)}")) member.insert(name, "sc:");
  }
  return member;
}

std::string translate_character(const std::string& text, bool is_unicode) {
  if (text == ".") return text;
  const CharacterClass set(text);
  if (!set.has_brackets && set.names.empty()) return translate_member(text);
  std::string inside;
  // \W cannot be spelled out inside other brackets, and PCRE2 misreads [:^alpha:] beside a \p.
  std::vector<std::string> choices;
  bool follows_class = false;
  for (const std::string& member : set.members) {
    if (member.starts_with("[:^")) {
      choices.push_back("[^[:" + member.substr(3) + "]");
    } else if (!is_class_name(member)) {
      inside += member == "-" && follows_class ? R"(\-)" : translate_member(member);
    } else if (member[1] >= 'a') {
      inside += spelled_out(member[1], is_unicode);
    } else {
      choices.push_back("[^" + spelled_out(member[1], is_unicode) + "]");
    }
    follows_class = is_class_name(member) || member.starts_with("[:") ||
                    member.starts_with(R"(\p)") || member.starts_with(R"(\P)");
  }
  if (choices.empty()) return (set.is_negated ? "[^" : "[") + inside + "]";
  if (!set.has_brackets) return choices.front();
  if (!inside.empty()) choices.push_back("[" + inside + "]");
  std::string any = choices.front();
  for (size_t i = 1; i < choices.size(); ++i) any += "|" + choices[i];
  return set.is_negated ? "(?:(?!" + any + ")(?s:.))" : "(?>" + any + ")";
}

std::string translate(const Token& token, bool is_unicode) {
  const std::string& text = token.text;
  if (token.kind == Token::character) return translate_character(text, is_unicode);
  if (is_unicode && (text == R"(\b)" || text == R"(\B)")) {
    return fmt::format("(?(?<{}[{}])(?![{}])|(?=[{}]))", text == R"(\b)" ? '=' : '!',
                       spelled_out('w', true), spelled_out('w', true), spelled_out('w', true));
  }
  // A digit after a back-reference is not part of it.
  const bool is_numbered = text.starts_with('\\') && text[1] <= '9';
  return is_numbered ? R"(\g{)" + text.substr(1) + "}" : text;
}

// Whether a repeat applies to something that can match the empty string, as in `(a*)*`.
bool repeats_empty_match(const std::vector<Token>& tokens) {
  struct Group {
    bool has_empty_alternative = false;
    bool is_empty_so_far = true;
    bool can_be_empty() const { return has_empty_alternative || is_empty_so_far; }
  };
  std::vector<Group> groups(1);
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Token::Kind kind = tokens[i].kind;
    if (kind == Token::open) {
      groups.emplace_back();
    } else if (kind == Token::bar) {
      groups.back() = {groups.back().can_be_empty()};
    } else {
      bool can_be_empty =
          kind == Token::close ? groups.back().can_be_empty() : kind == Token::other;
      if (kind == Token::close) groups.pop_back();
      if (i + 1 < tokens.size() && tokens[i + 1].kind == Token::repeat) {
        if (can_be_empty) return true;
        const std::string& repeat = tokens[++i].text;
        can_be_empty = repeat.find_first_of("*?") == 0 || repeat.starts_with("{0");
      }
      groups.back().is_empty_so_far &= can_be_empty;
    }
  }
  return false;
}

}  // namespace

// PCRE2 can resume a failed attempt only at a repeat or an alternative. So each of those is
// followed by a callout, `(?C)`, in which Backtracker counts the work. The callout is left out
// where it cannot matter: an outermost alternative is tried once at each place, a `?` at its start
// at most doubles the work, and a repeat at its end completes the match.
std::string pcre2_pattern(const PatternSource& source, bool is_unicode) {
  const std::vector<Token> tokens = tokens_of(source.text);
  std::string result;
  std::vector<bool> has_bar;  // For each group that is open.
  size_t start = 0;           // Of the outermost alternative.
  for (size_t i = 0; i < tokens.size(); ++i) {
    const auto& [text, kind] = tokens[i];
    if (kind == Token::open) has_bar.push_back(false);
    if (kind == Token::bar && has_bar.empty()) {
      start = i + 1;
    } else if (kind == Token::bar || kind == Token::close) {
      if (kind == Token::bar) has_bar.back() = true;
      if (has_bar.back()) result += "(?C)";
      if (kind == Token::close) has_bar.pop_back();
    }
    result += translate(tokens[i], is_unicode);
    if (kind != Token::repeat) continue;
    const bool is_last = i + 1 == tokens.size() || tokens[i + 1].kind == Token::bar;
    const bool is_harmless = has_bar.empty() && (is_last || (text[0] == '?' && i == start + 1));
    if (!is_harmless) result += "(?C)";
  }
  return result;
}

bool libraries_agree_on(const PatternSource& source) {
  // Only RE2 folds the case of a class such as \p{Lu}.
  const std::vector<Token> tokens = tokens_of(source.text);
  bool ignores_case = source.options.ignore_case;
  for (const auto& [text, kind] : tokens) {
    const auto holds = [&whole = text](const char* part) { return whole.find(part) != whole.npos; };
    ignores_case |= text.starts_with("(?") && !text.starts_with("(?P") && holds("i");
    if (ignores_case && (holds(R"(\p)") || holds(R"(\P)") || holds("[:"))) return false;
  }
  return !repeats_empty_match(tokens);
}

bool libraries_know(std::string_view escaped_text) {
  for (size_t at = 0; (at = skip_ascii(escaped_text, at)) < escaped_text.size();) {
    UChar32 c = 0;
    U8_NEXT_UNSAFE(escaped_text, at, c);
    // Unicode 14 left no gap in Latin or Cyrillic.
    if (c < 0x370 || (c >= 0x400 && c < 0x530)) continue;
    UVersionInfo age;
    u_charAge(c, age);
    if (age[0] == 0 || age[0] > 14) return false;
  }
  return true;
}

}  // namespace splitmr
