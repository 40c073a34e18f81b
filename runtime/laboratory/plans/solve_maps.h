// The settings and the messages of --maps. The search itself is in solver.h.
#pragma once

#include "engine/job/job_plan.h"

namespace splitmr {

// Throws a UsageError if a setting would fight with Step::maps.
void refuse_beside_maps(const Step& step);

// Cuts job.splits into about Step::maps splits. Puts the settings that it finds into job.settings,
// and describes them in job.solution.
void solve_maps(JobPlan& job);

}  // namespace splitmr
