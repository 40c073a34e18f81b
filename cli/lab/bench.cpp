#include "cli/lab/bench.h"

#include <fmt/format.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <cmath>

#include "cli/own_files.h"
#include "cli/views/views.h"
#include "laboratory/plans/plan_job.h"
#include "laboratory/plans/solver.h"
#include "laboratory/report/plan_view.h"
#include "laboratory/report/timeline.h"

namespace splitmr::cli {
namespace {

constexpr std::size_t most_files = 12;
constexpr unsigned most_lanes = 24;

// The page's names for Hadoop's and Spark's keys. An empty value leaves a key unset.
constexpr std::pair<const char*, std::string_view> sizes[] = {{"min", keys::min_split},
                                                              {"max", keys::max_split},
                                                              {"block", keys::block_size},
                                                              {"goal", keys::maps},
                                                              {"partition", keys::partition_bytes},
                                                              {"open", keys::open_cost}};
constexpr const char* planners[] = {"mapreduce", "mapred", "spark"};

JobSpec& first_spec(Command& command) {
  return command.earlier_steps.empty() ? command.spec : command.earlier_steps.front().second;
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
  for (const auto& [work, kind] : attempts) {
    if (work.thread < most_lanes || work.thread == last || kind != "map") timeline.add(work, kind);
  }
  timeline.write(json);
}

}  // namespace

Bench::Bench(Command command, const PlanSource& source, Cluster cluster, Arguments input_words)
    : command_(std::move(command)),
      input_words_(std::move(input_words)),
      has_bytes_(!source.is_absent()) {
  const Step step = steps_of(command_).all.front();
  JobPlan plan = plan_job(step, [&, list = source.lister(step)](const Arguments& inputs,
                                                                const ListingOptions& options) {
    return listing_ = list(inputs, options);
  });
  refuse_unknown_sizes(plan.splits);
  plan.notices.clear();  // Each later plan has its own.
  layout_ = source.layout_of(plan);
  layout_notices_ = plan.notices;
  if (const std::string unknown = layout_.describe_unknown(plan.splits); !unknown.empty())
    layout_notices_.push_back(unknown);

  for (const auto& [name, key] : sizes)
    first_[name] =
        plan.settings.is_set(key)
            ? (key == keys::maps ? plan.settings.text(key) : short_size(plan.settings.number(key)))
            : "";
  first_["planner"] = planners[static_cast<int>(plan.sizes.planner)];
  // A job may choose by each file's suffix, or have a format of its own.
  const JobSpec& spec = first_spec(command_);
  const bool is_the_jobs = spec.format || !spec.record_start.empty() ||
                           (spec.format_by_suffix && !spec.settings.is_set(keys::input_format));
  formats_ = {first_["format"] = is_the_jobs ? "as given" : spec.settings.text(keys::input_format)};
  for (const char* format : {"text", "combine", "csv", "jsonl", "wholefile"}) {
    if (format != formats_.front() && !spec.format && plan.format->is_text() &&
        !has_parquet(plan.splits))
      formats_.emplace_back(format);
  }
  first_["slots"] = std::to_string(spec.slots != 0 ? spec.slots : 8);
  first_["task-start"] = fmt::format("{}s", cluster.task_start);
  first_["rate"] = short_size(static_cast<std::int64_t>(cluster.rate));
  first_["slow-node"] = cluster.has_slow_node ? "1" : "";
  first_["failed-task"] = cluster.has_failed_task ? "1" : "";
  first_["speculation"] = cluster.speculates ? "1" : "";
  if (plan.maps && plan.format->cutting() == Cutting::by_lines)
    first_spec(command_).settings.set(keys::lines_per_map,
                                      plan.settings.number(keys::lines_per_map));
  if (plan.maps && plan.sizes.planner == Planner::spark)
    first_spec(command_).settings.set(keys::min_partitions, 1);
  first_spec(command_).maps.reset();
}

Query Bench::with_first(const Query& settings) const {
  Query all = first_;
  for (const auto& [name, value] : settings) {
    if (!all.contains(name))
      throw UsageError(
          fmt::format("{} is not a setting that the page may change.", printable(name)));
    all[name] = value;
  }
  return all;
}

Cluster Bench::cluster_at(const Query& settings) const {
  const Query all = with_first(settings);
  Cluster cluster{
      .slots = static_cast<std::uint64_t>(parse_number(all.at("slots"), "--slots", 1, 10'000'000))};
  for (const Option& option : cluster.options()) {
    const std::string& value = all.at(option.name);
    if (!value.empty() || !option.value_name.empty()) option.apply(value);
  }
  return cluster;
}

Command Bench::command_at(const Query& settings) const {
  const Query all = with_first(settings);
  Command command = command_;
  JobSpec& spec = first_spec(command);
  for (const auto& [name, key] : sizes) {
    const std::string& value = all.at(name);
    value.empty() ? spec.settings.unset(key) : spec.settings.set(key, parse_size(value, key));
  }
  if (all.at("block") != first_.at("block")) spec.block_size_is_for_all = !all.at("block").empty();
  const auto* planner = std::ranges::find(planners, all.at("planner"));
  const std::string& format = all.at("format");
  if (planner == std::end(planners)) throw UsageError("there is no such planner.");
  if (std::ranges::count(formats_, format) == 0)
    throw UsageError(fmt::format("the format {} is not one to choose here.", printable(format)));
  spec.planner = static_cast<Planner>(planner - planners);
  if (format != formats_.front()) spec.settings.set(keys::input_format, format);
  spec.slots = cluster_at(settings).slots;
  return command;
}

JobPlan Bench::plan_at(const Query& settings) const {
  return plan_job(
      steps_of(command_at(settings)).all.front(),
      [&](const Arguments& /*inputs*/, const ListingOptions& /*options*/) { return listing_; });
}

void Bench::show_plan(const Query& settings, JsonWriter& json) const {
  const JobPlan job = plan_at(settings);
  const Plan& plan = job.splits;
  const Cluster cluster = cluster_at(settings);
  const Query all = with_first(settings);
  json.object("settings");
  for (const auto& [name, value] : all) json.text(name, value);
  json.end().array("formats");
  for (const std::string& format : formats_) json.text("", format);
  json.end().array("notices");
  for (const std::string& notice : job.notices) json.text("", notice);
  for (const std::string& notice : layout_notices_) json.text("", notice);
  json.end();

  const SplitOptions& used = plan.options();
  json.object("in_force")
      .number("min", used.min)
      .number("max", used.max)
      .number("block", used.block);
  json.number("goal", used.goal_maps)
      .number("partition", used.spark.max_bytes)
      .number("open", used.spark.open_cost)
      .end();
  json.text("job", command_.program ? printable(command_.name) : "");
  json.flag("cuts_by_size", job.format->cutting() == Cutting::by_size);
  json.number("file_count", plan.files().size()).number("input_bytes", plan.total_bytes());
  add_plan(json, job, layout_, most_files);

  const Estimate time = estimate(plan, layout_, cluster);
  json.number("slots", cluster.slots).number("waves", time.waves).number("seconds", time.seconds);
  if (plan.maps() <= most_played_tasks) add_timeline(json, plan, layout_, cluster);

  const Arguments options = options_of(job);
  Arguments model{"--slots", std::to_string(cluster.slots)};
  for (const Option& option : Cluster().options()) {
    const std::string& value = all.at(option.name);
    if (!value.empty())
      model.push_back("--" + option.name + (option.value_name.empty() ? "" : "=" + value));
  }
  json.array("commands").text("", command_line({{"splits"}, options, input_words_}));
  json.text("", command_line({{"advise"}, options, model, input_words_})).end();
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
