#include "text/pattern_syntax.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <vector>

#include "text/re2_text.h"
#include "text/stray_bytes.h"

namespace splitmr {
namespace {

std::vector<Token> tokens_of(std::string_view source) {
  static const RE2 token(
      R"((?s)\\Q(.*?)(?:\\E|$))"
      // Groups, repeats and assertions. RE2 takes other braces than these as plain characters.
      R"(|(\(\?P?<[^>]*>|\(\?[a-zU-]*[:)]|[()|^$*+?]|\\[AzbBC])"
      R"(|\{(?:0|[1-9]\d{0,8})(?:,(?:0|[1-9]\d{0,8})?)?\}))"
      R"(|(\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\])"
      R"(|\\[pPx]\{[^}]*\}|\\[pP].|\\x..|\\[0-7]{1,3}|\\.|.))");
  static const RE2 any("(?s)(.)");
  std::vector<Token> tokens;
  re2::StringPiece rest = for_re2(source);
  re2::StringPiece quoted;
  for (std::string other, character; RE2::Consume(&rest, token, &quoted, &other, &character);) {
    if (other.empty() && character.empty()) {
      // Even an empty quote parts its neighbours.
      tokens.push_back({R"(\Q\E)"});
      while (RE2::Consume(&quoted, any, &character)) {
        tokens.push_back({RE2::QuoteMeta(character), true});
      }
    } else {
      tokens.push_back({other + character, other.empty()});
    }
  }
  return tokens;
}

// `[^a\]]` has `a` and `\]`.
std::vector<std::string> members_of(std::string_view brackets) {
  static const RE2 member(R"((?s)(\[:\^?\w+:\]|\\.|.))");
  brackets.remove_prefix(brackets.starts_with("[^") ? 2 : 1);
  re2::StringPiece rest(brackets.data(), brackets.size() - 1);
  std::vector<std::string> members;
  for (std::string text; RE2::Consume(&rest, member, &text);) members.push_back(text);
  return members;
}

// What is wrong with a pattern that RE2 refused. RE2's own words for the features that it lacks
// are "invalid escape sequence" and the like.
std::string fault_of(const RE2& re2) {
  const std::string& part = re2.error_arg();
  const auto has = [&](const char* regex) { return RE2::PartialMatch(re2.pattern(), regex); };
  const bool is_bad_group = part.starts_with("(?");
  if (RE2::FullMatch(part, R"(\\[1-9gk].*)") || (is_bad_group && has(R"(\(\?P=)"))) {
    return "RE2's dialect has no back-references";
  }
  if (is_bad_group && has(R"(\(\?<?[=!])")) {
    return "RE2's dialect has no look-around (look-ahead or look-behind); match the context too, "
           "and choose a part with --group";
  }
  if (part.starts_with("(?<")) return "a named group is written (?P<name>...)";
  if (part.starts_with("(?>") || (re2.error_code() == RE2::ErrorRepeatOp && part.ends_with('+'))) {
    return "RE2's dialect has no possessive repeats or atomic groups";
  }
  if (re2.error_code() == RE2::ErrorRepeatSize) {
    return "the bounds of a repeat must be in order and at most 1,000, nested repeats multiplied";
  }
  return printable(re2.error());
}

// What is wrong with a pattern that RE2 takes, or nothing. Java gives most of these a meaning of
// its own, so to obey them would be to count something else than was meant.
std::string fault_of(const std::vector<Token>& tokens) {
  bool has_inner_class = false;
  for (const auto& [text, is_character] : tokens) {
    if (text == R"(\C)") return R"(\C would cut characters apart)";
    if (text.starts_with("(?") && !text.ends_with('>') && text.find('U') != std::string::npos) {
      return R"(the flag U means one thing in Java and another in RE2; \w knows Unicode without )"
             "it, and a lazy repeat is written +? or *?";
    }
    if (text == "]" && has_inner_class) {
      return R"(RE2's dialect has no class inside a class; write \[ for a plain bracket)";
    }
    if (!text.starts_with('[')) continue;
    const std::vector<std::string> members = members_of(text);
    for (size_t i = 0; i + 1 < members.size(); ++i) {
      has_inner_class |= members[i] == "[";
      if (members[i] == "&" && members[i + 1] == "&") {
        return "RE2's dialect has no && between classes; list the characters that are wanted";
      }
    }
  }
  return "";
}

}  // namespace

std::string checked_source(std::string_view pattern, PatternOptions options) {
  std::string source = escape_stray_bytes(pattern).value_or(std::string(pattern));
  if (options.is_literal) source = RE2::QuoteMeta(source);
  RE2::Options re2_options(RE2::Quiet);
  re2_options.set_case_sensitive(!options.ignore_case);
  const RE2 re2(source, re2_options);
  const std::vector<Token> tokens = tokens_of(re2.ok() ? source : "");
  if (const std::string fault = re2.ok() ? fault_of(tokens) : fault_of(re2); !fault.empty()) {
    throw UsageError(
        fmt::format("cannot use the pattern {}: {}. To match a character such as ( itself, put \\ "
                    "before it. grep's -F takes the whole pattern as plain text.",
                    shell_word(pattern), fault));
  }
  if (const int groups = re2.NumberOfCapturingGroups();
      options.group < 0 || options.group > groups) {
    throw UsageError(fmt::format(
        "the pattern {} has no group {}. Give --group 0 for the whole match, or the number of a "
        "pair of parentheses, of which it has {}.",
        shell_word(pattern), options.group, groups));
  }

  // `[0-9]*` starts a search at every byte, only to find empty matches that nobody wants.
  if (tokens.size() == 2 && tokens[0].is_character && tokens[1].text == "*") {
    return tokens[0].text + "+";
  }
  // RE2 merges alternatives of one character each, and loses the A of `[a-z]|[aA]` as it does so.
  // An empty group keeps them apart.
  return rewrite(source,
                 [](const Token& token) { return token.text == "|" ? "(?:)|" : token.text; });
}

std::string rewrite(std::string_view source,
                    const std::function<std::string(const Token&)>& change) {
  std::string result;
  for (const Token& token : tokens_of(source)) result += change(token);
  return result;
}

CharacterClass::CharacterClass(std::string_view token) : is_negated(token.starts_with("[^")) {
  const bool has_brackets = token.starts_with('[');
  for (const std::string& member :
       has_brackets ? members_of(token) : std::vector{std::string(token)}) {
    const bool is_name = member.size() == 2 && member[0] == '\\' &&
                         std::string_view("wWdDsS").find(member[1]) != std::string_view::npos;
    if (is_name) names += member[1];
    // An empty class stays in a name's place, or `[a\w-z]` would become a range.
    rest += is_name ? R"(\P{Any})" : member;
  }
  if (has_brackets) rest = (is_negated ? "[^" : "[") + rest + "]";
}

}  // namespace splitmr
