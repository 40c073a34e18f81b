// Finds what is wrong with the settings before a job starts, and what deserves a notice.
#include <fmt/format.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>
#include <splitmr/settings.h>

#include <algorithm>
#include <array>

#include "settings/setting_table.h"
#include "settings/value_text.h"

namespace splitmr {
namespace {

// A C++ job has its own partitioner and order, and ships no files, so it would silently ignore
// these keys.
constexpr std::array only_for_streaming = {
    keys::partitioner,        keys::partitioner_options, keys::partition_fields, keys::comparator,
    keys::comparator_options, keys::cache_files,         keys::cache_archives};

void refuse_unless_harmless(const Setting& setting, std::string_view name, std::string_view value) {
  if (trimmed(value).empty() && setting.type.choices.empty()) return;
  if (setting.type.choose(value)) return;
  const std::string harmless = setting.type.describe();
  throw UsageError(fmt::format(
      "{} is {}, which would change the result and which splitmr does not implement. {} Remove the "
      "setting{}.",
      name, excerpt_of(value), setting.meaning,
      harmless.empty() ? "" : ", or set it to " + harmless));
}

}  // namespace

std::vector<std::string> Settings::check(bool reads_stream_keys) const {
  std::vector<std::string> notices = file_notices_;
  for (const Values* values : {&from_command_line_, &from_files_}) {
    for (const auto& [key, value] : *values) {
      if (find_setting(key) != nullptr) {
        check_value(key, reads_stream_keys);
      } else if (const auto meant = near_miss(key)) {
        notices.push_back(fmt::format("{} is not a key that splitmr knows; did you mean {}?",
                                      value.name(), *meant));
      }
    }
  }
  for (const auto& [key, value] : from_command_line_) {
    if (const auto lock = final_in_.find(key);
        lock != final_in_.end() && !files_say(key, value.text)) {
      notices.push_back(fmt::format("{} is final in {}, but the command line beats any file.",
                                    value.name(), printable(lock->second)));
    }
    if (key.ends_with("separator") && value.text == "\\t") {
      notices.push_back(fmt::format(
          R"({} is a backslash and a t, as in Hadoop. For a tab, write $'\t'.)", value.name()));
    }
    if (key == keys::compress_codec && !flag(keys::compress)) {
      notices.push_back(
          fmt::format("{} has no effect unless {} is true.", value.name(), keys::compress));
    }
  }
  return notices;
}

void Settings::check_value(std::string_view key, bool reads_stream_keys) const {
  // Clusters name Snappy here and leave compression off.
  if (key == keys::compress_codec && !flag(keys::compress)) return;
  // Only the combine format would read the minimums per node and per rack.
  if (key.starts_with(keys::min_split) && key != keys::min_split &&
      text(keys::input_format) != "combine")
    return;

  const Setting& setting = *find_setting(key);
  const Value value = *in_force(key);
  switch (setting.type.kind) {
    case SettingType::unsupported:
      refuse_unless_harmless(setting, value.name(), value.text);
      break;
    case SettingType::flag:
      flag(key);
      break;
    case SettingType::number:
    case SettingType::size:
      number(key);
      break;
    default:
      text(key);
  }

  if (!reads_stream_keys && std::ranges::count(only_for_streaming, key) > 0 &&
      text(key) != setting.type.choose(setting.default_value).value_or("")) {
    throw UsageError(
        fmt::format("{} is only for Streaming jobs. Remove the setting, or use splitmr streaming.",
                    value.name()));
  }
}

}  // namespace splitmr
