// The settings and the words of --maps. The search itself is in splits/solver.h.
#pragma once

#include "engine/job/job_plan.h"
#include "splits/solver.h"

namespace splitmr {

// Throws a UsageError if a setting would fight with Step::maps.
void refuse_beside_maps(const Step& step);

// Puts what was found into job.settings, and says so in job.solution.
void record_solution(const Solution& solution, std::uint64_t wanted, JobPlan& job);

}  // namespace splitmr
