// The map phase: runs every map task, on all threads.
#pragma once

#include "engine/job/job_run.h"

namespace splitmr {

// The maps' output goes to `shuffle`, or to the parts if there are no reduces. But under --top the
// totals of a fold need no sorting, so they are returned instead. Otherwise this returns null.
std::unique_ptr<Totals> run_maps(JobRun& run, Shuffle& shuffle);

}  // namespace splitmr
