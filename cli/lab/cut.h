// The bytes around one cut, and which map gets them. The real reader says where records start.
#pragma once

#include <splitmr/detail/json.h>

#include "engine/job/job_plan.h"

namespace splitmr::cli {

// Shows the cut of that file which is nearest to `offset`. Throws a UsageError if there is none.
void show_cut(const JobPlan& job, std::size_t index, std::uint64_t offset, bool has_bytes,
              JsonWriter& json);

}  // namespace splitmr::cli
