#include "frontend/report/reporter.h"

#include <splitmr/printable.h>
#include <splitmr/words.h>

#include <algorithm>
#include <cmath>

#include "frontend/report/report.h"
#include "laboratory/plans/plan_job.h"
#include "laboratory/report/plan_view.h"

namespace splitmr {
namespace {

constexpr std::size_t most_files = 40;
constexpr std::size_t most_results = 20;
constexpr std::uint64_t most_maps = 100'000;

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

}  // namespace

void Reporter::planned(const JobPlan& plan) {
  check_report_path(command_.report, plan.splits);
  timeline_.emplace(plan.threads);
  const MapNumbers numbers(plan.splits);
  for (std::uint64_t i = 0; plan.splits.maps() <= most_maps && i < plan.splits.maps(); ++i)
    maps_.push_back({numbers.of_split(i)});
  for (std::uint64_t i = 0; i < plan.reduces; ++i) reduces_.push_back({i});
}

void Reporter::progressed(Phase phase, std::uint64_t bytes, std::uint64_t /*total*/) {
  if (phase == Phase::map) bytes_read_ += bytes;
}

void Reporter::worked(const Work& work) {
  timeline_->add(work);
  result.seconds = work.end;
  if (work.counters == nullptr) return;
  result.counters.add(*work.counters);
  const bool is_map = work.phase == Phase::map;
  if (is_map && maps_.empty()) return;
  (is_map ? maps_[work.split_index] : reduces_[work.task]).records +=
      (*work.counters)[is_map ? Counter::map_input_records : Counter::reduce_input_records];
}

void Reporter::failed(const Work& work) {
  timeline_->add(work, work.phase == Phase::map ? "failed map" : "failed reduce");
  result.seconds = work.end;
}

bool Reporter::wants_records(const Task& task) {
  return command_.report_keys && (!task.is_map() || task.reduces == 0);
}

bool Reporter::saw(const Task& /*task*/, const StageRecord& record) {
  if (record.stage != Stage::output || !command_.report_keys) return false;
  const std::optional<double> number = number_in(record);
  if (!number) return true;
  if (top_results_.size() == most_results && -*number >= top_results_.rbegin()->first) return true;
  std::string line(whole_characters(record.key.substr(0, 100)));
  std::ranges::replace(line, '\t', ' ');
  top_results_.emplace(-*number, printable(line) + (record.key.size() > 100 ? "..." : ""));
  if (top_results_.size() > most_results) top_results_.erase(--top_results_.end());
  return true;
}

void Reporter::add_loads(JsonWriter& json, std::string_view name, const std::vector<Load>& loads) {
  json.object(name).array("tasks");
  for (const Load& load : loads) json.number("", load.task);
  json.end().array("records");
  for (const Load& load : loads) json.number("", load.records);
  json.end().end();
}

void Reporter::add_keys(JsonWriter& json) const {
  json.array("hot_keys");
  for (const HotKeys::Key& key : result.hot_keys.all())
    json.object()
        .text("key", key.text)
        .number("values", key.values)
        .number("reduce", key.reduce)
        .end();
  json.end().array("top_results");
  for (const auto& [negated, line] : top_results_)
    json.object().text("line", line).number("number", -negated).end();
  json.end();
}

void Reporter::write(JsonWriter& json) const {
  const JobPlan& plan = *result.plan;
  const bool has_pipe = std::ranges::any_of(plan.splits.files(), &InputFile::is_pipe);
  add_job(json, command_, plan, has_pipe ? bytes_read_ : plan.splits.total_bytes());
  ParquetLayout layout;
  layout.read_footers(plan.splits);
  add_plan(json, plan, layout, most_files);
  json.number("seconds", result.seconds)
      .number("shuffle_bytes", result.shuffle_bytes)
      .number("memory", plan.memory)
      .flag("folds", plan.traits.folds)
      .text("failure", failure);
  timeline_->write(json);
  add_loads(json, "map_loads", maps_);
  add_loads(json, "reduce_loads", reduces_);
  if (command_.report_keys) add_keys(json);

  json.array("counters");
  for (const auto& [name, value] : result.counters.all()) {
    // As text, since JavaScript's numbers lose digits past 2^53.
    json.object().text("name", printable(name)).text("value", std::to_string(value)).end();
  }
  json.end().array("notices");
  for (const std::string& notice : plan.notices) json.text("", notice);
  for (const std::string& notice : skipped_notices(plan.splits)) json.text("", notice);
  json.end();
}

}  // namespace splitmr
