// splitmr sweep
#include <fmt/format.h>
#include <splitmr/detail/console.h>
#include <splitmr/printable.h>
#include <splitmr/stop_on_signal.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "cli/sweep/request.h"
#include "cli/sweep/results.h"
#include "frontend/check/reruns.h"
#include "frontend/report/progress.h"
#include "frontend/report/report.h"
#include "laboratory/plans/plan_job.h"

namespace splitmr::cli {
namespace {

// Maps are numbered by length, so the order of a map-only job's parts changes with the split size.
void put_in_input_order(std::vector<std::string>& parts, const Plan& plan) {
  const MapNumbers numbers(plan);
  std::vector<std::uint64_t> split_of_part(plan.maps());
  for (std::uint64_t i = 0; i < plan.maps(); ++i) split_of_part[numbers.of_split(i)] = i;
  // Under -lazyOutput some parts are missing, so each is known by the number in its name.
  std::ranges::sort(parts, {}, [&](const std::string& path) {
    return split_of_part[std::stoull(path.substr(path.rfind('-') + 1))];
  });
}

double reduce_skew(const std::vector<std::int64_t>& records) {
  const double total = std::accumulate(records.begin(), records.end(), 0.0);
  return total > 0 ? std::ranges::max(records) * records.size() / total : 1;
}

double map_skew(const Plan& plan) {
  // Not the files' total: the nline format leaves each file's last byte out of its splits.
  double total = 0;
  for (const Plan::Series& series : plan.series()) total += series.count * series.split_length;
  if (total == 0) return 1;
  const double longest =
      std::ranges::max(plan.series(), {}, &Plan::Series::split_length).split_length;
  return longest * plan.maps() / total;
}

bool uses_split_size(const JobPlan& plan) {
  return !plan.sizes.no_split && plan.format->cutting() == Cutting::by_size;
}

bool have_same_splits(const Plan& a, const Plan& b) {
  const auto is_same = [](const Chunk& x, const Chunk& y) {
    return x.start == y.start && x.length == y.length && x.file->path == y.file->path;
  };
  if (a.maps() != b.maps()) return false;
  for (std::uint64_t i = 0; i < a.maps(); ++i) {
    if (!std::ranges::equal(a.split(i).chunks, b.split(i).chunks, is_same)) return false;
  }
  return true;
}

// Plans every run first, so that a mistake in the last one shows before any time is spent.
void check_every_run(const SweepRequest& request) {
  std::set<std::string> told;
  for (const Combination& combination : request.combinations()) {
    const JobPlan plan = plan_job(request.steps_at(combination).all.front());
    check_map_limit(plan);
    refuse_pipes(plan.splits, "a sweep");
    if (!request.command().report.empty()) check_report_path(request.command().report, plan.splits);

    std::vector<std::string> notices = skipped_notices(plan.splits);
    notices.insert(notices.end(), plan.notices.begin(), plan.notices.end());
    // What --maps found is in the table, and needs a reason only if it is not what was asked.
    if (plan.maps == plan.splits.maps()) {
      told.insert(plan.solution.begin(), plan.solution.end());
    }
    for (const std::string& notice : notices) {
      if (told.insert(notice).second) print_notice(notice);
    }
  }
}

JobResult run_at(const Combination& combination, const SweepRequest& request, const Reruns& reruns,
                 std::string_view output) try {
  TaskMessages messages;
  const std::vector<JobResult> results =
      reruns.run(output, request.steps_at(combination),
                 [&](const Step& /*step*/) { return std::vector<Observer*>{&messages}; });
  JobResult result = total_of(results);
  result.reduce_records = results.front().reduce_records;
  if (results.back().reduces == 0) put_in_input_order(result.parts, results.back().plan->splits);
  return result;
} catch (const TaskFailed& failure) {
  throw with_replay_advice(failure, request.command_at(combination));
}

using Cause = SweepResults::Cause;

// The outputs "first" and "other" differ as bytes. Compares them as `splitmr check` would.
Cause cause_of_difference(const Reruns& reruns) {
  for (const std::string name : {"first", "other"})
    reruns.sort(name + ".sorted", {.inputs = {reruns.path_of(name)}, .binary = true});
  const auto agree = [&](double share) {
    return reruns.compare("first.sorted", "other.sorted", {share}).size() == 0;
  };
  return agree(0) ? Cause::line_order : agree(Tolerance().share) ? Cause::rounding : Cause::splits;
}

// The first run's output stays, to be compared with each of the others. That run is repeated last,
// to find out whether the job depends on chance, and to time it with warm caches like the others.
SweepResults run_all(const SweepRequest& request, const Command& common) {
  const StopOnSignal signals;
  const Step first_step = request.steps_at({}).all.front();
  const Reruns reruns(first_step.resources, signals.token());
  const std::vector<Combination> combinations = request.combinations();
  SweepResults results{first_step.is_classic};
  JobResult first;
  for (const Combination& combination : combinations) {
    const std::string options = options_of(combination);
    if (!common.quiet)
      print_message(
          fmt::format("run {} of {}: {}\n", results.runs.size() + 1, combinations.size(), options));
    JobResult result =
        run_at(combination, request, reruns, results.runs.empty() ? "first" : "other");
    const Plan& plan = result.plan->splits;
    SweepRun run{options,
                 plan.maps(),
                 plan.split_size(),
                 result.seconds,
                 result.shuffle_bytes,
                 map_skew(plan),
                 reduce_skew(result.reduce_records)};
    run.uses_split_size = uses_split_size(*result.plan);
    if (results.runs.empty()) {
      first = std::move(result);
    } else {
      run.difference = first_difference(first.parts, result.parts);
      run.has_first_splits = have_same_splits(first.plan->splits, plan);
      if (run.difference && results.first_to_differ() == nullptr)
        results.cause = cause_of_difference(reruns);
    }
    results.runs.push_back(std::move(run));
  }
  if (combinations.size() > 1) {
    if (!common.quiet) print_message("the first again, to time it as the others were\n");
    const JobResult again = run_at(combinations.front(), request, reruns, "other");
    results.runs.front().seconds = again.seconds;
    if (results.cause == Cause::splits && results.first_to_differ() != nullptr &&
        first_difference(first.parts, again.parts))
      results.cause = Cause::chance;
  }
  if (!common.report.empty()) {
    write_report(common.report, first.plan->splits, signals.token(), [&](JsonWriter& json) {
      json.text("job", printable(common.name)).flag("has_steps", first.plan->index.has_value());
      add_job(json, common, *first.plan, first.plan->splits.total_bytes());
      results.add_members(json, /*with_records=*/false);
    });
  }
  return results;
}

std::string json_of(const SweepResults& results) {
  std::string text;
  JsonWriter json([&](std::string_view piece) { text += piece; });
  results.add_members(json.object().flag("classic", results.is_classic), /*with_records=*/true);
  json.end();
  return text;
}

}  // namespace

int sweep(const Arguments& arguments) {
  SweepRequest request(arguments);
  check_every_run(request);
  const Command& common = request.command();
  const SweepResults results = run_all(request, common);

  print_verdict(common.json ? json_of(results) : results.text());
  if (!common.quiet && !common.report.empty()) {
    print_message(fmt::format("wrote a report to {}\n", printable(common.report)));
  }
  const SweepRun* other = results.first_to_differ();
  if (other == nullptr) return 0;
  throw Error(fmt::format("the output at {} differs from that at {}, first at line {}.",
                          other->options, results.runs.front().options,
                          with_commas(other->difference->line)));
}

}  // namespace splitmr::cli
