#include "frontend/report/reporter.h"

#include <splitmr/printable.h>

#include <algorithm>

#include "frontend/report/report.h"
#include "laboratory/plans/plan_job.h"
#include "laboratory/report/plan_view.h"

namespace splitmr {
namespace {

constexpr std::size_t most_files = 40;
constexpr std::uint64_t most_maps = 100'000;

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
  (is_map ? maps_[work.split_index] : reduces_[work.task])
      .add(work.piece,
           (*work.counters)[is_map ? Counter::map_input_records : Counter::reduce_input_records]);
}

void Reporter::Load::add(const Piece& piece, std::int64_t its_records) {
  records += its_records;
  places_done += piece.next_place - piece.place;
  if (piece.starts_part) first_place = piece.place;
  if (piece.ends_part) end_place = piece.next_place;
}

void Reporter::failed(const Work& work) {
  timeline_->add(work, work.phase == Phase::map ? "failed map" : "failed reduce");
  result.seconds = work.end;
}

bool Reporter::wants_records(const Task& task) {
  return command_.report_keys && keys_.wants_records(task);
}

bool Reporter::saw(const Task& task, const StageRecord& record) { return keys_.saw(task, record); }

void Reporter::add_loads(JsonWriter& json, std::string_view name,
                         const std::vector<Load>& loads) const {
  json.object(name).array("tasks");
  for (const Load& load : loads) json.number("", load.task);
  json.end().array("records");
  for (const Load& load : loads) json.number("", load.records);
  json.end().array("unfinished");
  for (const Load& load : loads) {
    if (!failure.empty() && !load.has_finished()) json.number("", load.task);
  }
  json.end().end();
}

void Reporter::write(JsonWriter& json) const {
  const JobPlan& plan = *result.plan;
  const bool has_pipe = std::ranges::any_of(plan.splits.files(), &InputFile::is_pipe);
  json.text("job", printable(command_.name) + (plan.index ? ", " + plan.name() : ""));
  add_job(json, command_, plan, has_pipe ? bytes_read_ : plan.splits.total_bytes());
  ParquetLayout layout;
  layout.read_footers(plan.splits);
  add_plan(json, plan, layout, most_files);
  json.number("seconds", result.seconds)
      .number("shuffle_bytes", result.shuffle_bytes)
      .number("memory", plan.memory)
      .number("sort_memory", plan.sort_memory)
      .flag("is_sort_memory_capped", plan.caps_sort_memory())
      .text("failure", failure);
  timeline_->write(json);
  add_loads(json, "map_loads", maps_);
  add_loads(json, "reduce_loads", reduces_);
  if (command_.report_keys) keys_.write(json, result.hot_keys);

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
