// How to run a failed task, or its step, again.
#include <fmt/format.h>
#include <splitmr/detail/folder.h>
#include <splitmr/printable.h>

#include <algorithm>

#include "frontend/command/command.h"

namespace splitmr {

Error with_replay_advice(const TaskFailed& failure, const Command& command) {
  if (failure.step + 1 > command.from_step) {
    return Error(fmt::format(
        "{}\n  To go on from this step once it is fixed, {}add --from-step {}.", failure.what(),
        command.steps_folder.empty() ? "run with --steps DIR, and then " : "", failure.step + 1));
  }
  if (command.replay_start.empty() || command.replayed == failure.task)
    return Error(failure.what());
  Arguments words = command.replay_start;
  for (const auto& [name, value, typed] : command.given) {
    // These would overwrite the record of the failed run.
    if (name == "keep" || name == "report" || name == "replay" || name == "explain" ||
        name == "fail" || name == "report-keys")
      continue;
    words.insert(words.end(), typed.begin(), typed.end());
  }
  std::string line;
  for (const std::string& word : words) line += shell_word(word) + " ";
  const bool has_pipe = std::ranges::any_of(command.spec.inputs, [](const std::string& input) {
    const auto status = status_of(input);
    return input == "-" || (status && status->kind == FileStatus::Kind::other);
  });
  return Error(fmt::format("{}\n  To replay just this task{}:\n    {}--replay {}:{}",
                           failure.what(), has_pipe ? ", pipe the same input to" : "", line,
                           failure.task.phase == Phase::map ? "map" : "reduce", failure.task.id));
}

}  // namespace splitmr
