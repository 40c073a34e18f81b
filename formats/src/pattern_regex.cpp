// The search for every match in one text, and the messages for bad patterns.
#include "pattern_regex.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <optional>
#include <vector>

#include "splitmr/error.h"
#include "splitmr/printable.h"
#include "stray_bytes.h"

namespace splitmr {
namespace {

using namespace std::chrono_literals;

// The text with surrogates for its stray bytes, or nothing if it has none. RE2 matches no stray
// byte, not even with a dot, but takes a surrogate as any other character.
std::optional<std::string> escape(std::string_view text) {
  std::string escaped;
  size_t copied = 0;
  for (size_t at = 0; (at = skip_ascii(text, at)) < text.size();) {
    const UChar32 character = read_character(text, at);
    if (!is_stray_byte(character)) continue;
    escaped += text.substr(copied, at - 1 - copied);
    append_utf8(escaped, character);
    copied = at;
  }
  if (copied == 0) return std::nullopt;
  escaped += text.substr(copied);
  return escaped;
}

std::string unescape(std::string_view escaped) {
  std::string text;
  for (size_t at = 0; at < escaped.size();) {
    UChar32 character = 0;
    U8_NEXT_UNSAFE(escaped, at, character);
    append_original(text, character);
  }
  return text;
}

// A valid pattern, rewritten to find the same matches without two of RE2's weaknesses.
std::string rewritten(const std::string& pattern) {
  static const RE2 token(R"((?s)(\\Q.*?(?:\\E|$)|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]|.))");
  std::string result;
  size_t tokens = 0;
  re2::StringPiece rest(pattern);
  for (std::string part; RE2::Consume(&rest, token, &part); ++tokens) {
    // RE2 merges alternatives of one character each, and loses the A of `[a-z]|[aA]` as it does
    // so. An empty group keeps them apart.
    if (part == "|") part = "(?:)|";
    // `[0-9]*` starts a search at every byte, only to find empty matches that nobody wants.
    if (part == "*" && tokens == 1 && rest.empty() && !result.starts_with("\\Q")) part = "+";
    result += part;
  }
  return result;
}

std::string source_of(std::string_view pattern, PatternOptions options, Regex::Scope scope) {
  std::string source = escape(pattern).value_or(std::string(pattern));
  if (options.is_literal) source = RE2::QuoteMeta(source);
  // A bad pattern stays as it is, since the message quotes it.
  if (RE2(source, RE2::Quiet).ok()) source = rewritten(source);
  return scope == Regex::Scope::lines ? "(?m)" + source : source;
}

RE2::Options re2_options(PatternOptions options, Regex::Scope scope) {
  RE2::Options result(RE2::Quiet);
  result.set_case_sensitive(!options.ignore_case);
  result.set_never_nl(scope == Regex::Scope::lines);
  return result;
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

// \C matches one byte, so it could cut a surrogate in two. RE2 refuses \c where it would obey \C,
// and ignores both inside \Q...\E.
bool matches_single_bytes(const RE2& re2) {
  std::string changed = re2.pattern();
  return RE2::GlobalReplace(&changed, R"(\\C)", R"(\\c)") > 0 && !RE2(changed, re2.options()).ok();
}

// One search takes linear time, but all of them together need not: in a long run of x, `x*y|x`
// reads to the end before it settles for each single x. RE2 does not tell how far it read, so this
// watches for searches that take much longer than their progress explains.
class Watchdog {
 public:
  void before_search() {
    // The clock costs more than most searches, so it only samples them until one is slow.
    is_timing_ = ++searches_ % 251 == 0 || wasted_ > 0s;
    if (is_timing_) start_ = processor_time();
  }

  // Whether to give up.
  bool after_search(size_t progress) {
    if (!is_timing_) return false;
    const auto fair = 20us + 1us * static_cast<int64_t>(progress);
    wasted_ += std::max(processor_time() - start_ - fair, 0ns);
    return wasted_ > 3s;
  }

 private:
  static std::chrono::nanoseconds processor_time() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1s + time.tv_nsec * 1ns;
  }

  size_t searches_ = 0;
  bool is_timing_ = false;
  std::chrono::nanoseconds start_{};
  std::chrono::nanoseconds wasted_{};
};

}  // namespace

Regex::Regex(std::string_view pattern, PatternOptions options, Scope scope)
    : re2_(source_of(pattern, options, scope), re2_options(options, scope)), group_(options.group) {
  if (!re2_.ok() || matches_single_bytes(re2_)) {
    throw UsageError(fmt::format(
        "cannot use the pattern {}: {}. Change it, or add -F to search for it as plain text.",
        shell_word(pattern), re2_.ok() ? R"(\C would cut characters apart)" : fault_of(re2_)));
  }
  if (const int groups = re2_.NumberOfCapturingGroups(); group_ < 0 || group_ > groups) {
    throw UsageError(fmt::format(
        "the pattern {} has no group {}. Give --group 0 for the whole match, or the number of a "
        "pair of parentheses, of which it has {}.",
        shell_word(pattern), group_, groups));
  }
}

void Regex::find(std::string_view text, const Pattern::Found& found) const {
  if (const auto escaped = escape(text)) {
    find_in_utf8(*escaped, [&](std::string_view match) { found(unescape(match)); });
  } else {
    find_in_utf8(text, found);
  }
}

void Regex::find_in_utf8(std::string_view text, const Pattern::Found& found) const {
  // Most jobs want the whole match, which needs no allocation.
  re2::StringPiece whole;
  std::vector<re2::StringPiece> several(group_ == 0 ? 0 : group_ + 1);
  re2::StringPiece* const groups = group_ == 0 ? &whole : several.data();
  Watchdog watchdog;
  for (size_t at = 0; at < text.size();) {
    watchdog.before_search();
    if (!re2_.Match(text, at, text.size(), RE2::UNANCHORED, groups, group_ + 1)) return;
    const size_t end = groups[0].data() + groups[0].size() - text.data();
    if (watchdog.after_search(end - at)) {
      throw Error(
          "the pattern is too slow for a very long record: it reads far ahead before each match. "
          "Bound its repeats, as in .{0,100} for .*, or cut the record up with --delimiter.");
    }
    if (!groups[group_].empty()) found({groups[group_].data(), groups[group_].size()});
    at = groups[0].empty() ? end + 1 : end;
  }
}

}  // namespace splitmr
