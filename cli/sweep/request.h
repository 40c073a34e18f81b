// A sweep's command line: the job, and the settings at which to run it.
#pragma once

#include "cli/commands.h"

namespace splitmr::cli {

// One value for each option that was given a list: {"maps", "4"}.
using Combination = std::vector<std::pair<std::string, std::string>>;

// "--maps 4"
std::string options_of(const Combination& combination);

class SweepRequest {
 public:
  explicit SweepRequest(Arguments arguments);

  // Every combination, with the last list changing fastest.
  std::vector<Combination> combinations() const;

  // What the runs have in common.
  const Command& command() const { return command_; }
  // The job at one combination, which is for its first step.
  Steps steps_at(const Combination& combination) const;
  // The command that would run only that combination, for the advice on replaying a failed task.
  Command command_at(const Combination& combination) const;

 private:
  void adapt(CommandLine& line);

  std::vector<std::pair<std::string, Arguments>> lists_;
  bool helps_ = false;
  Command command_;
  Steps steps_;
};

}  // namespace splitmr::cli
