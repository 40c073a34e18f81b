#include "frontend/report/report_keys.h"

#include <splitmr/printable.h>
#include <splitmr/words.h>

#include <algorithm>
#include <cmath>

#include "engine/job/job_plan.h"

namespace splitmr {
namespace {

constexpr std::size_t most_results = 20;
constexpr std::size_t longest_key = 100;
// Counting every record would make a large job many times slower, and its timeline false.
constexpr std::int64_t most_map_records = 500'000;
constexpr std::size_t most_map_keys = 30'000;

std::string shown(std::string_view key) {
  std::string text(key.size() > longest_key ? whole_characters(key.substr(0, longest_key)) : key);
  std::ranges::replace(text, '\t', ' ');
  return printable(text) + (key.size() > longest_key ? "..." : "");
}

// The integer that the job wrote first; or, where it writes only text, the last field that is a
// number.
std::optional<double> number_in(const StageRecord& record) {
  std::string_view line = record.value.empty() ? record.key : record.value;
  for (;;) {
    const std::size_t tab = line.rfind('\t');
    const std::optional<double> number = to_number<double>(line.substr(tab + 1));
    if (number && std::isfinite(*number)) return number;
    if (tab == line.npos) return std::nullopt;
    line = line.substr(0, tab);
  }
}

void add_keys(JsonWriter& json, std::string_view name, const HotKeys& keys) {
  json.array(name);
  for (const HotKeys::Key& key : keys.all())
    json.object()
        .text("key", key.text)
        .number("values", key.values)
        .number("reduce", key.reduce)
        .end();
  json.end();
}

}  // namespace

bool ReportKeys::counts_map_output(const Task& task) const {
  return (task.job->traits.folds || task.job->traits.combines) && task.reduces > 0 &&
         task.attempt == 0 && map_records_ < most_map_records;
}

bool ReportKeys::wants_records(const Task& task) const {
  return !task.is_map() || task.reduces == 0 || counts_map_output(task);
}

bool ReportKeys::saw(const Task& task, const StageRecord& record) {
  if (record.stage == Stage::output) {
    rank_result(record);
    return true;
  }
  if (record.stage != Stage::map_output || !counts_map_output(task)) return false;
  ++map_records_;
  const std::string_view key = record.group.empty() ? record.key : record.group;
  ++map_keys_[std::string(key.substr(0, longest_key + 1))];
  // A full table evicts its rarest keys, so that a hot key late in the input is found too.
  if (map_keys_.size() < most_map_keys) return true;
  for (std::int64_t rare = 1; map_keys_.size() > most_map_keys / 2; ++rare)
    std::erase_if(map_keys_, [&](const auto& entry) { return entry.second <= rare; });
  has_dropped_keys_ = true;
  return true;
}

void ReportKeys::rank_result(const StageRecord& record) {
  const std::optional<double> number = number_in(record);
  if (!number || (top_results_.size() == most_results && -*number >= top_results_.rbegin()->first))
    return;
  // The page gives the number too, so a line that is just a key and that number shows the key.
  const std::size_t tab = record.key.find('\t');
  const bool is_pair =
      tab != record.key.npos && to_number<double>(record.key.substr(tab + 1)) == number;
  top_results_.emplace(-*number, shown(is_pair ? record.key.substr(0, tab) : record.key));
  if (top_results_.size() > most_results) top_results_.erase(--top_results_.end());
}

void ReportKeys::write(JsonWriter& json, const HotKeys& at_reduces) const {
  add_keys(json, "hot_keys", at_reduces);
  HotKeys at_maps;
  for (const auto& [key, records] : map_keys_) {
    if (at_maps.would_take(records)) at_maps.add({shown(key), records});
  }
  add_keys(json, "hot_map_keys", at_maps);
  json.flag("has_dropped_keys", has_dropped_keys_);
  json.number("counted_map_records", map_records_).array("top_results");
  for (const auto& [negated, line] : top_results_)
    json.object().text("line", line).number("number", -negated).end();
  json.end();
}

}  // namespace splitmr
