// The splits one by one: a table for people, and JSON for programs.
#include <fmt/format.h>
#include <splitmr/detail/json.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <algorithm>

#include "cli/views/views.h"

namespace splitmr::cli {
namespace {

// Calls `show` for each index below `count`; past `most`, for a few at each end, and `gap` between.
void abridge(std::uint64_t count, std::uint64_t most,
             const std::function<void(std::uint64_t)>& show,
             const std::function<void(std::uint64_t)>& gap) {
  constexpr std::uint64_t at_each_end = 3;
  for (std::uint64_t index = 0; index < count; ++index) {
    if (count > most && index == at_each_end) {
      gap(count - 2 * at_each_end);
      index = count - at_each_end;
    }
    show(index);
  }
}

}  // namespace

void print_split_table(const Plan& plan, const ParquetLayout& layout, Printer& out) {
  const MapNumbers numbers(plan);
  std::uint64_t largest = 0;
  for (const InputFile& file : plan.files()) largest = std::max(largest, file.size);
  const std::size_t index_width = std::max<std::size_t>(with_commas(plan.maps()).size(), 5);
  const std::size_t width = std::max<std::size_t>(with_commas(largest).size(), 6);
  const bool has_groups = std::ranges::any_of(
      plan.files(), [&](const InputFile& file) { return layout.of(file).has_value(); });
  const auto row = [&](std::string_view split, std::string_view map, std::string_view start,
                       std::string_view length, std::string_view groups, std::string_view file) {
    out.print(fmt::format("{:>{}}  {:>{}}  {:>{}}  {:>{}}{}  {}\n", split, index_width, map,
                          index_width, start, width, length, width,
                          has_groups ? fmt::format("  {:>10}", groups) : "", file));
  };
  const auto gap_of = [&](std::string noun) {
    return [&row, noun = std::move(noun)](std::uint64_t count) {
      row("", "", "...", "...", "", count_of(count, "more " + noun) + ", which --json lists");
    };
  };
  const auto show_split = [&](std::uint64_t index) {
    const Split split = plan.split(index);
    const bool is_empty = layout.is_empty(split.chunks);
    const auto show_chunk = [&](std::uint64_t i) {
      const Chunk& chunk = split.chunks[i];
      const std::optional<RowGroups> groups = layout.of(*chunk.file);
      row(i == 0 ? with_commas(index) : "", i == 0 ? with_commas(numbers.of_split(index)) : "",
          with_commas(chunk.start), chunk.file->is_pipe ? "?" : with_commas(chunk.length),
          groups ? with_commas(groups->held_by(chunk).count) : "",
          printable(chunk.file->path) + (is_empty && i == 0 ? "  (empty map)" : ""));
    };
    abridge(split.chunks.size(), 10, show_chunk, gap_of("chunk"));
  };
  row("split", "map", "start", "length", "row groups", "file");
  abridge(plan.maps(), 50, show_split, gap_of("split"));
}

void print_plan_json(const JobPlan& job, const ParquetLayout& layout, bool lists_splits,
                     Printer& out) {
  const Plan& plan = job.splits;
  if (lists_splits && plan.maps() > max_maps) {
    throw UsageError(fmt::format(
        "the plan has {} splits, and --json lists at most {}. Add --summary to leave out the list.",
        with_commas(plan.maps()), with_commas(max_maps)));
  }
  JsonWriter json([&](std::string_view text) { out.print(text); });
  json.object().number("maps", plan.maps()).number("empty_maps", layout.empty_maps(plan));
  json.number("split_size", plan.split_size());
  json.number("files", plan.files().size()).number("bytes", plan.total_bytes());
  json.object("settings")
      .number(keys::min_split, plan.options().min)
      .number(keys::max_split, plan.options().max)
      .number(keys::block_size, plan.options().block);
  if (plan.options().planner == Planner::mapred) json.number(keys::maps, plan.options().goal_maps);
  if (const SparkOptions& spark = plan.options().spark; plan.options().planner == Planner::spark) {
    json.number(keys::partition_bytes, spark.max_bytes).number(keys::open_cost, spark.open_cost);
    json.number(keys::min_partitions, spark.min_partitions);
    if (spark.max_partitions > 0) json.number(keys::max_partitions, spark.max_partitions);
  }
  if (job.format->cutting() == Cutting::by_lines) {
    json.number(keys::lines_per_map, job.settings.number(keys::lines_per_map));
  }
  json.end();
  if (lists_splits) {
    const MapNumbers numbers(plan);
    json.array("splits");
    for (std::uint64_t index = 0; index < plan.maps(); ++index) {
      json.object().number("map", numbers.of_split(index)).array("chunks");
      for (const Chunk& chunk : plan.split(index).chunks) {
        json.object().text("path", chunk.file->path);
        json.number("start", chunk.start).number("length", chunk.length).end();
      }
      json.end().end();
    }
    json.end();
  }
  json.array("skipped");
  for (const SkippedFile& file : plan.skipped()) {
    json.object().text("path", file.path).text("reason", file.reason).end();
  }
  json.end().end();
}

}  // namespace splitmr::cli
