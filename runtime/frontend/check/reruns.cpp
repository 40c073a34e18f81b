#include "frontend/check/reruns.h"

#include <fmt/format.h>
#include <splitmr/printable.h>

#include "laboratory/plans/plan_job.h"

namespace splitmr {

void prepare_for_reruns(Command& command, const std::string& what, Arguments also_refused,
                        std::function<void(CommandLine&)> adapt) {
  command.spec.output = "(none)";
  also_refused.insert(also_refused.end(),
                      {"--explain", "--keep", "--stream", "--task", "--replay", "--steps",
                       "--from-step", "--report-keys", "-output", "-o"});
  command.adapt_options = [what, refused = std::move(also_refused),
                           adapt = std::move(adapt)](CommandLine& line) {
    adapt(line);
    for (const std::string& name : refused) {
      Option* option = line.find(name);
      if (option == nullptr) continue;
      option->help = "not in " + what;
      option->apply = [=](const std::string& /*value*/) {
        throw UsageError(fmt::format("{} is for a single run. Leave it out of {}.", name, what));
      };
    }
  };
}

void refuse_pipes(const Plan& plan, std::string_view what) {
  for (const InputFile& file : plan.files()) {
    if (!file.is_pipe && file.path != "-") continue;
    throw UsageError(fmt::format(
        "{} reads its input many times, and {} can be read only once. Save it in a file.", what,
        input_name(file.path)));
  }
}

std::vector<JobResult> rerun(Steps steps, const std::string& output, const std::stop_token& stop,
                             const std::function<std::vector<Observer*>(const Step&)>& watch) {
  for (Step& step : steps.all) step.is_rerun = true;
  steps.all.back().output.path = output;
  steps.all.back().output.sync = false;
  return run_steps(steps, stop, [&](const Step& step) {
    return run_step(step, {.stop = stop, .observers = watch(step)});
  });
}

}  // namespace splitmr
