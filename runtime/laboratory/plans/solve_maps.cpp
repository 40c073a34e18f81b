#include "laboratory/plans/solve_maps.h"

#include <fmt/format.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <algorithm>

#include "laboratory/plans/cluster_settings.h"
#include "laboratory/plans/parquet_layout.h"
#include "laboratory/plans/solver.h"

namespace splitmr {
namespace {

std::string why_no_more(const JobPlan& job) {
  const std::vector<InputFile>& files = job.splits.files();
  if (files.empty()) return "there is no file to read";
  const auto is_whole = [&](const InputFile& file) { return !job.format->can_split(file); };
  const std::uint64_t whole = std::ranges::count_if(files, is_whole);
  const bool is_goal_the_limit = job.splits.split_size() > 1 && whole < files.size() &&
                                 job.splits.options().planner == Planner::mapred;
  std::string finest = job.format->cutting() == Cutting::by_lines ? "a map takes at least one line"
                       : is_goal_the_limit ? "mapreduce.job.maps can go no higher"
                                           : "a split holds at least one byte";
  if (whole == 0) return finest;
  const InputFile& first = *std::ranges::find_if(files, is_whole);
  return fmt::format("{} ({}){} cannot be split{}", printable(first.path), why_whole(first),
                     whole > 1 ? " and " + count_of(whole - 1, "other file") : "",
                     whole < files.size() ? ", and " + finest : "");
}

std::string why_not(const Solution& solution, std::uint64_t wanted, const JobPlan& job) {
  if (!solution.more) return why_no_more(job);
  if (!solution.fewer) {
    return job.format->cutting() == Cutting::by_packing || job.sizes.planner == Planner::spark
               ? "a pipe is a map of its own"
               : "each file takes a map of its own";
  }
  return fmt::format(
      "no {} {} a count between {} and {}{}",
      job.format->cutting() == Cutting::by_lines ? "number of lines per map" : "split size",
      solution.is_certain ? "gives" : "that was tried gives", with_commas(*solution.fewer),
      with_commas(*solution.more),
      wanted - *solution.fewer == *solution.more - wanted ? ", and a tie takes fewer" : "");
}

// Larger splits would only make the largest files slow, so their settings are not the ones to show.
std::vector<std::string> advice_to_combine(std::uint64_t wanted, const JobPlan& job) {
  if (has_parquet(job.splits)) return {"--planner spark can pack Parquet files together."};
  const bool is_streaming = job.is_streaming;
  Plan packed({job.splits.files()}, {});
  const Solution solution = solve_split_size(packed, *combine_format(), wanted);
  SettingList settings = deciding_settings(packed.options(), Cutting::by_packing, is_streaming);
  // Under any format but text, a Streaming mapper would get each line's offset too.
  if (is_streaming) settings.emplace_back(keys::ignore_key, "true");
  return {
      fmt::format("only the combine format, for plain text, can pack files together: "
                  "--input-format combine --max-split {}{} gives {}.",
                  solution.value, is_streaming ? fmt::format(" -D {}=true", keys::ignore_key) : "",
                  count_of(packed.maps(), "map")),
      line_to_paste(settings, packed, is_streaming)};
}

}  // namespace

void refuse_beside_maps(const Step& step) {
  if (step.maps == 0) throw UsageError("--maps is 0, but a job needs at least 1.");
  if (step.sizes.no_split)
    throw UsageError("--maps and --no-split contradict each other. Drop one.");
  const auto refuse = [&](std::string_view key, std::string_view option) {
    if (!step.settings.is_set(key)) return;
    throw UsageError(fmt::format("--maps works out {}{} itself, but it is set to {}. Drop one.",
                                 key, option, step.settings.number(key)));
  };
  if (step.sizes.planner == Planner::spark) {
    for (const std::string_view key :
         {keys::partition_bytes, keys::min_partitions, keys::max_partitions})
      refuse(key, "");
  }
  refuse(keys::min_split, " (--min-split)");
  refuse(keys::max_split, " (--max-split)");
  if (step.format->cutting() == Cutting::by_lines) refuse(keys::lines_per_map, "");
  if (step.sizes.planner == Planner::mapred) refuse(keys::maps, "");
}

void solve_maps(JobPlan& job) {
  const std::uint64_t wanted = job.maps.value_or(1);
  Plan& plan = job.splits;
  Solution solution;
  if (job.format->cutting() == Cutting::by_lines) {
    if (job.has_own_format)
      throw UsageError("--maps cannot change this job's own nline format. Drop it.");
    solution = solve_lines_per_map(plan.files(), *job.format, wanted);
    job.settings.set(keys::lines_per_map, static_cast<std::int64_t>(solution.value));
    job.format = nline_format(job.lines, solution.value);
    job.format->add_splits(plan);
  } else {
    solution = solve_split_size(plan, *job.format, wanted);
  }
  const Cutting cutting = job.format->cutting();
  const bool is_streaming = job.is_streaming;
  const SettingList settings =
      cutting == Cutting::by_lines
          ? SettingList{{keys::lines_per_map, std::to_string(solution.value)}}
          : deciding_settings(plan.options(), cutting, is_streaming);
  for (const auto& [key, value] : deciding_settings(plan.options(), Cutting::by_size, false)) {
    if (cutting != Cutting::by_lines) job.settings.set(key, value);
  }

  const std::string how =
      cutting == Cutting::by_lines     ? count_of(solution.value, "line") + " per map"
      : cutting == Cutting::by_packing ? "a maximum of " + count_of(solution.value, "byte")
                                       : "a split size of " + count_of(solution.value, "byte");
  job.solution = {plan.maps() == wanted
                      ? fmt::format("--maps {}: {} gives exactly {}.", wanted, how,
                                    count_of(plan.maps(), "map"))
                      : fmt::format("--maps {}: the nearest count is {}, because {}.", wanted,
                                    count_of(plan.maps(), "map"), why_not(solution, wanted, job)),
                  line_to_paste(settings, plan, is_streaming)};
  if (cutting == Cutting::by_size && plan.options().planner != Planner::spark) {
    const auto can_split = [&](const InputFile& file) { return job.format->can_split(file); };
    if (!solution.fewer || std::ranges::none_of(plan.files(), can_split)) job.solution.pop_back();
    if (!solution.fewer)
      std::ranges::move(advice_to_combine(wanted, job), std::back_inserter(job.solution));
  }
  job.notices.insert(job.notices.end(), job.solution.begin(), job.solution.end());
}

}  // namespace splitmr
