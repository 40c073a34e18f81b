#include "frontend/report/views.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <splitmr/detail/console.h>
#include <splitmr/detail/folder.h>
#include <splitmr/printable.h>
#include <sys/stat.h>

#include <filesystem>

#include "frontend/report/report.h"
#include "laboratory/report/explanation.h"

namespace splitmr {
namespace {

// With links followed, and a slash at the end. Empty if it cannot be worked out: whoever creates
// the path will then say why.
std::string resolved(const std::string& path) {
  std::error_code failure;
  const auto absolute = std::filesystem::absolute(path, failure);
  return join_path(std::filesystem::weakly_canonical(absolute, failure).string(), "");
}

// Throws a UsageError if one of the paths that the job writes is, or lies inside, another.
void check_destinations_are_apart(const Command& command) {
  const std::pair<std::string_view, std::string> destinations[] = {
      {"OUTPUT", command.spec.output == "-" ? "" : command.spec.output},
      {"--steps", command.steps_folder},
      {"--keep", command.keep},
      {"--report", command.report}};
  for (const auto& [outer_name, outer] : destinations) {
    const std::string folder = outer.empty() ? "" : resolved(outer);
    for (const auto& [name, path] : destinations) {
      if (name == outer_name || folder.empty() || path.empty()) continue;
      if (!resolved(path).starts_with(folder)) continue;
      throw UsageError(
          fmt::format("{} {} is in the place of {} {}, or inside it. Put it elsewhere.", name,
                      printable(path), outer_name, printable(outer)));
    }
  }
}

}  // namespace

Views::Views(const Command& command, std::stop_token stop)
    : command_(command), stop_(std::move(stop)) {
  if (command.replayed && (!command.report.empty() || !command.keep.empty() || command.explain)) {
    throw UsageError(
        "--explain, --keep and --report show a whole job. Leave them out of --replay.");
  }
  if (command.report_keys && command.report.empty())
    throw UsageError("--report-keys is for a report. Add --report FILE.html.");
  check_destinations_are_apart(command);
}

void Views::watch(Step& step, RunControl& control) {
  if (!command_.report.empty()) {
    Reporter& reporter = reporters_.emplace_back(command_);
    control.observers.push_back(&reporter);
    control.on_plan = [&reporter](const auto& plan) { reporter.result.plan = plan; };
  }
  if (!command_.keep.empty()) {
    std::string folder = command_.keep;
    if (step.index) {
      if (mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) throw_system_error("create", folder);
      folder = join_path(folder, fmt::format("step-{}", *step.index + 1));
    }
    control.observers.push_back(&keeper_.emplace(folder, stop_));
  }
  if (command_.explain) control.observers.push_back(&samples_.emplace());
  // Only under --classic does each task see its own records, whole and in order.
  if (keeper_ || samples_) step.is_classic = true;
}

void Views::finish_step(const JobResult& result) {
  if (!reporters_.empty()) reporters_.back().result = result;
  if (keeper_) keeper_->finish();
  keeper_.reset();
  if (!samples_) return;
  std::string text = fmt::to_string(fmt::join(explain(result, std::move(*samples_)), "\n"));
  if (const auto index = result.plan->index)
    text = fmt::format("== Step {} of {}\n\n{}\n", *index + 1, command_.earlier_steps.size() + 1,
                       text);
  const bool is_stdout_taken = command_.json || command_.spec.output == "-";
  (is_stdout_taken ? print_message : print)(text);
}

void Views::finish() {
  if (reporters_.empty()) return;
  write_report(command_.report, reporters_.front().result.plan->splits, stop_,
               [&](JsonWriter& json) {
                 if (reporters_.size() == 1) return reporters_.front().write(json);
                 json.array("steps");
                 for (const Reporter& reporter : reporters_) {
                   reporter.write(json.object());
                   json.end();
                 }
                 json.end();
               });
}

void Views::fail(const Error& error) try {
  if (stop_.stop_requested() || dynamic_cast<const BrokenPipe*>(&error) != nullptr) return;
  if (keeper_ && keeper_->fail(error)) {
    print_notice(fmt::format("{} holds the stages up to the failure.", printable(command_.keep)));
  }
  if (reporters_.empty() || !reporters_.back().has_begun()) return;
  reporters_.back().failure = failure_summary(error);
  finish();
  print_notice(fmt::format("{} shows the run up to the failure.", printable(command_.report)));
} catch (const Error&) {
  // The disk may be full. The job's own failure is the one to report.
}

}  // namespace splitmr
