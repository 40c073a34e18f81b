// Why the splits have the size that they have.
#include <fmt/format.h>
#include <splitmr/printable.h>

#include <algorithm>

#include "laboratory/plans/plan_job.h"

namespace splitmr {
namespace {

constexpr std::string_view least = "the minimum";
constexpr std::string_view most = "the maximum";
constexpr std::string_view block = "the block size";
constexpr std::string_view goal = keys::maps;

struct Reasoning {
  std::string rule;
  std::string verdict;
  std::vector<std::string_view> in_effect;
};

std::string shown(std::int64_t size) {
  const auto magnitude = static_cast<std::uint64_t>(size);
  return size < 0 ? "-" + with_commas(-magnitude) : with_commas(magnitude);
}

Reasoning explain_formula(const JobPlan& job) {
  const Plan& plan = job.splits;
  const SplitOptions& sizes = plan.options();
  const bool is_mapred = sizes.planner == Planner::mapred;
  const std::int64_t goal_maps = std::max<std::int64_t>(sizes.goal_maps, 1);
  const std::int64_t upper =
      is_mapred ? static_cast<std::int64_t>(plan.total_bytes()) / goal_maps : sizes.max;
  const std::string_view upper_setting = is_mapred ? goal : most;

  std::string rule;
  if (is_mapred) {
    rule = fmt::format("goal = {} / {} {} = {}\n", count_of(plan.total_bytes(), "byte"), goal,
                       shown(goal_maps), shown(upper));
  }
  rule += fmt::format("split size = max(min {}, min({} {}, block {})) = {}", shown(sizes.min),
                      is_mapred ? "goal" : "max",
                      upper == SplitOptions::no_max ? "unlimited" : shown(upper),
                      shown(sizes.block), with_commas(plan.split_size()));

  if (std::max(sizes.min, std::min(upper, sizes.block)) < 1) {
    return {rule, "a split is never smaller than 1 byte", {upper_setting}};
  }
  if (sizes.min == upper) {
    return {rule,
            fmt::format("the minimum and the {} agree", is_mapred ? "goal" : "maximum"),
            {least, upper_setting}};
  }
  if (sizes.min > std::min(upper, sizes.block)) {
    if (sizes.min >= sizes.block) return {rule, "the minimum wins", {least}};
    // Were the maximum not there, the block size would beat this minimum.
    return {rule,
            fmt::format("the minimum wins; the {} has no effect but to rule out the block size",
                        is_mapred ? "goal" : "maximum"),
            {least, upper_setting, block}};
  }
  if (upper < sizes.block) {
    return {rule, is_mapred ? "the goal wins" : "the maximum wins", {upper_setting}};
  }
  return {rule, "the block size wins", {block}};
}

Reasoning explain_spark(const Plan& plan) {
  const SparkOptions& spark = plan.options().spark;
  const std::int64_t share = static_cast<std::int64_t>(plan.weight()) / spark.min_partitions;
  std::string rule = fmt::format(
      "share = ({} + open cost {} for each file) / minPartitionNum {} = {}\n"
      "split size = min(maxPartitionBytes {}, max(open cost {}, share {})) = {}\n"
      "files are cut with no slop, and their chunks are packed into splits, longest first",
      count_of(plan.total_bytes(), "byte"), shown(spark.open_cost), shown(spark.min_partitions),
      shown(share), shown(spark.max_bytes), shown(spark.open_cost), shown(share),
      with_commas(plan.split_size()));
  if (spark.max_partitions > 0)
    rule += fmt::format(
        "\nif that gives more than maxPartitionNum {}, they are packed again into larger ones",
        shown(spark.max_partitions));
  return {rule, spark.max_bytes <= std::max(spark.open_cost, share) ? "maxPartitionBytes wins"
                : spark.open_cost > share                           ? "the open cost wins"
                                          : "the share wins, which aims at a split for each core"};
}

Reasoning explain_sizes(const JobPlan& job) {
  const SplitOptions& sizes = job.splits.options();
  if (sizes.planner == Planner::spark) return explain_spark(job.splits);
  if (sizes.no_split) return {"--no-split: one map for each file", "sizes play no part", {}};
  if (job.format->cutting() == Cutting::by_lines) {
    return {fmt::format("nline: {} for each map",
                        count_of(job.settings.number(keys::lines_per_map), "line")),
            "only mapreduce.input.lineinputformat.linespermap counts",
            {}};
  }
  if (job.format->cutting() == Cutting::by_size) return explain_formula(job);
  if (sizes.max <= 0 || sizes.max == SplitOptions::no_max) {
    return {"combine: there is no maximum, so all files share one split",
            "only a maximum would count, and --max-split sets one",
            {most}};
  }
  return {fmt::format("combine: chunks of files fill a split until it holds max {} bytes or more",
                      shown(sizes.max)),
          "only the maximum counts",
          {most}};
}

}  // namespace

SplitRule split_rule(const JobPlan& job) {
  auto [rule, verdict, in_effect] = explain_sizes(job);
  if (job.has_max_for_slow_maps && std::ranges::count(in_effect, most) > 0)
    verdict += "; a Python job's maximum is by default an eighth of its input, from 1 to 16 MiB";
  std::vector<std::string_view> idle;
  for (const auto& [name, key] : {std::pair(least, keys::min_split),
                                  {most, keys::max_split},
                                  {block, keys::block_size},
                                  {goal, keys::maps}}) {
    // What --maps sets is not the user's to be warned of.
    const bool is_solved = !job.solution.empty() && name != block;
    if (job.settings.is_set(key) && !is_solved && std::ranges::count(in_effect, name) == 0) {
      idle.push_back(name);
    }
  }
  for (std::size_t i = 0; i < idle.size(); ++i) {
    verdict.append(i == 0 ? "; " : i + 1 < idle.size() ? ", " : " and ").append(idle[i]);
  }
  if (!idle.empty()) verdict += idle.size() == 1 ? " has no effect" : " have no effect";
  return {rule, verdict};
}

}  // namespace splitmr
