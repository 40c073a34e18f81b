// The job driver: runs one step, from its input files to its committed output.
#pragma once

#include "engine/job/job_run.h"

namespace splitmr {

// Throws an Error if the step fails, and then leaves no output. `start` is when planning began.
JobResult run_plan(const std::shared_ptr<JobPlan>& plan, const RunControl& control = {},
                   Clock::time_point start = Clock::now());

}  // namespace splitmr
