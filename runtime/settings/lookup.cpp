// Finds keys and class names in the table of settings.
#include <algorithm>

#include "settings/setting_table.h"
#include "settings/value_text.h"

namespace splitmr {

std::optional<std::string_view> SettingType::choose(std::string_view value) const {
  const std::string_view word = trimmed(value);
  const auto is_meant = [word](std::string_view java) {
    return word == java || word == java.substr(java.rfind('.') + 1);
  };
  for (const Choice& option : choices) {
    // The first test is for a choice that is itself a blank.
    if (value == option.name || lower_case(word) == option.name ||
        std::ranges::any_of(option.classes, is_meant)) {
      return option.name;
    }
  }
  return std::nullopt;
}

const Setting* find_setting(std::string_view key) {
  for (const Setting& setting : setting_table()) {
    if (setting.key == key || std::ranges::count(setting.old_spellings, key) > 0) return &setting;
  }
  return nullptr;
}

std::vector<std::string_view> spellings_of(std::string_view key) {
  const Setting* setting = find_setting(key);
  if (setting == nullptr) return {key};
  std::vector<std::string_view> spellings = setting->old_spellings;
  spellings.insert(spellings.begin(), setting->key);
  return spellings;
}

}  // namespace splitmr
