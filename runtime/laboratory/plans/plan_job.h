// Planning as users see it: the engine's plan, after --maps and the block sizes of object stores
// have chosen the sizes, with notices about whatever may surprise.
#pragma once

#include "engine/driver.h"

namespace splitmr {

// Under Step::maps, the plan's sizes and settings are those that were found.
JobPlan plan_job(const Step& step, const ListInputs& list = list_inputs);

// Plans and runs a step.
JobResult run_step(const Step& step, const RunControl& control = {});

// Throws a UsageError that names the setting to blame if there are more than max_maps.
void check_map_limit(const JobPlan& job);

// Why the splits have the size that they have.
struct SplitRule {
  std::string formula;  // with its numbers; under the mapred planner, two lines
  std::string verdict;  // "the minimum wins; the maximum has no effect"
};
SplitRule split_rule(const JobPlan& job);

// One printable line for each reason that files were skipped though the user may have wanted them.
// These are among Step::notices, which -q does not silence.
std::vector<std::string> skipped_data_notices(const Plan& plan);
// The same for files that were skipped as the user asked.
std::vector<std::string> skipped_notices(const Plan& plan);

}  // namespace splitmr
