// The one table of the keys that splitmr knows. It drives parsing, `splitmr settings`, the
// reference in docs/settings.md and the test of conf/splitmr-default.xml.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace splitmr {

// One of the things that a key can choose, by its short name or by any of its Java classes.
struct Choice {
  std::string_view name;
  std::vector<std::string_view> classes = {};
};

struct SettingType {
  enum Kind {
    text,
    separator,  // text that is not empty
    flag,
    number,
    size,
    choice,
    unsupported,  // Hadoop's key would change the result: only `choices` change nothing
  };

  Kind kind = text;
  std::int64_t least = std::numeric_limits<std::int64_t>::min();
  std::int64_t most = std::numeric_limits<std::int64_t>::max();
  std::vector<Choice> choices = {};

  // The short name for a short name, or for a class with or without its package.
  std::optional<std::string_view> choose(std::string_view value) const;
  // "a number from 0 to 100,000", "hash or keyfield"
  std::string describe() const;
};

struct Setting {
  std::string_view key;
  std::vector<std::string_view> old_spellings;
  SettingType type;
  std::string_view default_value;  // empty if there is none
  std::string_view meaning;        // of an unsupported key: what to do instead
};

std::span<const Setting> setting_table();

// By any spelling; null for a key that splitmr does not know.
const Setting* find_setting(std::string_view key);

// Today's spelling, then the old ones. A key that splitmr does not know has only itself.
std::vector<std::string_view> spellings_of(std::string_view key);

// For "did you mean": the spelling of a supported key that differs from `key` only by a typo.
std::optional<std::string_view> near_miss(std::string_view key);
// Whether `typed` differs from `word` by at most one edit, ignoring letter case.
bool is_near(std::string_view typed, std::string_view word);
// "Did you mean NAME? ", with the one of `names` that is nearest to `typed`. Empty if none is near.
std::string did_you_mean(std::string_view typed, const std::vector<std::string>& names);

}  // namespace splitmr
