#include "text/pattern_runs.h"

#include <splitmr/lines.h>

#include "text/mask_runs.h"
#include "text/stray_bytes.h"

namespace splitmr {

bool matches_runs(const PatternSource& source) {
  const std::vector<Token> tokens = tokens_of(source.text);
  return !source.needs_backtracking && tokens.size() == 2 && tokens[0].kind == Token::character &&
         tokens[1].text == "+";
}

RunFinder::RunFinder(Test is_member) : is_member_(std::move(is_member)) {
  for (int code = 0; code < 128; ++code) {
    const auto c = static_cast<signed char>(code);
    if (!is_member_(std::string(1, c))) continue;
    if (ascii_ranges_.empty() || ascii_ranges_.back().second != c - 1)
      ascii_ranges_.emplace_back(c, c);
    ascii_ranges_.back().second = c;
  }
}

std::uint64_t RunFinder::ascii_members(const char* bytes) const {
  std::uint64_t members = 0;
  for (const auto& range : ascii_ranges_) {
    const Bytes16 first = repeated(range.first);
    const Bytes16 last = repeated(range.second);
    members |= ~mask64(bytes, [&](Bytes16 b) { return (b < first) | (b > last); });
  }
  return members;
}

bool RunFinder::take_other(std::string_view text, std::size_t& at) {
  const std::size_t start = at;
  const auto character = static_cast<std::uint32_t>(read_character(text, at));
  others_.resize(remembered);
  std::uint32_t& entry = others_[character % remembered];
  if (entry / 2 != character)
    entry = 2 * character + (is_member_(text.substr(start, at - start)) ? 1 : 0);
  return entry % 2 == 1;
}

void RunFinder::find(std::string_view text, bool stops_at_line_ends, const Pattern::Found& found) {
  std::uint64_t carried = 0;  // the bytes of a member that began in the block before
  std::size_t decoded = 0;    // the end of the latest character outside ASCII
  const auto members_of = [&](const char* bytes, std::size_t base) {
    std::uint64_t members = ascii_members(bytes) | std::exchange(carried, 0);
    if (stops_at_line_ends) members &= ~line_end_mask({bytes, 64});
    for (std::uint64_t others = mask64(bytes, [](Bytes16 b) { return b < 0; }); others != 0;
         others &= others - 1) {
      const int bit = std::countr_zero(others);
      if (base + bit < decoded) continue;
      decoded = base + bit;
      if (!take_other(text, decoded)) continue;
      const __uint128_t whole = __uint128_t{(1U << (decoded - base - bit)) - 1} << bit;
      members |= static_cast<std::uint64_t>(whole);
      carried = static_cast<std::uint64_t>(whole >> 64);
    }
    return members;
  };
  for_each_run(text, members_of, found);
}

}  // namespace splitmr
