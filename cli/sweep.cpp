// splitmr sweep
#include <fmt/format.h>
#include <splitmr/detail/console.h>
#include <splitmr/detail/folder.h>
#include <splitmr/detail/temporary.h>
#include <splitmr/printable.h>
#include <splitmr/stop_on_signal.h>

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <set>

#include "cli/sweep/request.h"
#include "cli/sweep/results.h"
#include "frontend/check/reruns.h"
#include "frontend/report/report.h"
#include "laboratory/check/answers.h"
#include "laboratory/plans/plan_job.h"

namespace splitmr::cli {
namespace {

// Learns what the result of a run does not tell.
class Tally final : public Observer {
 public:
  void planned(const JobPlan& plan) override {
    if (plan.reduces == 0) part_of_split_.resize(plan.splits.maps());
  }

  void worked(const Work& work) override {
    if (work.phase == Phase::map && !part_of_split_.empty())
      part_of_split_[work.split_index] = work.task;
  }

  void heard(const Task& task, std::string_view message) override {
    print_message(fmt::format("[{}] {}\n", task.name(), message));
  }

  // Maps are numbered by length, so the order of their parts changes with the split size.
  std::vector<std::string> in_input_order(std::vector<std::string> parts) const {
    if (part_of_split_.empty()) return parts;
    std::vector<std::uint64_t> split_of_part(part_of_split_.size());
    for (std::uint64_t i = 0; i < part_of_split_.size(); ++i) split_of_part[part_of_split_[i]] = i;
    // Under -lazyOutput some are missing, so each is known by the number in its name.
    std::ranges::sort(parts, {}, [&](const std::string& path) {
      return split_of_part[std::stoull(path.substr(path.rfind('-') + 1))];
    });
    return parts;
  }

 private:
  std::vector<std::uint64_t> part_of_split_;
};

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

// A fault in the last combination is not to cost the time of all the others.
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

JobResult run_at(const Combination& combination, const SweepRequest& request,
                 const std::string& output, const std::stop_token& stop) try {
  const Steps steps = request.steps_at(combination);
  std::vector<Tally> tallies(steps.all.size());
  const std::vector<JobResult> results =
      rerun(steps, output, stop, [&](const Step& step) -> std::vector<Observer*> {
        return {&tallies[step.index.value_or(0)]};
      });
  JobResult result = total_of(results);
  result.reduce_records = results.front().reduce_records;
  result.parts = tallies.back().in_input_order(std::move(result.parts));
  return result;
} catch (const TaskFailed& failure) {
  throw with_replay_advice(failure, request.command_at(combination));
}

using Cause = SweepResults::Cause;

Cause cause_of_difference(const std::string& first, const std::string& other,
                          const std::stop_token& stop) {
  for (const std::string& output : {first, other})
    sort_answer({.inputs = {output}, .output = output + ".sorted", .binary = true, .stop = stop});
  const auto agree = [&](double share) {
    return compare_answers(first + ".sorted", other + ".sorted", {share}).size() == 0;
  };
  return agree(0) ? Cause::line_order : agree(Tolerance().share) ? Cause::rounding : Cause::splits;
}

// The first run's output stays, to be compared with each of the others. That run is repeated last,
// which shows what is chance, and gives it a time with warm caches, as the others have.
SweepResults run_all(const SweepRequest& request, const Command& common) {
  const StopOnSignal signals;
  const Temporary scratch = Temporary::private_folder(common.spec.temp_dir, signals.token());
  const std::string first_output = join_path(scratch.path(), "first");
  const std::string output = join_path(scratch.path(), "other");
  const std::vector<Combination> combinations = request.combinations();
  SweepResults results{request.steps_at({}).all.front().is_classic};
  JobResult first;
  for (const Combination& combination : combinations) {
    const std::string options = options_of(combination);
    if (!common.quiet)
      print_message(
          fmt::format("run {} of {}: {}\n", results.runs.size() + 1, combinations.size(), options));
    JobResult result =
        run_at(combination, request, results.runs.empty() ? first_output : output, signals.token());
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
        results.cause = cause_of_difference(first_output, output, signals.token());
      std::filesystem::remove_all(output);
    }
    results.runs.push_back(std::move(run));
  }
  if (combinations.size() > 1) {
    if (!common.quiet) print_message("the first again, to time it as the others were\n");
    const JobResult again = run_at(combinations.front(), request, output, signals.token());
    results.runs.front().seconds = again.seconds;
    if (results.cause == Cause::splits && results.first_to_differ() != nullptr &&
        first_difference(first.parts, again.parts))
      results.cause = Cause::chance;
  }
  if (!common.report.empty()) {
    write_report(common.report, first.plan->splits, signals.token(), [&](JsonWriter& json) {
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

  try {
    print(common.json ? json_of(results) : results.text());
  } catch (const BrokenPipe&) {
    // The status still tells whether the outputs agree.
  }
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
