// The table of settings in words: for messages, and as the Markdown of docs/settings.md.
#include <fmt/format.h>
#include <splitmr/printable.h>

#include "settings/setting_table.h"

namespace splitmr {
namespace {

std::string as_code(std::string_view value) {
  if (value.empty()) return "";
  return value == "\t" ? "a tab" : fmt::format("`{}`", value);
}

std::string all_spellings(const Setting& setting) {
  std::string cell = as_code(setting.key);
  for (const std::string_view old : setting.old_spellings) cell += "<br>or " + as_code(old);
  return cell;
}

std::string class_rows(const Setting& setting) {
  std::string rows;
  for (const Choice& choice : setting.type.choices) {
    std::string classes;
    for (const std::string_view java : choice.classes) {
      classes += (classes.empty() ? "" : "<br>") + as_code(java);
    }
    if (!classes.empty()) rows += fmt::format("| `{}` | {} |\n", choice.name, classes);
  }
  return rows;
}

std::string range_of(const SettingType& type) {
  std::string range;
  if (type.least >= 0) range += " from " + with_commas(type.least);
  // Java's own limits are no news to anyone.
  if (type.most < std::numeric_limits<std::int32_t>::max())
    range += " to " + with_commas(type.most);
  return range;
}

}  // namespace

std::string SettingType::describe() const {
  if (kind == text) return "text";
  if (kind == separator) return "one byte or more";
  if (kind == flag) return "true or false";
  if (kind == number) return "a number" + range_of(*this);
  if (kind == size) return "a size" + range_of(*this);
  std::string names;
  for (const Choice& option : choices) {
    if (!names.empty()) names += &option == &choices.back() ? " or " : ", ";
    names += printable(option.name);
  }
  return names;
}

std::string settings_reference() {
  std::string known = "## Keys\n\n| Key | Takes | Default | Meaning |\n|---|---|---|---|\n";
  std::string classes = "## Class names\n\n| Short name | Classes |\n|---|---|\n";
  std::string refused = "## Refused keys\n\n| Key | Unless it is | Instead |\n|---|---|---|\n";
  for (const Setting& setting : setting_table()) {
    const SettingType& type = setting.type;
    if (type.kind == SettingType::unsupported) {
      refused += fmt::format("| {} | {} | {} |\n", all_spellings(setting),
                             type.choices.empty() ? "" : as_code(type.choices.front().name),
                             setting.meaning);
      continue;
    }
    const std::string_view value = setting.default_value;
    known += fmt::format("| {} | {} | {} | {} |\n", all_spellings(setting), type.describe(),
                         as_code(type.choose(value).value_or(value)), setting.meaning);
    classes += class_rows(setting);
  }
  return known + "\n" + classes + "\n" + refused;
}

}  // namespace splitmr
