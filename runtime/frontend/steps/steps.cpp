#include "frontend/steps/steps.h"

#include <fmt/format.h>
#include <splitmr/detail/folder.h>
#include <splitmr/printable.h>

#include <filesystem>

#include "engine/commit/committer.h"
#include "engine/commit/output_folder.h"
#include "frontend/steps/input_record.h"
#include "laboratory/plans/plan_job.h"

namespace splitmr {
namespace {

std::string output_of(std::size_t index, const std::string& folder) {
  return join_path(folder, fmt::format("step-{}", index + 1));
}

// The job's own input, which no output may replace. A job that starts later may do without it.
Plan plan_input(const Steps& steps) {
  if (steps.first == 0) return plan_job(steps.all.front()).splits;
  Listing listing;
  for (const std::string& input : steps.all.front().inputs) {
    try {
      Listing more = list_inputs({input}, {.recursive = true, .hidden = true, .binary = true});
      std::ranges::move(more.files, std::back_inserter(listing.files));
    } catch (const Error&) {
      if (status_of(input)) throw;
    }
  }
  return {std::move(listing), {}};
}

void refuse_to_replace_job_files(const std::string& output, const Steps& steps) {
  // Ends with a slash, so that a prefix is a whole folder. Empty if nothing is at `path`.
  const auto resolved = [](const std::string& path) {
    std::error_code error;
    return join_path(std::filesystem::canonical(path, error).native(), "");
  };
  const std::string replaced = resolved(output);
  if (replaced.empty()) return;
  for (const std::string& path : steps.job_files) {
    const std::string file = resolved(path);
    if (file.empty() || !(file.starts_with(replaced) || replaced.starts_with(file))) continue;
    throw Error(
        fmt::format("{} will not be replaced, because the job uses {}. Name another output.",
                    printable(output), printable(without_slashes(file))));
  }
}

// Checks every output, and then removes what an earlier run kept of the steps that are to run.
// Returns the record of the job's input.
std::string prepare_outputs(const Steps& steps, const std::stop_token& stop) {
  const Plan input = plan_input(steps);
  const Destination& output = steps.all.back().output;
  if (is_uri(output.path)) {
    is_to_be_replaced(output, input);
  } else if (Threads threads(1, stop); !output.is_standard_output()) {
    const Committer trial(output, input, threads);
  }
  std::string record =
      steps.first > 0
          ? check_input_record(output_of(steps.first - 1, steps.folder), steps.all.front())
          : input_record(steps.all.front(), input);
  std::vector<std::string> stale;
  for (std::size_t i = steps.first; !steps.folder.empty() && i + 1 < steps.all.size(); ++i) {
    const std::string kept = output_of(i, steps.folder);
    refuse_to_replace_job_files(kept, steps);
    if (link_status_of(kept) && !output.overwrite && !steps.is_resumed) {
      throw Error(fmt::format(
          "{} exists already. Add --from-step {} to use it, or --overwrite to replace it.",
          printable(kept), i + 2));
    }
    if (is_to_be_replaced({.path = kept, .overwrite = true}, input)) stale.push_back(kept);
  }
  for (const std::string& kept : stale) remove_output_folder(kept);
  return record;
}

}  // namespace

std::vector<JobResult> run_steps(const Steps& steps, const std::stop_token& stop,
                                 const std::function<JobResult(const Step&)>& run) {
  const Step& last = steps.all.back();
  if (!last.output.is_standard_output()) refuse_to_replace_job_files(last.output.path, steps);
  if (steps.all.size() == 1) return {run(last)};
  const std::string record = prepare_outputs(steps, stop);
  const std::unique_ptr<const Temporary> temporary(
      steps.folder.empty() ? new auto(Temporary::private_folder(last.resources.temp_dir, stop))
                           : nullptr);
  const std::string& folder = temporary ? temporary->path() : steps.folder;

  std::vector<JobResult> results;
  for (std::size_t i = steps.first; i < steps.all.size(); ++i) {
    Step step = steps.all[i];
    step.index = i;
    if (i > 0) {
      step.inputs = {output_of(i - 1, folder)};
      step.listing = {.binary = true};
    }
    if (i + 1 < steps.all.size()) {
      step.output = {.path = output_of(i, folder),
                     .format = step.output.format,
                     .sync = last.output.sync && !temporary,
                     .is_between_steps = true,
                     .marker_text = record};
    }
    results.push_back(run(step));
    if (temporary && i > 0) remove_output_folder(step.inputs.front());
  }
  return results;
}

JobResult total_of(const std::vector<JobResult>& steps) {
  JobResult total{.parts = steps.back().parts, .plan = steps.front().plan};
  for (const JobResult& step : steps) {
    total.maps += step.maps;
    total.reduces += step.reduces;
    total.counters.add(step.counters);
    total.shuffle_bytes += step.shuffle_bytes;
    total.shuffle_stored_bytes += step.shuffle_stored_bytes;
    total.failed_attempts += step.failed_attempts;
    total.seconds += step.seconds;
    total.map_seconds += step.map_seconds;
  }
  return total;
}

}  // namespace splitmr
