#include "frontend/check/reruns.h"

#include <fmt/format.h>
#include <splitmr/detail/console.h>
#include <splitmr/detail/folder.h>
#include <splitmr/printable.h>

#include <filesystem>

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
      option->help.clear();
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

void print_verdict(std::string_view text) try { print(text); } catch (const BrokenPipe&) {
}

std::string Reruns::path_of(std::string_view name) const { return join_path(folder_.path(), name); }

std::vector<JobResult> Reruns::run(std::string_view name, Steps steps, const Watch& watch) const {
  std::filesystem::remove_all(path_of(name));
  for (Step& step : steps.all) step.is_rerun = true;
  steps.all.back().output.path = path_of(name);
  steps.all.back().output.sync = false;
  return run_steps(steps, stop_, [&](const Step& step) {
    return run_step(step, {.stop = stop_, .observers = watch(step)});
  });
}

void Reruns::sort(std::string_view name, JobSpec spec) const {
  spec.output = path_of(name);
  spec.threads = resources_.threads;
  spec.memory = resources_.memory;
  spec.stop = stop_;
  sort_answer(std::move(spec));
}

}  // namespace splitmr
