// Prints the summary of a finished job, as text or as JSON.
#pragma once

#include "frontend/command/command.h"

namespace splitmr {

// On standard error.
void print_summary(const Command& command, const std::vector<JobResult>& steps);

// What was skipped, missing or changed in the data. On standard error, even under -q.
void print_data_notices(const Command& command, const std::vector<JobResult>& steps);

// On standard output.
void print_json(const std::vector<JobResult>& steps);

}  // namespace splitmr
