// Finds keys and class names in the table of settings.
#include <splitmr/printable.h>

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
    // The first test is for a choice that is itself whitespace, such as a tab.
    if (value == option.name || lower_case(word) == option.name ||
        std::ranges::any_of(option.classes, is_meant)) {
      return option.name;
    }
  }
  return std::nullopt;
}

std::string SettingType::describe() const {
  if (kind == text) return "text";
  if (kind == separator) return "one byte or more";
  if (kind == flag) return "true or false";
  std::string range = least >= 0 ? " from " + with_commas(least) : "";
  if (most < INT32_MAX) range += " to " + with_commas(most);  // Java's own limit is left unsaid.
  if (kind == number) return "a number" + range;
  if (kind == size) return "a size" + range;
  std::string names;
  for (const Choice& option : choices) {
    if (!names.empty()) names += &option == &choices.back() ? " or " : ", ";
    names += printable(option.name);
  }
  return names;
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
