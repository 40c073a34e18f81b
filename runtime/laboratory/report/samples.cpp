#include "laboratory/report/samples.h"

#include <fmt/format.h>
#include <splitmr/printable.h>

#include <algorithm>

#include "engine/job/job_plan.h"

namespace splitmr {
namespace {

constexpr std::int64_t most_grouped = 100'000;  // Watching a record costs more than reducing it.

// Quoted if it could be taken for the punctuation around it.
std::string shown(std::string_view text, bool has_quotes = false) {
  if (text.size() > 80) return excerpt_of(text, 80);
  return has_quotes || text.find_first_of(" ,()[]\"") == std::string_view::npos ? printable(text)
                                                                                : in_quotes(text);
}

// The tabs between a line's fields stay tabs.
std::string shown_line(std::string_view line) {
  if (line.size() > 80) return shown(line);
  std::string spaced(line);
  std::ranges::replace(spaced, '\t', ' ');
  return printable(spaced) == spaced ? std::string(line) : in_quotes(line);
}

std::string shown(const StageRecord& record, bool has_quotes) {
  if (record.stage == Stage::output) return shown_line(record.key);
  if (record.stage == Stage::map_input)
    return fmt::format("({}, {})", shown(record.key), shown(record.value));
  if (record.value.empty()) return "(" + shown(record.key, has_quotes) + ")";
  return fmt::format("({}, {})", shown(record.key, has_quotes), shown(record.value, has_quotes));
}

// Returns whether the sample takes more records.
bool add_to_groups(TaskSample& task, const StageRecord& record, bool has_quotes) {
  if (task.last_group_is_cut || task.groups.size() > Samples::most_records) return false;
  if (record.starts_group || task.groups.empty())
    task.groups.push_back({shown(record.key, has_quotes)});
  SampleGroup& group = task.groups.back();
  if (group.values.size() < Samples::most_records)
    group.values.push_back(shown(record.value, has_quotes));
  ++group.size;
  task.last_group_is_cut = ++task.grouped == most_grouped;
  return true;
}

std::uint64_t place_of(const Task& task) { return task.is_map() ? task.split_index : task.id; }

}  // namespace

TaskSample* Samples::find(bool is_map, std::uint64_t place) {
  return place < most_tasks ? &(is_map ? maps : reduces)[place] : nullptr;
}

bool Samples::wants_records(const Task& task) {
  TaskSample* sample = find(task.is_map(), place_of(task));
  if (sample == nullptr) return false;
  // A retry starts afresh.
  *sample = {fmt::format("{} {}", task.is_map() ? "map" : "reduce", task.id), task.id, task.split};
  return true;
}

bool Samples::saw(const Task& task, const StageRecord& record) {
  TaskSample* sample = find(task.is_map(), place_of(task));
  if (sample == nullptr) return false;
  std::vector<SampleRecord>& records = sample->records[record.stage];
  const bool has_quotes = task.job->has_json_text;
  const bool takes_more = records.size() < most_records;
  if (takes_more) records.push_back({shown(record, has_quotes), record.partition});
  return record.stage == Stage::reduce_input ? add_to_groups(*sample, record, has_quotes)
                                             : takes_more;
}

void Samples::worked(const Work& work) {
  if (work.counters == nullptr) return;
  const bool is_map = work.phase == Phase::map;
  TaskSample* sample = find(is_map, is_map ? work.split_index : work.task);
  if (sample != nullptr) sample->counters = *work.counters;
}

}  // namespace splitmr
