// The table of settings agrees with itself, with conf/splitmr-default.xml and with the manual.
#include "settings/setting_table.h"

#include <fmt/format.h>

#include <fstream>
#include <set>
#include <sstream>

#include "settings_checks.h"

namespace splitmr {
namespace {

std::string read_file(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path).rdbuf();
  return bytes.str();
}

TEST(Table, EverySpellingIsOneKeysAndEveryDefaultIsValid) {
  std::set<std::string_view> seen;
  for (const Setting& setting : setting_table()) {
    for (const std::string_view spelling : spellings_of(setting.key)) {
      EXPECT_TRUE(seen.insert(spelling).second) << spelling;
      EXPECT_EQ(find_setting(spelling), &setting);
    }
    if (!setting.default_value.empty()) {
      EXPECT_EQ(refusal_of(setting.key, setting.default_value), "");
    }
  }
}

TEST(Table, TheDefaultsFileHoldsEveryDefaultAndChangesNothing) {
  const std::string path = SPLITMR_SOURCE_DIR "/conf/splitmr-default.xml";
  Settings settings;
  settings.load(path);
  EXPECT_EQ(settings.check(), Notices{});

  const auto defaults = Settings().entries();
  const auto loaded = settings.entries();
  ASSERT_EQ(loaded.size(), defaults.size());
  for (std::size_t i = 0; i < loaded.size(); ++i) {
    const auto& [key, value, source] = loaded[i];
    EXPECT_EQ(value, defaults[i].value) << key;
    EXPECT_FALSE(settings.is_set(key)) << key;
    if (key == keys::maps) {  // it stands in a comment
      EXPECT_TRUE(holds(read_file(path), fmt::format("{}</name>\n    <value>{}<", key, value)));
    } else {
      EXPECT_EQ(source, path) << key;
    }
  }
}

std::string as_code(std::string_view value) {
  if (value.empty()) return "";
  return value == "\t" ? "a tab" : fmt::format("`{}`", value);
}

std::string all_spellings(const Setting& setting, const std::string& separator) {
  std::string cell = as_code(setting.key);
  for (const std::string_view old : setting.old_spellings) cell += separator + as_code(old);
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

// Neighbouring keys that have the same advice share one row.
std::string refused_keys() {
  std::string text =
      "## Refused keys\n\nThese keys would change the result in Hadoop, and splitmr does not "
      "implement them. Setting one is an error, with exit status 2.\n\n"
      "| What to do | Keys and old names |\n|---|---";
  std::string_view advice;
  for (const Setting& setting : setting_table()) {
    if (setting.type.kind != SettingType::unsupported) continue;
    text += setting.meaning == advice ? "<br>" : fmt::format(" |\n| {} | ", setting.meaning);
    advice = setting.meaning;
    text += all_spellings(setting, ", ");
    if (!setting.type.choices.empty())
      text += fmt::format(" (unless {})", as_code(setting.type.choices.front().name));
  }
  return text + " |\n";
}

// The table in Markdown, as it stands in docs/settings.md.
std::string settings_reference() {
  std::string known =
      "## Keys\n\n| Key and old names | Takes | Default | Meaning |\n|---|---|---|---|\n";
  std::string classes = "## Class names\n\n| Short name | Classes |\n|---|---|\n";
  for (const Setting& setting : setting_table()) {
    const SettingType& type = setting.type;
    if (type.kind == SettingType::unsupported) continue;
    const std::string_view value = setting.default_value;
    known += fmt::format("| {} | {} | {} | {} |\n", all_spellings(setting, "<br>"), type.describe(),
                         as_code(type.choose(value).value_or(value)), setting.meaning);
    classes += class_rows(setting);
  }
  return known + "\n" + classes + "\n" + refused_keys();
}

TEST(Table, TheManualEndsWithTheReference) {
  const std::string path = SPLITMR_SOURCE_DIR "/docs/settings.md";
  const std::string manual = read_file(path);
  const std::string expected = manual.substr(0, manual.find("## Keys\n")) + settings_reference();
  if (std::getenv("SPLITMR_UPDATE_DOCS") != nullptr) std::ofstream(path) << expected;
  EXPECT_TRUE(read_file(path) == expected)
      << "docs/settings.md differs from the table. To regenerate it, run this test with "
         "SPLITMR_UPDATE_DOCS=1.";
}

}  // namespace
}  // namespace splitmr
