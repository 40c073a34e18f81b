// The reduce phase: runs every reduce task, on all threads.
#pragma once

#include "engine/job/job_run.h"

namespace splitmr {

// Call after Shuffle::merge_passes(). `totals_to_rank` is what run_maps() returned.
void run_reduces(JobRun& run, const Shuffle& shuffle, Totals* totals_to_rank);

}  // namespace splitmr
