#include "laboratory/plans/plan_job.h"

#include <fmt/format.h>
#include <splitmr/detail/row_groups.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <map>

#include "laboratory/plans/block_sizes.h"
#include "laboratory/plans/cluster_settings.h"
#include "laboratory/plans/solve_maps.h"

namespace splitmr {
namespace {

bool was_asked_for(std::string_view reason) {
  return reason == skip_reason::excluded || reason == skip_reason::not_included ||
         reason == skip_reason::subfolder || reason == skip_reason::loop;
}

// One notice for each reason that `is_told`, naming the first few files.
std::vector<std::string> tell_of_files(const std::vector<SkippedFile>& files, std::string_view verb,
                                       bool (*is_told)(std::string_view reason)) {
  std::map<std::string_view, std::vector<std::string_view>> by_reason;
  for (const SkippedFile& file : files) {
    if (is_told(file.reason)) by_reason[file.reason].push_back(file.path);
  }
  std::vector<std::string> notices;
  for (const auto& [reason, paths] : by_reason) {
    std::string names;
    for (std::size_t i = 0; i < paths.size() && i <= 3; ++i) {
      names += (i == 0 ? "" : ", ") + (i == 3 ? "..." : printable(paths[i]));
    }
    notices.push_back(fmt::format("{} {} ({}): {}{}", verb, count_of(paths.size(), "file"), reason,
                                  names,
                                  reason == skip_reason::hidden ? "; --hidden reads them" : ""));
  }
  return notices;
}

// As in Hadoop, a file is read as often as the inputs reach it.
std::vector<SkippedFile> repeated_files(const std::vector<InputFile>& files) {
  std::vector<const InputFile*> sorted;
  for (const InputFile& file : files) {
    if (!file.is_pipe && file.inode != 0) sorted.push_back(&file);
  }
  const auto identity = [](const InputFile* file) {
    return std::tuple(file->device, file->inode, file->member);
  };
  std::ranges::stable_sort(sorted, {}, identity);
  std::vector<SkippedFile> repeated;
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    if (identity(sorted[i - 1]) == identity(sorted[i]))
      repeated.push_back({sorted[i]->path, "reached twice, by two names or two INPUTs"});
  }
  return repeated;
}

void add_notices(JobPlan& job) {
  std::ranges::move(skipped_data_notices(job.splits), std::back_inserter(job.notices));
  std::vector<SkippedFile> empty;
  for (const InputFile& file : job.splits.files()) {
    if (file.codec != Codec::none && file.size == 0 && !file.is_pipe && !file.archive) {
      empty.push_back({file.path, "0 bytes, though named as compressed"});
    }
  }
  const auto always = [](std::string_view /*reason*/) { return true; };
  std::ranges::move(tell_of_files(empty, "took as empty", always), std::back_inserter(job.notices));
  std::ranges::move(tell_of_files(repeated_files(job.splits.files()), "read again", always),
                    std::back_inserter(job.notices));
  std::ranges::move(notices_of_other_planners(job), std::back_inserter(job.notices));
  if (!job.has_own_format && job.lines.delimiter != job.format->delimiter()) {
    job.notices.push_back(fmt::format("the {} format ignores the record delimiter, as in Hadoop.",
                                      job.format->name()));
  }
}

void tell_of_cut_tables(JobPlan& job) {
  for (const Plan::Series& series : job.splits.series()) {
    for (const Chunk& chunk : job.splits.chunks(series)) {
      const InputFile& file = *chunk.file;
      if (chunk.is_first && series.count == 1) continue;
      if (!has_suffix(file.path, ".csv") || !job.format->hadoop_can_read(file)) continue;
      job.notices.push_back(fmt::format(
          "{} is cut as plain text, so only one map gets its header, and a quoted line end cuts a "
          "row. --input-format csv reads it by rows, as count and sort --by do.",
          printable(file.path)));
      return;
    }
  }
}

SplitOptions default_sizes(const Step& step, const Listing& listing) {
  constexpr std::int64_t MiB = 1 << 20;
  SplitOptions sizes = step.sizes;
  const auto is_set = [&](std::string_view key) { return step.settings.is_set(key); };
  // A task's records must not depend on the machine, so neither does this.
  if (!step.has_slow_maps || step.maps || is_set(keys::min_split) || is_set(keys::max_split) ||
      is_set(keys::block_size))
    return sizes;
  std::int64_t total = 0;
  for (const InputFile& file : listing.files) total += static_cast<std::int64_t>(file.size);
  sizes.max = std::clamp(total / 8 + 1, MiB, 16 * MiB);
  return sizes;
}

}  // namespace

