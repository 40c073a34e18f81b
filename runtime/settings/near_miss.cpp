// Finds the key that a mistyped one stands for.
//
// Hadoop's keys share long prefixes, so a typo is measured against the words that differ and not
// against the whole key: mapreduce.job.mpas is one, and mapreduce.job.tags is not.
#include <algorithm>
#include <string>
#include <vector>

#include "settings/setting_table.h"
#include "settings/value_text.h"

namespace splitmr {
namespace {

constexpr std::size_t max_edits = 2;
constexpr std::size_t short_word = 5;  // up to this many letters, two edits make another word

// Without the differences that cost nothing: case, and _ or - for a dot.
std::string plain(std::string_view key) {
  std::string result = lower_case(key);
  std::ranges::replace_if(
      result, [](char c) { return c == '_' || c == '-'; }, '.');
  return result;
}

// Whether that many insertions, deletions, replacements or swaps of neighbours make them equal.
bool is_within(std::size_t edits, std::string_view a, std::string_view b) {
  if (a.size() > b.size() + edits || b.size() > a.size() + edits) return false;
  const std::size_t same = std::ranges::mismatch(a, b).in1 - a.begin();
  a.remove_prefix(same);
  b.remove_prefix(same);
  if (a.empty() || b.empty()) return true;
  if (edits == 0) return false;
  const auto rest_fits = [&](std::size_t from_a, std::size_t from_b) {
    return is_within(edits - 1, a.substr(from_a), b.substr(from_b));
  };
  const bool is_swap = a.size() > 1 && b.size() > 1 && a[0] == b[1] && a[1] == b[0];
  return rest_fits(1, 1) || rest_fits(1, 0) || rest_fits(0, 1) || (is_swap && rest_fits(2, 2));
}

// The length of the words of `known` that `typed` does not share at either end.
std::size_t differing_length(std::string_view typed, std::string_view known) {
  const std::size_t same_start = std::ranges::mismatch(typed, known).in2 - known.begin();
  const std::size_t same_end =
      std::mismatch(typed.rbegin(), typed.rend(), known.rbegin(), known.rend()).second -
      known.rbegin();
  const std::size_t start = known.substr(0, same_start).rfind('.') + 1;
  const std::size_t end = known.find('.', std::max(start, known.size() - same_end));
  return std::min(end, known.size()) - start;
}

// The edits from one to the other, if they are few enough to be a typo.
std::optional<std::size_t> typo_edits(std::string_view typed, std::string_view known) {
  if (!is_within(max_edits, typed, known)) return std::nullopt;
  if (is_within(1, typed, known)) return typed == known ? 0 : 1;
  if (differing_length(typed, known) <= short_word) return std::nullopt;
  return max_edits;
}

// People mix the two generations of keys, as in mapred.job.reduces and mapreduce.reduce.tasks.
std::string with_other_prefix(const std::string& key) {
  if (key.starts_with("mapred.")) return "mapreduce" + key.substr(key.find('.'));
  if (key.starts_with("mapreduce.")) return "mapred" + key.substr(key.find('.'));
  return key;
}

// Each supported spelling, with its plain() form.
std::vector<std::pair<std::string_view, std::string>> make_candidates() {
  std::vector<std::pair<std::string_view, std::string>> candidates;
  for (const Setting& setting : setting_table()) {
    if (setting.type.kind == SettingType::unsupported) continue;
    for (const std::string_view spelling : spellings_of(setting.key))
      candidates.emplace_back(spelling, plain(spelling));
  }
  return candidates;
}

}  // namespace

bool is_near(std::string_view typed, std::string_view word) {
  return is_within(1, lower_case(typed), word);
}

std::string did_you_mean(std::string_view typed, const std::vector<std::string>& names) {
  const auto stem = [](std::string_view name) {
    return plain(name.substr(std::min(name.find_first_not_of('-'), name.size())));
  };
  const std::string wanted = stem(typed);
  // After the typos come names that are the start of the other, and then those inside the other.
  const auto distance = [&](const std::string& name) -> std::size_t {
    const std::string known = stem(name);
    if (std::min(known.size(), wanted.size()) < 2) return SIZE_MAX;
    for (std::size_t edits = 0; edits <= (wanted.size() > 4 ? max_edits : 1); ++edits) {
      if (is_within(edits, wanted, known)) return edits;
    }
    const std::size_t start = std::min(known.find(wanted), wanted.find(known));
    return start == known.npos ? SIZE_MAX : max_edits + (start == 0 ? 1 : 2);
  };
  const auto nearest = std::ranges::min_element(names, {}, distance);
  if (nearest == names.end() || distance(*nearest) == SIZE_MAX) return "";
  return "Did you mean " + *nearest + "? ";
}

std::optional<std::string_view> near_miss(std::string_view key) {
  static const auto candidates = make_candidates();
  const std::string typed = plain(key);
  const std::string renamed = with_other_prefix(typed);
  std::optional<std::string_view> best;
  std::size_t fewest = max_edits + 1;
  for (const auto& [spelling, known] : candidates) {
    const auto edits = renamed == known ? 0 : typo_edits(typed, known);
    if (edits && *edits < fewest) {
      fewest = *edits;
      best = spelling;
    }
  }
  return best;
}

}  // namespace splitmr
