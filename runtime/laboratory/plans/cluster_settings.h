// Between a plan and a cluster's settings.
#pragma once

#include "engine/job/job_plan.h"

namespace splitmr {

using SettingList = std::vector<std::pair<std::string_view, std::string>>;

// Those that decide a plan whose sizes are from with_split_size().
SettingList deciding_settings(const SplitOptions& sizes, Cutting cutting, bool is_streaming);

// Those that make a cluster plan as `job` does, where nothing else is set.
SettingList all_deciding_settings(const JobPlan& job, bool is_streaming);

// "-D KEY=VALUE ...", or "--conf KEY=VALUE ...". It names no input format if the plan has Parquet,
// since Hadoop's own formats would read that as text.
std::string cluster_options(const SettingList& settings, const Plan& plan, bool is_streaming);
// The same, after "for Hadoop: " or "for Spark: ".
std::string line_to_paste(const SettingList& settings, const Plan& plan, bool is_streaming);

// One for each way in which the settings would plan otherwise on a cluster than they do here.
std::vector<std::string> notices_of_other_planners(const JobPlan& job);

}  // namespace splitmr
