// One line that says how a plan's files were cut.
#pragma once

#include <splitmr/spec.h>

namespace splitmr {

// "split size = max(min 1, min(max 16, block 134,217,728)) = 16"
std::string split_rule(const JobPlan& job);

}  // namespace splitmr
