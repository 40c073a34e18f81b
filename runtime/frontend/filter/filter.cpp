#include "frontend/filter/filter.h"

#include <fmt/format.h>
#include <splitmr/detail/console.h>
#include <splitmr/printable.h>

#include <algorithm>

#include "laboratory/plans/plan_job.h"

namespace splitmr {
namespace {

void report(const Counters& counters) {
  std::string lines;
  for (const auto& [whole_name, value] : counters.all()) {
    if (value == 0) continue;
    std::string name = printable(whole_name);
    std::ranges::replace(name, ',', ';');  // Hadoop has no way to escape one.
    if (const std::size_t dot = name.find('.'); dot != std::string::npos) {
      name[dot] = ',';
    } else {
      name.insert(0, "splitmr,");
    }
    lines += fmt::format("reporter:counter:{},{}\n", name, value);
  }
  print_message(lines);
}

}  // namespace

void run_filter(const Command& command, Step step, const RunControl& control) {
  refuse_options(command, {"-o", "then", "fail", "explain", "keep", "report", "replay", "json"},
                 "--stream, which is one task and not a whole run");
  step.resources.threads = 1;
  step.is_classic = true;  // A task is whole here, as it is in Hadoop.
  if (command.stream != Stream::map && !step.inputs.empty()) {
    throw UsageError(
        fmt::format("--stream reduce reads standard input and prints its result. Leave out {}.",
                    printable(step.inputs.front())));
  }
  if (step.inputs.empty()) step.maps.reset();
  if (step.inputs.empty() && command.stream == Stream::map) step.inputs = {"-"};
  step.output.path = "-";
  // What a task has printed cannot be taken back, so any retry is for whoever started this process.
  step.map_attempts = step.reduce_attempts = 1;
  JobPlan plan = plan_job(step);
  const Assignment assignment = assign_by_hadoop(command, plan);

  check_map_limit(plan);
  JobRun run(plan, control);
  run.begin_tasks();
  (command.stream == Stream::reduce ? filter_reduce : filter_map)(run, assignment);
  plan.program->end_tasks();
  report(run.result().counters);
}

}  // namespace splitmr