std::vector<std::string> skipped_data_notices(const Plan& plan) {
  return tell_of_files(plan.skipped(), "skipped", [](std::string_view reason) {
    return !was_asked_for(reason) && reason != skip_reason::marker;
  });
}

std::vector<std::string> skipped_notices(const Plan& plan) {
  return tell_of_files(plan.skipped(), "skipped", was_asked_for);
}

JobPlan plan_job(const Step& step, const ListInputs& list) {
  if (step.maps) refuse_beside_maps(step);
  Listing listing = list_files(step, list);
  Step sized = step;
  sized.sizes = default_sizes(step, listing);
  std::vector<std::string> of_blocks = set_block_sizes(step, listing, sized.sizes);
  JobPlan job = step.maps ? JobPlan{sized, Plan(std::move(listing), sized.sizes)}
                          : plan_splits(sized, std::move(listing));
  job.has_max_for_slow_maps = sized.sizes.max != step.sizes.max;
  add_notices(job);
  std::ranges::move(of_blocks, std::back_inserter(job.notices));
  if (step.maps) solve_maps(job);
  if (!job.has_own_format) tell_of_cut_tables(job);
  job.sizes = job.splits.options();
  return job;
}

JobResult run_step(const Step& step, const RunControl& control) try {
  const auto start = Clock::now();
  const auto plan = std::make_shared<JobPlan>(plan_job(step));
  check_map_limit(*plan);
  // A build that cannot read Parquet says so now, and not after the maps of all the other files.
  const std::vector<InputFile>& files = plan->splits.files();
  if (const auto parquet = std::ranges::find_if(files, &InputFile::is_parquet);
      parquet != files.end())
    read_row_groups(*parquet);
  return run_plan(plan, control, start);
} catch (const Error&) {
  throw;
} catch (...) {
  rethrow_as_error();
}

JobResult run_program(std::shared_ptr<const Program> program, const JobSpec& spec) {
  return run_step(make_step(std::move(program), spec), {.stop = spec.stop});
}

void check_map_limit(const JobPlan& job) {
  const Plan& plan = job.splits;
  if (plan.maps() <= max_maps) return;
  if (!job.solution.empty()) {
    throw UsageError(fmt::format("--maps gives {} maps, and a job may have {}. Lower it.",
                                 with_commas(plan.maps()), with_commas(max_maps)));
  }
  const SplitOptions& sizes = plan.options();
  const auto size = static_cast<std::int64_t>(plan.split_size());
  const std::string_view key = sizes.planner == Planner::spark ? keys::partition_bytes
                               : job.format->cutting() == Cutting::by_packing ? keys::max_split
                               : size == sizes.min                            ? keys::min_split
                               : size == sizes.block                          ? keys::block_size
                               : sizes.planner == Planner::mapred             ? keys::maps
                                                                              : keys::max_split;
  const std::string_view option = key == keys::max_split    ? "--max-split"
                                  : key == keys::min_split  ? "--min-split"
                                  : key == keys::block_size ? "--block-size"
                                                            : "-D";
  throw UsageError(
      fmt::format("{}={} ({}) gives {} maps, and a job may have {}. {} it; `splitmr splits "
                  "--summary` shows the plan.",
                  key, job.settings.number(key, size), option, with_commas(plan.maps()),
                  with_commas(max_maps), key == keys::maps ? "Lower" : "Raise"));
}

}  // namespace splitmr
