#include "files/glob.h"

#include <fmt/format.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <optional>

#include "text/stray_bytes.h"

namespace splitmr {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::size_t max_expanded_bytes = 16 << 20;

// Removes the first character of `text`, which is not empty. A stray byte gives a negative number
// of its own, so that it lies in no range of characters.
int take_character(std::string_view& text) {
  std::size_t length = 0;
  const UChar32 character = read_character(text, length);
  text.remove_prefix(length);
  return is_stray_byte(character) ? stray_byte_base - character : character;
}

[[noreturn]] void malformed(std::string_view glob, std::string_view cause) {
  throw UsageError(fmt::format(
      "the glob {} is malformed: {}. Put \\ before a character that is meant literally.",
      printable(glob), cause));
}

// The first of `characters` at or after `from` that is neither escaped nor inside braces.
std::size_t find_outside_braces(std::string_view text, std::string_view characters,
                                std::size_t from) {
  int depth = 0;
  for (std::size_t i = from; i < text.size(); ++i) {
    if (depth == 0 && characters.find(text[i]) != npos) return i;
    if (text[i] == '\\') {
      ++i;
    } else if (text[i] == '{') {
      ++depth;
    } else if (text[i] == '}' && depth > 0) {
      --depth;
    }
  }
  return npos;
}

}  // namespace

std::vector<std::string> split_at_commas(std::string_view list) {
  std::vector<std::string> items;
  for (std::size_t start = 0;;) {
    const std::size_t comma = find_outside_braces(list, ",", start);
    items.emplace_back(list.substr(start, comma - start));
    if (comma == npos) return items;
    start = comma + 1;
  }
}

std::vector<std::string> expand_braces(std::string_view glob) {
  std::vector<std::string> done;
  std::vector<std::string> pending{std::string(glob)};
  std::size_t bytes = 0;
  while (!pending.empty()) {
    const std::string text = std::move(pending.back());
    pending.pop_back();
    const std::size_t open = find_outside_braces(text, "{", 0);
    if (open == npos) {
      done.push_back(text);
      continue;
    }
    const std::size_t close = find_outside_braces(text, "}", open + 1);
    if (close == npos) malformed(glob, "a { is never closed");
    for (const std::string& choice : split_at_commas(text.substr(open + 1, close - open - 1))) {
      pending.push_back(text.substr(0, open) + choice + text.substr(close + 1));
      bytes += pending.back().size();
      if (done.size() + pending.size() > max_glob_alternatives || bytes > max_expanded_bytes) {
        throw UsageError(fmt::format(
            "the glob {} expands to more than {} alternatives or {}. Use * or [] in place of {{}}.",
            printable(glob), with_commas(max_glob_alternatives), byte_size(max_expanded_bytes)));
      }
    }
  }
  return done;
}

std::string glob_for(std::string_view name) {
  std::string glob;
  for (const char c : name) {
    if (std::string_view("*?[{\\").find(c) != npos) glob += '\\';
    glob += c;
  }
  return glob;
}

Glob::Glob(std::string_view glob) {
  for (const std::string& alternative : expand_braces(glob)) {
    alternatives_.push_back(parse(alternative));
  }
  is_literal_ = is_literal_ && alternatives_.size() == 1;
}

Glob::Steps Glob::parse(std::string_view alternative) {
  Steps steps;
  for (std::string_view rest = alternative; !rest.empty();) {
    const char first = rest.front();
    if (first == '*' || first == '?' || first == '[') {
      is_literal_ = false;
      rest.remove_prefix(1);
      steps.push_back(first == '[' ? parse_set(rest, alternative)
                                   : Step{.is_star = first == '*', .is_negated = true});
      continue;
    }
    if (first == '\\') rest.remove_prefix(1);
    if (rest.empty()) malformed(alternative, "it ends in \\");
    const char* start = rest.data();
    const int character = take_character(rest);
    literal_.append(start, rest.data());
    steps.push_back({.ranges = {{character, character}}});
  }
  return steps;
}

Glob::Step Glob::parse_set(std::string_view& rest, std::string_view alternative) {
  const auto take = [&] {
    if (rest.starts_with('\\')) rest.remove_prefix(1);
    if (rest.empty()) malformed(alternative, "a [ is never closed");
    return take_character(rest);
  };
  Step set{.is_negated = rest.starts_with('^') || rest.starts_with('!')};
  if (set.is_negated) rest.remove_prefix(1);
  do {  // As in a shell, a ] that comes first is a member.
    Range range{};
    range.first = range.last = take();
    if (rest.starts_with('-') && !rest.starts_with("-]")) {
      rest.remove_prefix(1);
      range.last = take();
      if (range.last < range.first) malformed(alternative, "a range runs backwards");
    }
    set.ranges.push_back(range);
  } while (!rest.starts_with(']'));
  rest.remove_prefix(1);
  return set;
}

bool Glob::Step::accepts(int character) const {
  return is_negated != std::ranges::any_of(ranges, [&](Range range) {
           return range.first <= character && character <= range.last;
         });
}

bool Glob::matches(std::string_view name) const {
  return std::ranges::any_of(alternatives_, [&](const Steps& s) { return matches(s, name); });
}

// On a mismatch only the latest star need take one more character, so the time is at most the
// product of the two lengths.
bool Glob::matches(const Steps& steps, std::string_view name) {
  std::size_t step = 0;
  std::optional<std::size_t> after_star;
  std::string_view name_at_star;
  for (;;) {
    if (step < steps.size() && steps[step].is_star) {
      after_star = ++step;
      name_at_star = name;
    } else if (name.empty()) {
      return step == steps.size();
    } else if (step < steps.size() && steps[step].accepts(take_character(name))) {
      ++step;
    } else if (after_star) {
      take_character(name_at_star);
      name = name_at_star;
      step = *after_star;
    } else {
      return false;
    }
  }
}

}  // namespace splitmr
