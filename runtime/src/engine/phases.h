// The two halves of a job.
#pragma once

#include "engine/job_run.h"

namespace splitmr {

// Runs every map task. Their output goes to `shuffle`, or to the parts if there are no reduces.
// Returns the totals of a fold if those are only to be ranked, and so have not gone there.
std::unique_ptr<Totals> run_maps(JobRun& run, Shuffle& shuffle);

// Runs every reduce task, once the shuffle has made its merge passes. `totals` may be null.
void run_reduces(JobRun& run, const Shuffle& shuffle, Totals* totals);

}  // namespace splitmr
