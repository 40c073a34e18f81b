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
  explicit SweepRequest(const Arguments& arguments);

  // Every combination, with the last list changing fastest.
  std::vector<Combination> combinations() const;

  // The job at one combination. Its OUTPUT is for the caller to set. A Command is not to be moved
  // once its options are parsed, so this returns a pointer.
  std::unique_ptr<Command> prepare(const Combination& combination);

 private:
  void find_job(const Arguments& arguments);
  void adapt(CommandLine& line);
  Arguments arguments_for(const Combination& combination) const;
  void note_list(const std::string& name, const std::string& list);

  const Subcommand* job_ = nullptr;
  Arguments job_arguments_;
  std::vector<std::pair<std::string, Arguments>> lists_;
  bool helps_ = false;
};

}  // namespace splitmr::cli
