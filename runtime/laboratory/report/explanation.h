// --explain: a job's stages as text, each with its real records.
#pragma once

#include "engine/job/job_plan.h"
#include "laboratory/report/samples.h"

namespace splitmr {

// The text of each stage. One that fits in `samples` is shown whole; of a larger one, the first few
// records.
std::vector<std::string> explain(const JobResult& result, Samples samples);

}  // namespace splitmr
