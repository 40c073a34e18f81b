// What sweep and check share: both run a job many times, into outputs of their own.
#pragma once

#include "frontend/command/command.h"

namespace splitmr {

// Call before the job parses its arguments. It then takes no OUTPUT, and refuses the options of a
// single run and any that `also_refused` names. `what` is "a sweep" or "a check".
void prepare_for_reruns(Command& command, const std::string& what, Arguments also_refused,
                        std::function<void(CommandLine&)> adapt);

// Throws a UsageError if an input can be read only once.
void refuse_pipes(const Plan& plan, std::string_view what);

// Runs `steps` into the new folder `output`, without waiting for the disk. `watch` is called before
// each step, and returns its observers.
std::vector<JobResult> rerun(Steps steps, const std::string& output, const std::stop_token& stop,
                             const std::function<std::vector<Observer*>(const Step&)>& watch);

}  // namespace splitmr
