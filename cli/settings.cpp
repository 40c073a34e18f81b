// splitmr settings
#include <fmt/format.h>
#include <splitmr/detail/console.h>
#include <splitmr/detail/json.h>
#include <splitmr/printable.h>

#include <algorithm>

#include "cli/commands.h"
#include "settings/setting_table.h"

namespace splitmr::cli {
namespace {

// Those in force, and the known keys that have no value.
std::vector<Settings::Entry> all_entries(const Settings& settings) {
  std::vector<Settings::Entry> entries = settings.entries();
  for (const Setting& known : setting_table()) {
    const bool is_listed = std::ranges::count(entries, known.key, &Settings::Entry::key) > 0;
    if (!is_listed && known.type.kind != SettingType::unsupported) {
      entries.push_back({std::string(known.key), "", "unset"});
    }
  }
  std::ranges::sort(entries, {}, &Settings::Entry::key);
  return entries;
}

std::string_view meaning_of(std::string_view key) {
  const Setting* known = find_setting(key);
  return known != nullptr ? known->meaning
                          : "splitmr does not read this key. It is passed to the job.";
}

}  // namespace

int settings(const Arguments& arguments) {
  CommandLine line({"splitmr settings [options]",
                    "Lists every setting that a job with these options would use: its value, where "
                    "the value came from, and what it means.",
                    "splitmr settings\nsplitmr settings -conf mapred-site.xml --max-split 64m"});
  Command command;
  add_job_options(line, command);
  if (const Arguments extra = line.parse(arguments, 0); !extra.empty()) {
    throw UsageError(
        fmt::format("settings takes only options, and not {}. Use -conf to read a file.",
                    printable(extra.front())));
  }
  for (const std::string& notice : command.spec.settings.check(true)) print_notice(notice);

  Printer out;
  JsonWriter json([&](std::string_view text) { out.print(text); });
  if (command.json) json.object().array("settings");
  for (const auto& [key, value, source] : all_entries(command.spec.settings)) {
    if (command.json) {
      json.object().text("key", key).text("value", value).text("source", source);
      json.text("meaning", meaning_of(key)).end();
    } else {
      out.print(fmt::format("{}{}  ({})\n    {}\n", printable(key),
                            source == "unset" ? "" : " = " + printable(value), printable(source),
                            meaning_of(key)));
    }
  }
  if (command.json) json.end().end();
  out.flush();
  return 0;
}

}  // namespace splitmr::cli
