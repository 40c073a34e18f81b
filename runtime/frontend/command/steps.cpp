// From a command to the steps that the engine runs.
#include <fmt/format.h>
#include <splitmr/printable.h>

#include <algorithm>

#include "frontend/command/command.h"
#include "laboratory/faults/faults.h"

namespace splitmr {
namespace {

std::vector<std::string> job_files_of(const Command& command, const std::vector<Step>& steps) {
  std::vector<std::string> files = command.job_files;
  files.emplace_back("/proc/self/exe");
  for (const GivenOption& option : command.given) {
    if (option.name == "conf") files.push_back(*option.value);
  }
  // A -conf file may include others.
  for (const Step& step : steps) {
    for (const auto& [key, value, source] : step.settings.entries()) {
      if (source != "default" && source != "command line") files.push_back(source);
    }
  }
  return files;
}

Step make_checked_step(const std::shared_ptr<const Program>& program, JobSpec spec) {
  check_fields(spec);
  return make_step(program, spec);
}

}  // namespace

JobSpec for_later_step(JobSpec spec) {
  for (const std::string_view key : {keys::input_format, keys::delimiter, keys::max_line_length})
    spec.settings.unset(key);
  spec.format = nullptr;
  spec.table = {};
  spec.select = {};
  spec.record_start.clear();
  spec.no_split = false;
  spec.maps.reset();
  return spec;
}

Steps steps_of(const Command& command) {
  const Step last = make_checked_step(command.program, command.spec);
  Steps steps{{},
              command.steps_folder,
              command.from_step - 1,
              std::ranges::count(command.given, "from-step", &GivenOption::name) > 0};
  for (const auto& [program, spec] : command.earlier_steps)
    steps.all.push_back(make_checked_step(program, spec));
  steps.all.push_back(last);
  steps.job_files = job_files_of(command, steps.all);
  if (steps.first >= steps.all.size()) {
    throw UsageError(fmt::format("there is no step {} to start from: the job has {}.",
                                 command.from_step, count_of(steps.all.size(), "step")));
  }
  if (steps.first > 0 && steps.folder.empty())
    throw UsageError("--from-step reads what an earlier run kept. Add that run's --steps DIR.");

  Step& reader = steps.all.front();
  reader.inputs = last.inputs;
  reader.listing.include = last.listing.include;
  reader.listing.exclude = last.listing.exclude;
  reader.listing.encoding = last.listing.encoding;
  reader.listing.hidden = last.listing.hidden;
  reader.listing.binary |= last.listing.binary;
  reader.listing.recursive |= last.listing.recursive;
  for (Step& step : steps.all) {
    step.resources = last.resources;
    step.is_classic = last.is_classic;
    if (command.drops_combiner) step.drop_combiner();
  }
  fail_first_attempts(steps.all[steps.first], command.failing);
  return steps;
}

}  // namespace splitmr
