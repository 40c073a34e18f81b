#include "cli/cluster/advice.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "laboratory/plans/cluster_settings.h"
#include "laboratory/plans/solver.h"

namespace splitmr::cli {
namespace {

constexpr std::size_t most_candidates = 5;
constexpr std::int64_t MiB = 1 << 20;
constexpr double much_longer = 1.25;
constexpr double about_as_long = 1.02;

// The bytes of the largest row group that is known, or 0.
double largest_row_group(std::span<const InputFile> files, const ParquetLayout& layout) {
  std::uint64_t most = 0;
  for (const InputFile& file : files) {
    if (const auto groups = layout.of(file)) most = std::max(most, groups->largest());
  }
  return static_cast<double>(most);
}

std::uint64_t largest_file(const Plan& plan) {
  return plan.files().empty() ? 0 : std::ranges::max(plan.files(), {}, &InputFile::size).size;
}

// Tasks that take much longer than both an even share of the work and an ordinary task.
std::vector<Straggler> stragglers_of(const JobPlan& job, const ParquetLayout& layout,
                                     const Cluster& cluster, double work) {
  const Plan& plan = job.splits;
  const std::vector<EqualTasks> tasks = tasks_of(plan, layout, cluster);
  double ordinary = cluster.seconds_for(static_cast<double>(SplitOptions().block));
  for (std::uint64_t passed = 0; const auto& [seconds, count, series] : tasks) {
    if (passed <= plan.maps() / 2 && plan.maps() / 2 < passed + count &&
        job.format->can_split(*plan.chunks(*series).front().file))
      ordinary = std::max(ordinary, seconds);
    passed += count;
  }

  std::vector<Straggler> found;
  std::set<const InputFile*> named;
  for (const auto& [seconds, count, series] : tasks) {
    if (seconds <= much_longer * std::max(ordinary, work / static_cast<double>(cluster.slots)))
      break;
    const auto bytes = [&](const Chunk& chunk) {
      return static_cast<double>(layout.bytes_read_by(chunk)) * ratio_of(*chunk.file);
    };
    const InputFile* file = std::ranges::max(plan.chunks(*series), {}, bytes).file;
    if (!named.insert(file).second) continue;
    const bool is_whole = plan.chunks(*series).size() == 1 && !job.format->can_split(*file);
    const bool is_row_group = seconds <= cluster.seconds_for(largest_row_group({file, 1}, layout));
    found.push_back({file->path, seconds,
                     is_whole       ? why_whole(*file)
                     : is_row_group ? "a row group"
                                    : "",
                     plan.chunks(*series).size() - 1});
  }
  return found;
}

// The split sizes that fill a whole number of waves, and some round ones. A failed task costs its
// whole time again, so no task may run longer than 10 minutes, or 200 starts if that is more.
std::set<std::int64_t, std::greater<>> sizes_to_try(const Plan& plan, const ParquetLayout& layout,
                                                    const Cluster& cluster) {
  const double longest = std::min(cluster.rate * std::max(600.0, 200 * cluster.task_start), 0x1p60);
  std::set<std::int64_t, std::greater<>> sizes;
  const auto add = [&](double size) {
    const double grain = size >= 32.0 * MiB ? MiB : size >= 32 << 10 ? 1 << 10 : 1;
    sizes.insert(static_cast<std::int64_t>(
        std::max(std::ceil(std::min(size, longest) / grain), 1.0) * grain));
  };
  const double share = static_cast<double>(plan.weight()) / static_cast<double>(cluster.slots);
  const double fewest_waves = std::max(std::ceil(share / longest), 1.0);
  for (const double waves : {1, 2, 3, 4, 8, 24}) add(share / (fewest_waves * waves));
  for (const double more : {1.03, 1.1, 1.3, 2.0}) add(share / fewest_waves * more);
  for (const double size : {64, 128, 256, 512, 1024}) add(size * MiB);
  // A split of a whole number of row groups leaves no map empty, and none with one too many.
  // Fractions of the largest suit a file whose row groups differ in size.
  if (const double group = largest_row_group(plan.files(), layout); group > 0) {
    for (const double groups : {0.125, 0.25, 0.5, 1.0, std::ceil(share / fewest_waves / group)})
      sizes.insert(static_cast<std::int64_t>(std::max(std::min(groups * group, longest), 1.0)));
  }
  // Equal files fill waves best when each is cut into equal pieces.
  const auto largest = static_cast<double>(largest_file(plan));
  for (const double pieces : {std::floor(largest / share), std::ceil(largest / share)}) {
    if (pieces >= 1) add(largest / pieces);
  }
  return sizes;
}

void cut_at(const std::string& format, std::int64_t size, JobPlan& job) {
  if (format != job.format->name()) {
    job.settings.set(keys::input_format, format);
    job.format = format == "combine" ? combine_format(job.lines) : text_format(job.lines);
  }
  SplitOptions sizes = with_split_size(job.splits.options(), size, job.splits.total_bytes());
  sizes.no_split = false;
  if (job.format->cutting() == Cutting::by_packing) sizes.min = 0;
  job.splits.reset(sizes);
  job.format->add_splits(job.splits);
}

// The user adds this line to the present settings, so it also undoes those that would defeat it.
std::string to_paste(const JobPlan& job, Cutting present) {
  const Cutting cutting = job.format->cutting();
  const bool is_streaming = job.sizes.planner == Planner::mapred;
  SettingList settings = deciding_settings(job.splits.options(), cutting, is_streaming);
  if (job.sizes.planner == Planner::spark && job.settings.is_set(keys::max_partitions))
    settings.emplace_back(keys::max_partitions, std::to_string(INT32_MAX));
  if (cutting != present && cutting != Cutting::by_packing) {
    settings.emplace_back(keys::input_format,
                          is_streaming ? "org.apache.hadoop.mapred.TextInputFormat"
                                       : "org.apache.hadoop.mapreduce.lib.input.TextInputFormat");
  }
  if (cutting != present && is_streaming) settings.emplace_back(keys::ignore_key, "true");
  return line_to_paste(settings, job.splits, is_streaming);
}

bool has_blocks_of_rows(const InputFile& file) {
  return file.path.ends_with(".orc") || file.path.ends_with(".avro") || file.path.ends_with(".seq");
}

// Hadoop's combine format is for plain lines.
std::vector<std::string> formats_to_try(const JobPlan& job) {
  const std::string name(job.format->name());
  if (job.format->cutting() == Cutting::by_lines) return {};
  if ((name != "text" && name != "combine") || job.sizes.planner == Planner::spark ||
      has_parquet(job.splits) || std::ranges::any_of(job.splits.files(), has_blocks_of_rows))
    return {name};
  return {"text", "combine"};
}

// A job outlasts an even share of its work by no more than the task that ends last. So only a file
// that takes that long can be to blame.
void remark_on_whole_files(const Plan& plan, const Cluster& cluster, double least_work,
                           Advice& advice) {
  const Estimate& best = advice.candidates.front().estimate;
  const double share = least_work / static_cast<double>(cluster.slots);
  if (best.seconds <= much_longer * (share + cluster.task_start)) return;
  std::map<std::string, std::vector<std::pair<double, std::string_view>>> by_cause;
  const auto text = text_format();
  bool is_to_blame = false;
  for (const InputFile& file : plan.files()) {
    const double seconds = cluster.seconds_for(static_cast<double>(file.size) * ratio_of(file));
    if (text->can_split(file)) continue;
    is_to_blame |= seconds >= best.seconds - share;
    // Also list each file that would be a straggler once the slowest one is split.
    if (seconds >= std::min(best.seconds - share, much_longer * (share + cluster.task_start)))
      by_cause[why_whole(file)].emplace_back(seconds, file.path);
  }
  if (!is_to_blame) return;
  for (const auto& [cause, files] : by_cause) {
    const bool is_one = files.size() == 1;
    advice.remarks.push_back(fmt::format(
        "{0} {1}, since {2} cannot be split, and no setting changes that.{5}\n"
        "Recompress {3} as bzip2, store {3} plain, or cut {3} into smaller files. Shared evenly, "
        "the work would take about {4}.",
        is_one ? printable(files.front().second) + " takes"
               : fmt::format("These {} {} files take up to", with_commas(files.size()), cause),
        duration(std::ranges::max(files).first), cause, is_one ? "it" : "them",
        duration(share + cluster.task_start),
        is_one ? "" : " The slowest is " + printable(std::ranges::max(files).second) + "."));
  }
}

// Tries the files as if written again, with row groups that give each slot an equal number. Those
// are at most 128 MiB, which is the usual size. It changes the job's splits.
void remark_on_row_groups(JobPlan& job, const ParquetLayout& layout, const Cluster& cluster,
                          Advice& advice) {
  const double largest = largest_row_group(job.splits.files(), layout);
  const double share = std::max(
      static_cast<double>(job.splits.total_bytes()) / static_cast<double>(cluster.slots) / MiB,
      1.0);
  const auto size = static_cast<std::uint64_t>(std::ceil(share / std::ceil(share / 128))) * MiB;
  if (largest <= static_cast<double>(size)) return;
  const ParquetLayout rewritten(size);
  const double best = advice.candidates.front().estimate.seconds;
  double seconds = best;
  for (const std::int64_t split_size : sizes_to_try(job.splits, rewritten, cluster)) {
    cut_at(std::string(job.format->name()), split_size, job);
    seconds = std::min(seconds, estimate(job.splits, rewritten, cluster).seconds);
  }
  if (best <= much_longer * seconds) return;
  advice.remarks.push_back(fmt::format(
      "A row group of {} takes {}, since it cannot be split, and no setting changes that.\n"
      "Write row groups of {} (parquet.block.size={}). At their best settings, the maps would take "
      "about {}.",
      byte_size(static_cast<std::uint64_t>(largest)), duration(cluster.seconds_for(largest)),
      byte_size(size), size, duration(seconds)));
}

std::string events_of(const Cluster& cluster) {
  std::vector<std::string_view> events;
  if (cluster.has_slow_node) events.emplace_back("a slow node");
  if (cluster.has_failed_task) events.emplace_back("a failed task");
  if (cluster.speculates) events.emplace_back("speculation");
  return fmt::to_string(fmt::join(events, " and "));
}

// Sorts the choices by time. Among those within 2% of the quickest, it prefers the present
// settings, and then the fewest waves.
void rank(std::vector<Choice>& all) {
  const auto seconds = [](const Choice& choice) { return choice.estimate.seconds; };
  std::ranges::stable_sort(all, {}, seconds);
  const auto slower =
      std::ranges::upper_bound(all, about_as_long * seconds(all.front()), {}, seconds);
  all.erase(all.begin(),
            std::ranges::min_element(all.begin(), slower, {}, [](const Choice& choice) {
              return choice.to_paste.empty() ? 0 : choice.estimate.waves;
            }));
  all.resize(std::min(all.size(), most_candidates));
}

void remark(JobPlan& job, const ParquetLayout& layout, const Cluster& cluster, double least_work,
            Advice& advice) {
  const Choice& best = advice.candidates.front();
  const Estimate& now = advice.current.estimate;
  std::vector<std::string>& remarks = advice.remarks;
  if (best.to_paste.empty()) {
    remarks.emplace_back("No split setting that was tried does better than the present ones.");
  } else {
    remarks.push_back(fmt::format("The best settings take about {} in place of {}, with {} in {}.",
                                  duration(best.estimate.seconds), duration(now.seconds),
                                  count_of(best.estimate.maps, "task"),
                                  count_of(best.estimate.waves, "wave")));
    remarks.push_back(best.to_paste);
  }
  if (std::ranges::any_of(job.splits.files(), has_blocks_of_rows))
    remarks.emplace_back("ORC, Avro and sequence files are taken to cut as text does.");
  const std::size_t before = remarks.size();
  remark_on_whole_files(job.splits, cluster, least_work, advice);
  remark_on_row_groups(job, layout, cluster, advice);
  if (remarks.size() > before ||
      static_cast<double>(best.estimate.maps) * cluster.task_start < best.estimate.work / 2)
    return;
  if (best.estimate.waves > 1 && job.splits.files().size() > 2 * cluster.slots) {
    remarks.push_back(fmt::format(
        "Most of the time goes in starting tasks, for {}. Join them into fewer, larger ones.",
        count_of(job.splits.files().size(), "file")));
  } else if (best.estimate.maps > 0) {
    remarks.emplace_back(
        "Most of the time goes in starting tasks: this input is small for this cluster.");
  }
}

}  // namespace

std::string Straggler::input() const {
  return printable(path) +
         (other_chunks > 0 ? " and " + count_of(other_chunks, "other chunk") : "");
}

Advice advise(JobPlan job, const ParquetLayout& layout, const Cluster& cluster) {
  Advice advice{{options_of(job), "", estimate(job.splits, layout, cluster)}};
  std::vector<Choice>& all = advice.candidates = {advice.current};
  if (const std::string unknown = layout.describe_unknown(job.splits); !unknown.empty()) {
    advice.remarks = {
        "No verdict. The estimate takes Parquet to cut as text does, and may be far too low.",
        unknown};
    return advice;
  }
  if (advice.current.estimate.empty_maps > 0)
    advice.remarks.push_back("Now " + layout.describe_empty_maps(job.splits));
  advice.stragglers = stragglers_of(job, layout, cluster, advice.current.estimate.work);

  const double played = cluster.has_events() ? play_out(job.splits, layout, cluster) : 0;

  // While a straggler sets the time, even the best settings may start far more tasks than they
  // need.
  double least_work = advice.current.estimate.work;
  const Cutting present = job.format->cutting();
  for (const std::string& format : formats_to_try(job)) {
    auto sizes = sizes_to_try(job.splits, layout, cluster);
    // Unless files are packed together, all sizes that leave every file whole give one plan.
    while (format != "combine" && job.sizes.planner != Planner::spark && sizes.size() > 1 &&
           std::cmp_greater_equal(*++sizes.begin(), largest_file(job.splits)))
      sizes.erase(sizes.begin());
    for (const std::int64_t size : sizes) {
      cut_at(format, size, job);
      const Choice choice{options_of(job), to_paste(job, present),
                          estimate(job.splits, layout, cluster), format, size};
      least_work = std::min(least_work, choice.estimate.work);
      const auto is_alike = [&](const Choice& known) {
        return std::abs(known.estimate.seconds - choice.estimate.seconds) <=
                   1e-9 * known.estimate.seconds &&
               (known.estimate.maps == choice.estimate.maps || known.to_paste.empty());
      };
      const auto is_better = [&](const Choice& known) {
        return known.estimate.seconds <= choice.estimate.seconds &&
               known.estimate.empty_maps < choice.estimate.empty_maps;
      };
      if (std::ranges::none_of(all, is_alike) && std::ranges::none_of(all, is_better))
        all.push_back(choice);
    }
  }
  rank(all);
  remark(job, layout, cluster, least_work, advice);
  if (!cluster.has_events()) return advice;
  std::string other;
  if (const Choice& best = all.front(); best.size > 0 && best.estimate.maps <= most_played_tasks) {
    cut_at(best.format, best.size, job);
    other = ", and the best about " + duration(play_out(job.splits, layout, cluster));
  }
  advice.remarks.push_back(fmt::format("With {}, the present settings take about {}{}.",
                                       events_of(cluster), duration(played), other));
  return advice;
}

}  // namespace splitmr::cli
