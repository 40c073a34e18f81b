#include "cli/lab/bench.h"

#include <fmt/format.h>
#include <splitmr/detail/folder.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <cmath>

#include "cli/cluster/advice.h"
#include "cli/own_files.h"
#include "cli/views/views.h"
#include "laboratory/plans/cluster_settings.h"
#include "laboratory/plans/plan_job.h"
#include "laboratory/plans/solver.h"
#include "laboratory/report/plan_view.h"
#include "laboratory/report/timeline.h"

namespace splitmr::cli {
namespace {

constexpr std::size_t most_files = 12;
constexpr unsigned most_lanes = 24;
constexpr std::size_t most_named_maps = 2000;

void add_settings(JsonWriter& json, const Query& settings) {
  json.object("settings");
  for (const auto& [name, value] : settings) json.text(name, value);
  json.end();
}

void add_texts(JsonWriter& json, std::string_view name, const Arguments& texts) {
  json.array(name);
  for (const std::string& text : texts) json.text("", text);
  json.end();
}

std::string command_line(std::initializer_list<Arguments> parts) {
  std::string line = program_word();
  for (const Arguments& words : parts) {
    for (const std::string& word : words) line += " " + shell_word(word);
  }
  return line;
}

// The first few slots, and the one that ends last.
void add_timeline(JsonWriter& json, const Plan& plan, const ParquetLayout& layout,
                  const Cluster& cluster) {
  std::vector<std::pair<Work, std::string_view>> attempts;
  json.number("played_seconds",
              play_out(plan, layout, cluster, [&](const Work& work, std::string_view kind) {
                attempts.emplace_back(work, kind);
              }));
  Timeline timeline(4 * most_lanes);
  const unsigned last = attempts.empty() ? 0 : attempts.back().first.thread;
  std::map<std::uint64_t, std::uint64_t> split_of_map;
  for (const auto& [work, kind] : attempts) {
    if (work.thread >= most_lanes && work.thread != last && kind == "map") continue;
    timeline.add(work, kind);
    split_of_map[work.task] = work.split_index;
    if (split_of_map.size() > most_named_maps) split_of_map.erase(--split_of_map.end());
  }
  timeline.write(json);
  json.object("files_of_maps");
  for (const auto& [map, split] : split_of_map) {
    const Split its = plan.split(split);
    json.text(std::to_string(map), printable(its.chunks.front().file->path) +
                                       (its.chunks.size() > 1 ? " and more" : ""));
  }
  json.end();
}

}  // namespace

Bench::Bench(const Command& command, const PlanSource& source, const Cluster& cluster,
             Arguments input_words)
    : job_name_(command.program ? printable(command.name) : ""),
      input_words_(std::move(input_words)),
      has_bytes_(!source.is_absent()),
      reads_standard_input_(source.listings == Arguments{"-"}) {
  const Step step = steps_of(command).all.front();
  JobPlan plan = plan_job(step, [&, list = source.lister(step)](const Arguments& inputs,
                                                                const ListingOptions& options) {
    return listing_ = list(inputs, options);
  });
  refuse_unknown_sizes(plan.splits);
  plan.notices.clear();  // Each later plan has its own.
  layout_ = source.layout_of(plan);
  footer_notices_ = plan.notices;
  boxes_.emplace(command, plan, cluster, source);
}

ParquetLayout Bench::layout_at(const Query& settings) const {
  ParquetLayout layout = layout_;
  layout.assume(boxes_->row_group_at(settings));
  return layout;
}

JobPlan Bench::plan_at(const Query& settings) const {
  return plan_job(
      steps_of(command_at(settings)).all.front(),
      [&](const Arguments& /*inputs*/, const ListingOptions& /*options*/) { return listing_; });
}

void Bench::show_plan(const Query& settings, JsonWriter& json) const {
  const JobPlan job = plan_at(settings);
  const Plan& plan = job.splits;
  const Cluster cluster = boxes_->cluster_at(settings);
  add_settings(json, boxes_->all(settings));
  add_texts(json, "in_use", boxes_->in_use(settings));
  add_texts(json, "formats", boxes_->formats());
  Arguments notices = job.notices;
  notices.insert(notices.end(), footer_notices_.begin(), footer_notices_.end());
  const ParquetLayout layout = layout_at(settings);
  if (const std::string unknown = layout.describe_unknown(plan); !unknown.empty())
    notices.push_back(unknown);
  add_texts(json, "notices", notices);

  const SplitOptions& used = plan.options();
  json.object("in_force")
      .number("min", used.min)
      .number("max", used.max)
      .number("block", used.block);
  json.number("goal", used.goal_maps)
      .number("partition", used.spark.max_bytes)
      .number("open", used.spark.open_cost);
  json.number("min-partitions", used.spark.min_partitions)
      .number("max-partitions", used.spark.max_partitions)
      .number("row-group", boxes_->row_group_at(settings))
      .end();
  json.text("job", job_name_);
  json.flag("cuts_by_lines", job.format->cutting() == Cutting::by_lines);
  json.flag("cuts_by_size", job.format->cutting() == Cutting::by_size);
  json.number("file_count", plan.files().size()).number("input_bytes", plan.total_bytes());
  add_plan(json, job, layout, most_files);

  const Estimate time = estimate(plan, layout, cluster);
  json.number("slots", cluster.slots).number("waves", time.waves).number("seconds", time.seconds);
  if (plan.maps() <= most_played_tasks) add_timeline(json, plan, layout, cluster);
  add_commands(json, job, settings);
}

void Bench::add_commands(JsonWriter& json, const JobPlan& job, const Query& settings) const {
  // Of the jobs that use the old API, only Streaming can be given its input format as an option.
  const bool is_streaming = job.is_streaming || job.sizes.planner == Planner::mapred;
  const bool is_spark = job.sizes.planner == Planner::spark;
  const std::vector<InputFile>& files = job.splits.files();
  SettingList to_paste = all_deciding_settings(job, is_streaming);
  // A listing is planned with its sub-folders, which Hadoop reads only if it is told to.
  const auto is_in_other_folder = [&](const InputFile& file) {
    return parent_of(file.path) != parent_of(files.front().path);
  };
  if (!has_bytes_ && !is_spark && !job.settings.is_set(keys::recursive) &&
      std::ranges::any_of(files, is_in_other_folder))
    to_paste.emplace_back(keys::recursive, "true");
  json.text("to_paste", cluster_options(to_paste, job.splits, is_streaming));
  json.flag("is_streaming", is_streaming);

  // Hadoop can be told to split no file, but not to exempt some files. Spark has neither option.
  const bool keeps_all_whole = job.sizes.no_split || job.format->name() == "wholefile";
  const auto is_cut_only_there = [&, text = text_format()](const InputFile& file) {
    return (keeps_all_whole ? is_spark : !job.format->can_split(file)) && text->can_split(file) &&
           file.size > job.splits.split_size(file);
  };
  json.flag("cluster_cuts_more", std::ranges::any_of(files, is_cut_only_there));

  Arguments options = options_of(job);
  if (const std::uint64_t size = boxes_->row_group_at(settings); size > 0)
    options.insert(options.end(), {"--row-group", short_size(static_cast<std::int64_t>(size))});
  const Cluster cluster = boxes_->cluster_at(settings);
  Arguments model{"--slots",      std::to_string(cluster.slots),
                  "--task-start", fmt::format("{}s", cluster.task_start),
                  "--rate",       short_size(static_cast<std::int64_t>(cluster.rate))};
  if (cluster.has_slow_node) model.emplace_back("--slow-node");
  if (cluster.has_failed_task) model.emplace_back("--failed-task");
  if (cluster.speculates) model.emplace_back("--speculation");
  const std::string redirection = reads_standard_input_ ? " < listing.txt" : "";
  add_texts(json, "commands",
            {command_line({{"splits"}, options, input_words_}) + redirection,
             command_line({{"advise"}, options, model, input_words_}) + redirection});
  json.flag("reads_standard_input", reads_standard_input_);
}

void Bench::show_advice(const Query& settings, JsonWriter& json) const {
  constexpr std::size_t most_stragglers = 10;
  JobPlan job = plan_at(settings);
  const SplitOptions sizes = job.sizes;
  const std::uint64_t bytes = job.splits.total_bytes();
  const std::string format(job.format->name());
  // The timeline shows what trouble costs, and the best settings do not depend on it.
  Cluster cluster = boxes_->cluster_at(settings);
  cluster.has_slow_node = cluster.has_failed_task = cluster.speculates = false;
  Advice advice = advise(std::move(job), layout_at(settings), cluster);

  json.number("straggler_count", advice.stragglers.size()).array("stragglers");
  advice.stragglers.resize(std::min(advice.stragglers.size(), most_stragglers));
  for (const Straggler& one : advice.stragglers)
    json.object()
        .text("path", one.input())
        .number("seconds", one.seconds)
        .text("why_whole", one.why_whole)
        .end();
  json.end().array("choices");
  for (const Choice& choice : advice.candidates) {
    json.object().number("maps", choice.estimate.maps).number("waves", choice.estimate.waves);
    json.number("seconds", choice.estimate.seconds);
    add_texts(json, "options", choice.options);
    if (choice.size > 0) {
      const Cutting cutting = choice.format == "combine" ? Cutting::by_packing : Cutting::by_size;
      Query values = boxes_for(with_split_size(sizes, choice.size, bytes), cutting);
      if (choice.format != format) values["format"] = choice.format;
      add_settings(json, values);
    }
    json.end();
  }
  json.end();
  std::erase(advice.remarks, advice.candidates.front().to_paste);
  add_texts(json, "remarks", advice.remarks);
}

void Bench::show_next_count(const Query& settings, bool is_above, JsonWriter& json) const {
  JobPlan job = plan_at(settings);
  Plan& plan = job.splits;
  const std::uint64_t present = plan.maps();
  if (job.format->cutting() == Cutting::by_lines || (present <= 1 && !is_above)) return;
  SplitOptions sizes = plan.options();
  sizes.no_split = false;
  plan.reset(sizes);
  const std::uint64_t wanted = is_above ? present + 1 : present - 1;
  const Solution around = solve_split_size(plan, *job.format, wanted);
  const std::optional<std::uint64_t> next = is_above ? around.more : around.fewer;
  if (!next) return;
  if (*next != wanted) solve_split_size(plan, *job.format, *next);
  add_settings(json, boxes_for(plan.options(), job.format->cutting()));
}

void Bench::show_curve(const Query& settings, JsonWriter& json) const {
  JobPlan job = plan_at(settings);
  Plan& plan = job.splits;
  const SplitOptions given = plan.options();
  const auto maps_at = [&](std::uint64_t size) {
    SplitOptions options = with_split_size(given, size, plan.total_bytes());
    options.spark.max_partitions = given.spark.max_partitions;
    plan.reset(options);
    job.format->add_splits(plan);
    return plan.maps();
  };
  json.array("points");
  const auto add = [&](std::uint64_t size, std::uint64_t maps) {
    json.array().number("", size).number("", maps).end();
  };

  // From where there are some 100,000 maps, to where nothing more can change.
  const bool packs =
      job.format->cutting() == Cutting::by_packing || given.planner == Planner::spark;
  const std::uint64_t largest = packs || plan.files().empty()
                                    ? plan.weight()
                                    : std::ranges::max(plan.files(), {}, &InputFile::size).size;
  const double least = std::max(static_cast<double>(plan.total_bytes()) / 1e5, 1.0);
  const double most = std::clamp(2.0 * static_cast<double>(largest), 2 * least, 0x1p62);
  const std::size_t points =
      job.format->cutting() == Cutting::by_lines
          ? 0
          : std::clamp<std::size_t>(400'000 / (plan.files().size() + 1), 12, 200);
  std::uint64_t size = 0;
  std::uint64_t maps = 0;
  for (std::size_t i = 0; i < points; ++i) {
    const auto next = static_cast<std::uint64_t>(
        least * std::pow(most / least, static_cast<double>(i) / static_cast<double>(points - 1)));
    const std::uint64_t next_maps = maps_at(next);
    // A single step is drawn where it really is.
    std::uint64_t edge = next;
    for (std::uint64_t low = size; points == 200 && next_maps + 1 == maps && low + 1 < edge;) {
      const std::uint64_t middle = low + (edge - low) / 2;
      (maps_at(middle) == maps ? low : edge) = middle;
    }
    if (i == 0 || next_maps != maps) add(edge, next_maps);
    if (i + 1 == points) add(next, next_maps);
    size = next;
    maps = next_maps;
  }
  json.end();
}

}  // namespace splitmr::cli
