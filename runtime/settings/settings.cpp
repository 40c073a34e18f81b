// Which value a key has: the command line's, else the files', else the table's default. Values are
// kept as text and parsed when asked for, so a bad value that is later replaced does no harm.
#include <fmt/format.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>
#include <splitmr/settings.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "settings/setting_table.h"
#include "settings/value_text.h"
#include "settings/variables.h"
#include "settings/xml.h"

namespace splitmr {
namespace {

std::string_view todays_spelling(std::string_view key) {
  const Setting* setting = find_setting(key);
  return setting != nullptr ? setting->key : key;
}

std::string_view default_of(std::string_view key) {
  const Setting* setting = find_setting(key);
  return setting != nullptr ? setting->default_value : "";
}

// A key that splitmr does not know has no limits, so number() takes any size for it.
const SettingType& type_of(std::string_view key) {
  static const SettingType unknown;
  const Setting* setting = find_setting(key);
  return setting != nullptr ? setting->type : unknown;
}

[[noreturn]] void refuse(std::string_view name, std::string_view value, const SettingType& type) {
  throw UsageError(
      fmt::format("{} is {}, but takes {}.", name, excerpt_of(value), type.describe()));
}

}  // namespace

void Settings::set(std::string_view key, std::string_view value) {
  key = trimmed(key);
  if (key.empty()) throw UsageError("a setting has no key. Write it as -D key=value.");
  from_command_line_[std::string(todays_spelling(key))] = {std::string(value), std::string(key),
                                                           ""};
}

void Settings::set(std::string_view key, std::int64_t value) { set(key, std::to_string(value)); }

void Settings::unset(std::string_view key) {
  const std::string& name = *unset_.emplace(todays_spelling(trimmed(key))).first;
  from_command_line_.erase(name);
  from_files_.erase(name);
}

void Settings::load(const std::string& path, std::uint64_t memory) {
  Configuration configuration = read_configuration(path, memory, memory_);
  memory_ = configuration.memory;
  for (std::string& notice : configuration.notices) file_notices_.push_back(std::move(notice));
  for (Property& property : configuration.properties) {
    const std::string key(todays_spelling(property.name));
    if (unset_.contains(key)) continue;
    Value value{std::move(property.value), std::move(property.name), property.file};
    // On a cluster these are two keys, and it is HDFS's that sizes the splits.
    const auto earlier = from_files_.find(key);
    if (value.spelling == "fs.local.block.size" && earlier != from_files_.end() &&
        earlier->second.spelling != value.spelling) {
      continue;
    }
    const auto lock = final_in_.find(key);
    if (lock == final_in_.end()) {
      if (property.is_final) final_in_[key] = property.file;
      // As in Hadoop, an empty <value> sets nothing, although it can be final.
      if (!value.text.empty()) from_files_[key] = std::move(value);
    } else if (!value.text.empty() && !files_say(key, value.text)) {
      file_notices_.push_back(fmt::format("{} is ignored, because {} makes it final.", value.name(),
                                          printable(lock->second)));
    }
  }
}

std::string environment_name(std::string_view key) {
  std::string name(key);
  std::ranges::replace_if(
      name, [](unsigned char c) { return c > 127 || std::isalnum(c) == 0; }, '_');
  return name;
}

void Settings::inherit_environment() {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string name(text.substr(0, text.find('=')));
    from_environment_[name] = {std::string(text.substr(text.find('=') + 1)), name, ""};
  }
}

bool Settings::is_set(std::string_view key) const {
  const Value* value = find(key);
  if (value == nullptr) return false;
  return value->file.empty() || value->text != default_of(key) ||
         todays_spelling(key) == keys::maps;
}

std::string Settings::text(std::string_view key, std::string_view fallback) const {
  const std::optional<Value> value = in_force(key);
  if (!value) return std::string(fallback);
  const SettingType& type = type_of(key);
  if (type.kind == SettingType::choice) {
    if (const auto name = type.choose(value->text)) return std::string(*name);
    throw UsageError(fmt::format("{} is {}, which splitmr does not have. Choose {}.", value->name(),
                                 excerpt_of(value->text), type.describe()));
  }
  if (type.kind == SettingType::separator && value->text.empty()) refuse(value->name(), "", type);
  return value->text;
}

