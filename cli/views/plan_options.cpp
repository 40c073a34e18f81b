// A plan as the options that would make it again.
#include <fmt/format.h>
#include <splitmr/codec.h>

#include <algorithm>

#include "cli/plan_source.h"
#include "cli/views/views.h"
#include "laboratory/plans/block_sizes.h"

namespace splitmr::cli {

Arguments options_of(const JobPlan& job) {
  const SplitOptions& sizes = job.splits.options();
  const SplitOptions usual;
  Arguments words;
  const auto add = [&](bool is_needed, const char* option, const std::string& value) {
    if (is_needed) words.insert(words.end(), {option, value});
  };
  const auto define = [&](bool is_needed, std::string_view key, const std::string& value) {
    add(is_needed, "-D", fmt::format("{}={}", key, value));
  };
  // A job such as count takes a table by its suffix, which splits would not.
  const auto is_csv = [&](const InputFile& file) {
    return has_suffix(file.path, ".csv") && job.format->name() == "csv, jsonl or text";
  };
  const bool has_format = job.settings.is_set(keys::input_format);
  add(has_format || (job.splits.maps() > 0 && std::ranges::all_of(job.splits.files(), is_csv)),
      "--input-format", has_format ? job.settings.text(keys::input_format) : "csv");
  for (const std::string_view key : {keys::recursive, keys::ignore_subfolders, keys::record_length})
    define(job.settings.is_set(key), key, job.settings.text(key));
  add(sizes.planner != Planner::mapreduce, "--planner",
      sizes.planner == Planner::spark ? "spark" : "mapred");
  if (sizes.no_split) words.emplace_back("--no-split");
  if (sizes.planner == Planner::spark) {
    define(sizes.spark.max_bytes != usual.spark.max_bytes, keys::partition_bytes,
           short_size(sizes.spark.max_bytes));
    define(sizes.spark.open_cost != usual.spark.open_cost, keys::open_cost,
           short_size(sizes.spark.open_cost));
    define(true, keys::min_partitions, std::to_string(sizes.spark.min_partitions));
    define(sizes.spark.max_partitions > 0, keys::max_partitions,
           std::to_string(sizes.spark.max_partitions));
    return words;
  }
  const Cutting cutting = job.format->cutting();
  const bool is_mapred = sizes.planner == Planner::mapred && cutting == Cutting::by_size;
  define(cutting == Cutting::by_lines, keys::lines_per_map, job.settings.text(keys::lines_per_map));
  add(sizes.min != usual.min, "--min-split", short_size(sizes.min));
  add(sizes.max != usual.max && !is_mapred, "--max-split", short_size(sizes.max));
  const bool has_block = sizes.block != usual.block || job.settings.is_set(keys::block_size);
  // --block-size would give every file system the same.
  const bool is_mixed = std::ranges::any_of(job.splits.files(), &InputFile::block_size);
  add(has_block && !is_mixed, "--block-size", short_size(sizes.block));
  define(has_block && is_mixed, keys::block_size, short_size(sizes.block));
  for (const ObjectStore& store : object_stores)
    define((is_mixed || !has_block) && job.settings.is_set(store.key), store.key,
           job.settings.text(store.key));
  define(is_mapred, keys::maps, std::to_string(sizes.goal_maps));
  return words;
}

}  // namespace splitmr::cli
