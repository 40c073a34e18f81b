// Runs a job many times, and compares its outputs. check, sweep and lab are built on this.
#pragma once

#include <splitmr/detail/temporary.h>

#include "frontend/command/command.h"
#include "laboratory/check/answers.h"

namespace splitmr {

// Call before the job parses its arguments. It then takes no OUTPUT, and refuses the options of a
// single run and any that `also_refused` names. `what` is "a sweep" or "a check".
void prepare_for_reruns(Command& command, const std::string& what, Arguments also_refused,
                        std::function<void(CommandLine&)> adapt);

// Throws a UsageError if an input can be read only once.
void refuse_pipes(const Plan& plan, std::string_view what);

// Prints to standard output, but ignores a closed pipe, so that the exit status is the verdict's.
void print_verdict(std::string_view text);

// A private folder of outputs, each known by a name. It is removed when this is destroyed.
class Reruns {
 public:
  // Called before each step. Returns that step's observers.
  using Watch = std::function<std::vector<Observer*>(const Step&)>;

  Reruns(const Resources& resources, const std::stop_token& stop)
      : resources_(resources),
        stop_(stop),
        folder_(Temporary::private_folder(resources.temp_dir, stop)) {}

  std::string path_of(std::string_view name) const;
  // Runs `steps` into the output `name`, replacing any earlier one. It does not wait for the disk.
  std::vector<JobResult> run(std::string_view name, Steps steps, const Watch& watch) const;
  // Sorts the lines of spec.inputs into the answer `name`, ready for compare().
  void sort(std::string_view name, JobSpec spec) const;
  Disagreement compare(std::string_view first, std::string_view second, Tolerance tolerance) const {
    return compare_answers(path_of(first), path_of(second), tolerance);
  }

 private:
  Resources resources_;
  std::stop_token stop_;
  Temporary folder_;
};

}  // namespace splitmr