std::int64_t Settings::number(std::string_view key, std::int64_t fallback) const {
  const std::optional<Value> value = in_force(key);
  if (!value) return fallback;
  const SettingType& type = type_of(key);
  if (type.kind == SettingType::number) {
    return parse_number(value->text, value->name(), type.least, type.most);
  }
  const std::int64_t size = parse_size(value->text, value->name());
  if (size < type.least) refuse(value->name(), value->text, type);
  return size;
}

bool Settings::flag(std::string_view key, bool fallback) const {
  const std::optional<Value> value = in_force(key);
  if (!value) return fallback;
  const std::string word = lower_case(trimmed(value->text));
  if (word != "true" && word != "false") refuse(value->name(), value->text, {SettingType::flag});
  return word == "true";
}

std::vector<Settings::Entry> Settings::entries() const {
  std::map<std::string_view, Entry> by_key;
  for (const Setting& setting : setting_table()) {
    if (setting.default_value.empty()) continue;
    by_key[setting.key] = {std::string(setting.key), std::string(setting.default_value), "default"};
  }
  // A key that only the job knows stays as written if replacing its ${name}s would not end, or
  // once all such replacing has taken as many bytes as a file may hold.
  std::size_t replaced_bytes = 0;
  for (const auto& [key, value] : from_files_) {
    if (from_command_line_.contains(key)) continue;
    std::optional<std::string> text;
    if (find_setting(key) != nullptr) {
      text = in_force(key)->text;
    } else if (replaced_bytes < max_xml_size) {
      text = try_expand(value);
      replaced_bytes += text ? text->size() : max_replaced_bytes;
    }
    by_key[key] = {key, text.value_or(value.text), value.file};
  }
  for (const auto& [key, value] : from_command_line_) {
    by_key[key] = {key, value.text, "command line"};
  }

  std::vector<Entry> all;
  all.reserve(by_key.size());
  for (auto& [key, entry] : by_key) all.push_back(std::move(entry));
  return all;
}

std::string Settings::Value::name() const {
  return printable(spelling) + (file.empty() ? "" : " in " + printable(file));
}

const Settings::Value* Settings::find(std::string_view key) const {
  key = todays_spelling(key);
  for (const Values* values : {&from_command_line_, &from_files_}) {
    if (const auto found = values->find(key); found != values->end()) return &found->second;
  }
  if (from_environment_.empty() || find_setting(key) != nullptr) return nullptr;
  const auto found = from_environment_.find(environment_name(key));
  return found != from_environment_.end() ? &found->second : nullptr;
}

bool Settings::files_say(std::string_view key, std::string_view text) const {
  const auto found = from_files_.find(key);
  return found != from_files_.end() && found->second.text == text;
}

std::optional<Settings::Value> Settings::in_force(std::string_view key) const {
  const Value* value = find(key);
  if (value == nullptr) {
    if (default_of(key).empty()) return std::nullopt;
    return Value{std::string(default_of(key)), std::string(key), ""};
  }
  if (auto text = try_expand(*value)) return Value{std::move(*text), value->spelling, value->file};
  throw UsageError(fmt::format(
      "{} has a ${{name}} that leads back to itself, or to more than {} replacements or {}. Write "
      "the value out.",
      value->name(), max_replacements, byte_size(max_replaced_bytes)));
}

std::optional<std::string> Settings::try_expand(const Value& value) const {
  if (value.file.empty()) return value.text;
  return replace_variables(value.text, [this](std::string_view name) -> std::optional<Variable> {
    if (const Value* other = find(name)) return Variable{other->text, other->file.empty()};
    if (!default_of(name).empty()) return Variable{default_of(name), true};
    return std::nullopt;
  });
}

}  // namespace splitmr
