#include "text/pattern_syntax.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <optional>

#include "text/re2_text.h"
#include "text/stray_bytes.h"

namespace splitmr {
namespace {

// One character or class, in brackets or out of them. A \u may not be half of a surrogate pair.
constexpr std::string_view one_member =
    R"(\\[pPx]\{[^}]*\}|\\[pP].|\\x..|\\u(?:[^dD].|.[0-7])..|\\c[A-Z]|\\[0-7]{1,3}|\\.|.)";

Token::Kind kind_of(std::string_view text, bool is_character) {
  const bool is_back_reference =
      text.size() == 2 && text[0] == '\\' && text[1] >= '1' && text[1] <= '9';
  if (is_character) return is_back_reference ? Token::other : Token::character;
  if (text == "|") return Token::bar;
  if (text == ")") return Token::close;
  if (text.starts_with('(')) return text.ends_with(')') ? Token::other : Token::open;
  return text.find_first_of("*+?{") == 0 ? Token::repeat : Token::other;
}

// RE2's spelling of a token, where it has the construct but Java writes it in another way.
std::string in_re2_spelling(const Token& token) {
  if (token.text.starts_with("(?<") && token.text.ends_with('>')) {
    return "(?P" + token.text.substr(2);
  }
  if (token.kind != Token::character) return token.text;
  const CharacterClass set(token.text == R"(\h)" ? R"([\h])" : token.text);
  return set.rewrite([](const std::string& member) -> std::string {
    if (member == R"(\h)") return R"(\t\x{180E}\p{Zs})";
    if (member == R"(\e)") return R"(\x1B)";
    if (member.size() > 2 && member.starts_with(R"(\c)"))
      return fmt::format(R"(\x{:02X})", member[2] - '@');
    return member.size() > 2 && member.starts_with(R"(\u)") ? R"(\x{)" + member.substr(2) + "}"
                                                            : member;
  });
}

// What RE2 can take in a token's place. It matches at least what the token does.
std::string without_backtracking(const Token& token) {
  const std::string& text = token.text;
  if (token.kind == Token::repeat) return text.starts_with('+') ? "+" : "*";
  if (text == "(?>") return "(?:";
  if (token.kind == Token::open && (text.ends_with('=') || text.ends_with('!'))) return "(?:|";
  const bool is_lacking =
      token.kind == Token::other && RE2::PartialMatch(text, R"(^\\[1-9kRXZ]|^\(\?P=)");
  return is_lacking ? "(?s:.*)" : text;
}

// What is wrong with a pattern that RE2 takes, or nothing. Java gives most of these a meaning of
// its own, so to obey them would be to count something else than was meant.
std::string fault_of(const std::vector<Token>& tokens) {
  bool has_inner_class = false;
  for (const auto& [text, kind] : tokens) {
    if (text == R"(\C)") return R"(\C would cut characters apart)";
    if (text.starts_with("(?") && !text.starts_with("(?P") && text.find('U') != std::string::npos) {
      return R"(the flag U means one thing in Java and another in RE2; \w knows Unicode without )"
             "it, and a lazy repeat is written +? or *?";
    }
    if (text == "]" && has_inner_class) {
      return R"(a class cannot hold another class; write \[ for a plain bracket)";
    }
    if (!text.starts_with('[')) continue;
    const std::vector<std::string> members = CharacterClass(text).members;
    for (size_t i = 0; i + 1 < members.size(); ++i) {
      has_inner_class |= members[i] == "[";
      if (members[i] == "&" && members[i + 1] == "&") {
        return "classes cannot be joined with &&; list the characters that are wanted";
      }
    }
  }
  return "";
}

}  // namespace

PatternSource::PatternSource(std::string_view pattern, PatternOptions its_options)
    : quoted(shell_word(pattern)),
      options(its_options),
      text(escape_stray_bytes(pattern).value_or(std::string(pattern))) {
  text = options.is_literal ? RE2::QuoteMeta(text) : rewrite(text, in_re2_spelling);
  const std::vector<Token> tokens = tokens_of(text);
  // `[0-9]*` starts a search at every byte, only to find empty matches that nobody wants.
  if (tokens.size() == 2 && tokens[0].kind == Token::character && tokens[1].text == "*") {
    text = tokens[0].text + "+";
  }

  // RE2 checks every pattern, so that what only PCRE2 knows does not become part of the dialect.
  std::optional<RE2> re2(std::in_place, text, re2_options(options));
  needs_backtracking = !re2->ok();
  if (needs_backtracking) re2.emplace(rewrite(text, without_backtracking), re2_options(options));
  if (const std::string& error = re2->error(); !re2->ok()) {
    const bool quotes_the_user = pattern.find(re2->error_arg()) != std::string_view::npos;
    refuse(printable(quotes_the_user ? error : error.substr(0, error.find(':'))));
  }
  if (const std::string fault = fault_of(tokens); !fault.empty()) refuse(fault);

  group_names.resize(re2->NumberOfCapturingGroups());
  for (const auto& [number, name] : re2->CapturingGroupNames()) group_names[number - 1] = name;
  if (options.group < 0 || options.group > std::ssize(group_names)) {
    throw UsageError(fmt::format(
        "the pattern {} has no group {}. Give --group 0 for the whole match, or the number of a "
        "pair of parentheses, of which it has {}.",
        quoted, options.group, group_names.size()));
  }

  // RE2 merges alternatives of one character each, and loses the A of `[a-z]|[aA]` as it does so.
  // An empty group keeps them apart.
  re2_text = rewrite(re2->pattern(), [](const Token& token) {
    return token.kind == Token::bar ? "(?:)|" : token.text;
  });
}

void PatternSource::refuse(std::string_view fault) const {
  throw UsageError(
      fmt::format("cannot use the pattern {}: {}. To match a character such as ( itself, put \\ "
                  "before it. grep's -F takes the whole pattern as plain text.",
                  quoted, fault));
}

RE2::Options re2_options(PatternOptions options) {
  RE2::Options result(RE2::Quiet);
  result.set_case_sensitive(!options.ignore_case);
  return result;
}

std::vector<Token> tokens_of(std::string_view source) {
  static const RE2 token(
      R"((?s)\\Q(.*?)(?:\\E|$))"
      // Groups, assertions and repeats. RE2 takes other braces than these as plain characters.
      R"(|(\(\?(?:<?[=!]|>|P?<[^>]*>|P=\w+\)|[a-zU-]*[:)])|[()|^$]|\\[AzZbBCRX]|\\k<\w+>)"
      R"(|(?:[*+?]|\{(?:0|[1-9]\d{0,8})(?:,(?:0|[1-9]\d{0,8})?)?\})[?+]?))"
      R"(|(\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]|)" +
      std::string(one_member) + ")");
  static const RE2 any("(?s)(.)");
  std::vector<Token> tokens;
  re2::StringPiece rest = for_re2(source);
  re2::StringPiece quoted;
  for (std::string other, character; RE2::Consume(&rest, token, &quoted, &other, &character);) {
    if (other.empty() && character.empty()) {
      // Even an empty quote separates its neighbours.
      tokens.push_back({R"(\Q\E)"});
      while (RE2::Consume(&quoted, any, &character)) {
        tokens.push_back({RE2::QuoteMeta(character), Token::character});
      }
    } else {
      tokens.push_back({other + character, kind_of(other + character, other.empty())});
    }
  }
  return tokens;
}

std::string rewrite(std::string_view source,
                    const std::function<std::string(const Token&)>& change) {
  std::string result;
  for (const Token& token : tokens_of(source)) result += change(token);
  return result;
}

CharacterClass::CharacterClass(std::string_view token)
    : has_brackets(token.size() > 1 && token.starts_with('[')),
      is_negated(token.starts_with("[^")) {
  if (has_brackets) {
    static const RE2 member(R"((?s)(\[:\^?\w+:\]|)" + std::string(one_member) + ")");
    token.remove_prefix(is_negated ? 2 : 1);
    re2::StringPiece rest(token.data(), token.size() - 1);
    for (std::string text; RE2::Consume(&rest, member, &text);) members.push_back(text);
  } else {
    members.emplace_back(token);
  }
  for (const std::string& member : members) {
    if (is_class_name(member)) names += member[1];
  }
}

std::string CharacterClass::rewrite(
    const std::function<std::string(const std::string&)>& change) const {
  std::string inside;
  for (const std::string& member : members) inside += change(member);
  return has_brackets ? (is_negated ? "[^" : "[") + inside + "]" : inside;
}

bool is_class_name(std::string_view member) {
  return member.size() == 2 && member[0] == '\\' && member.find_first_of("wWdDsS") == 1;
}

}  // namespace splitmr
