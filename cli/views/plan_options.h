// A plan as a command line, for `advise` and the live page.
#pragma once

#include <splitmr/main.h>

#include "engine/job/job_plan.h"

namespace splitmr::cli {

// The options that give a plan's splits, for the same input.
Arguments options_of(const JobPlan& job);

}  // namespace splitmr::cli
