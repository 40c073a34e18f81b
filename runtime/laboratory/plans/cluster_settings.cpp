#include "laboratory/plans/cluster_settings.h"

#include <fmt/format.h>
#include <splitmr/printable.h>

#include <array>

#include "laboratory/plans/parquet_layout.h"
#include "laboratory/plans/solver.h"
#include "settings/setting_table.h"

namespace splitmr {
namespace {

constexpr std::string_view packs =
    "Hive and Tez pack files into splits by rules that splitmr does not have. The nearest plan is "
    "--input-format combine with --max-split.";

// By the starts of their keys.
constexpr std::array<std::pair<std::string_view, std::string_view>, 9> other_planners = {{
    {"tez.grouping.", packs},
    {"hive.input.format", packs},
    {"hive.tez.input.", packs},
    {"hive.hadoop.supports.splittable", packs},
    {"hive.exec.orc.split.", packs},
    {"spark.hadoop.mapreduce.input.",
     "For textFile, Spark takes such a key without spark.hadoop., under --planner mapred."},
    {"spark.hadoop.mapred.",
     "For textFile, Spark takes such a key without spark.hadoop., under --planner mapred."},
    {"spark.files.maxPartitionBytes",
     "It is for binaryFiles. Spark SQL's keys start with spark.sql.files."},
    {"spark.files.openCostInBytes",
     "It is for binaryFiles. Spark SQL's keys start with spark.sql.files."},
}};

}  // namespace

SettingList deciding_settings(const SplitOptions& sizes, Cutting cutting, bool is_streaming) {
  using std::to_string;
  if (sizes.planner == Planner::spark)
    return {{keys::partition_bytes, to_string(sizes.spark.max_bytes)}, {keys::min_partitions, "1"}};
  if (cutting == Cutting::by_packing) {
    return {{keys::input_format,
             is_streaming ? "org.apache.hadoop.mapred.lib.CombineTextInputFormat"
                          : "org.apache.hadoop.mapreduce.lib.input.CombineTextInputFormat"},
            {keys::max_split, to_string(sizes.max)}};
  }
  SettingList settings{{keys::min_split, to_string(sizes.min)}};
  if (sizes.planner != Planner::mapred)
    settings.emplace_back(keys::max_split, to_string(sizes.max));
  // Hadoop's own Streaming always plans with the older formula.
  if (sizes.planner == Planner::mapred || is_streaming)
    settings.emplace_back(keys::maps, to_string(sizes.goal_maps));
  return settings;
}

SettingList all_deciding_settings(const JobPlan& job, bool is_streaming) {
  using std::to_string;
  const Plan& plan = job.splits;
  SplitOptions sizes = plan.options();
  if (sizes.planner == Planner::spark) {
    SettingList settings{{keys::partition_bytes, to_string(sizes.spark.max_bytes)},
                         {keys::open_cost, to_string(sizes.spark.open_cost)},
                         {keys::min_partitions, to_string(sizes.spark.min_partitions)}};
    if (sizes.spark.max_partitions > 0)
      settings.emplace_back(keys::max_partitions, to_string(sizes.spark.max_partitions));
    return settings;
  }
  // A file's block size was fixed when it was written, and no option of a job changes it. So the
  // split size is set from both sides, unless files differ in it.
  const auto has_own_size = [&](const InputFile& file) {
    return plan.split_size(file) != plan.split_size();
  };
  const Cutting cutting = job.format->cutting();
  if (sizes.no_split || job.format->name() == "wholefile") {
    sizes = with_split_size(sizes, SplitOptions::no_max, 1);
  } else if (cutting == Cutting::by_size && std::ranges::none_of(plan.files(), has_own_size)) {
    sizes = with_split_size(sizes, plan.split_size(), plan.total_bytes());
  }
  SettingList settings =
      deciding_settings(sizes, sizes.no_split ? Cutting::by_size : cutting, is_streaming);
  if (cutting == Cutting::by_lines && !sizes.no_split) {
    settings = {{keys::input_format,
                 is_streaming ? "org.apache.hadoop.mapred.lib.NLineInputFormat"
                              : "org.apache.hadoop.mapreduce.lib.input.NLineInputFormat"},
                {keys::lines_per_map, job.settings.text(keys::lines_per_map)}};
  }
  for (const std::string_view key : {keys::recursive, keys::ignore_subfolders, keys::ignore_key}) {
    if (job.settings.is_set(key))
      settings.emplace_back(key, job.settings.flag(key) ? "true" : "false");
  }
  return settings;
}

std::string cluster_options(const SettingList& settings, const Plan& plan, bool is_streaming) {
  std::string line;
  std::string last;  // Streaming's own options follow the generic ones.
  for (const auto& [key, value] : settings) {
    if (key == keys::input_format && has_parquet(plan)) continue;
    if (is_streaming && key == keys::input_format) {
      last = " -inputformat " + value;
    } else {
      line += fmt::format(" {} {}={}", key.starts_with("spark.") ? "--conf" : "-D", key, value);
    }
  }
  return (line + last).substr(1);
}

std::string line_to_paste(const SettingList& settings, const Plan& plan, bool is_streaming) {
  const std::string options = cluster_options(settings, plan, is_streaming);
  return (options.starts_with("--conf") ? "for Spark: " : "for Hadoop: ") + options;
}

std::vector<std::string> notices_of_other_planners(const JobPlan& job) {
  const Planner planner = job.splits.options().planner;
  std::vector<std::string> notices;
  if (planner == Planner::mapred && job.settings.is_set(keys::max_split) &&
      job.format->cutting() != Cutting::by_packing) {
    notices.emplace_back(
        "the maximum split size has no effect under the mapred planner. Set mapreduce.job.maps, "
        "or use --planner mapreduce.");
  }
  if (planner == Planner::spark &&
      (job.settings.is_set(keys::min_split) || job.settings.is_set(keys::max_split))) {
    notices.push_back(fmt::format(
        "the minimum and maximum split sizes have no effect under the spark planner. Set {}.",
        keys::partition_bytes));
  }
  for (const Settings::Entry& entry : job.settings.entries()) {
    const auto tell = [&](std::string_view why) {
      notices.push_back(
          fmt::format("{} has no effect on this plan. {}", printable(entry.key), why));
    };
    if (planner != Planner::spark && entry.key.starts_with("spark.") &&
        find_setting(entry.key) != nullptr)
      tell("Add --planner spark to plan as Spark SQL does.");
    for (const auto& [start, why] : other_planners) {
      if (entry.key.starts_with(start)) tell(why);
    }
  }
  return notices;
}

}  // namespace splitmr
