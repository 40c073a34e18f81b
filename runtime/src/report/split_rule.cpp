#include "report/split_rule.h"

#include <fmt/core.h>
#include <splitmr/printable.h>

#include <algorithm>

namespace splitmr {

std::string split_rule(const JobPlan& job) {
  const SplitOptions& sizes = job.splits.options();
  const auto bytes = [](std::int64_t size) { return with_commas(std::max<std::int64_t>(size, 0)); };
  if (job.format->name() == "combine") return "the combine format packs files into splits";
  if (sizes.no_split) return "--no-split gives each file one map";
  if (job.format->name() == "nline") {
    return "the nline format gives each map " +
           count_of(job.settings.number(keys::lines_per_map), "line");
  }
  const std::uint64_t goal = job.splits.total_bytes() / std::max<std::int64_t>(sizes.goal_maps, 1);
  const std::string limit = sizes.planner == Planner::mapred    ? "goal " + with_commas(goal)
                            : sizes.max == SplitOptions::no_max ? "no max"
                                                                : "max " + bytes(sizes.max);
  return fmt::format("split size = max(min {}, min({}, block {})) = {}", bytes(sizes.min), limit,
                     bytes(sizes.block), with_commas(job.splits.split_size()));
}

}  // namespace splitmr
