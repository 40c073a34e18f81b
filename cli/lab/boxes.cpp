#include "cli/lab/boxes.h"

#include <fmt/format.h>
#include <splitmr/pattern.h>
#include <splitmr/printable.h>

#include <algorithm>

#include "laboratory/plans/cluster_settings.h"

namespace splitmr::cli {
namespace {

// A box that stands for one of Hadoop's or Spark's keys.
struct KeyBox {
  const char* name;
  std::string_view key;
  std::int64_t least = 1;
  bool is_count = false;
};

constexpr KeyBox key_boxes[] = {{"min", keys::min_split, 0},
                                {"max", keys::max_split},
                                {"goal", keys::maps, 1, true},
                                {"block", keys::block_size},
                                {"partition", keys::partition_bytes},
                                {"open", keys::open_cost, 0},
                                {"min-partitions", keys::min_partitions, 1, true},
                                {"max-partitions", keys::max_partitions, 1, true}};
constexpr const char* planners[] = {"mapreduce", "mapred", "spark"};

JobSpec& first_spec(Command& command) {
  return command.earlier_steps.empty() ? command.spec : command.earlier_steps.front().second;
}

std::string text_for(const KeyBox& box, std::int64_t number) {
  return box.is_count ? std::to_string(number) : short_size(number);
}

// From a number as people and the page write it, such as "1,024 bytes", "64 MB" or "50 MiB/s", to
// one as a command line takes it.
std::string as_argument(const std::string& text) {
  static const Pattern ornament(
      R"((?i)\s*(bytes?|/s|(?<=s)ec(ond)?s?)?\s*$|(?<=\d),(?=\d{3}(?!\d))|(?<=[\d.])\s+(?=[a-z]))");
  std::string plain;
  const char* rest = text.data();
  ornament.find(text, [&](std::string_view match) {
    plain.append(rest, match.data());
    rest = match.data() + match.size();
  });
  return plain + rest;
}

// Calls `read` with the box's value. Its error would name an option or a key, which the page does
// not show, so `wanted` replaces that.
template <class Read>
void read_box(const Query& all, const char* name, std::string_view wanted, const Read& read) try {
  read(as_argument(all.at(name)));
} catch (const UsageError&) {
  throw BadBox(name, fmt::format("{} is not {}.", excerpt_of(all.at(name), 40), wanted));
}

std::int64_t read_number(const Query& all, const KeyBox& box) {
  const std::string_view wanted = box.is_count    ? "a whole number above 0"
                                  : box.least > 0 ? "a size above 0, such as 64 MB, 1.5g or 1000"
                                                  : "a size, such as 64 MB, 1.5g or 1000";
  std::int64_t number = 0;
  read_box(all, box.name, wanted, [&](const std::string& value) {
    number = box.is_count ? parse_number(value, "", 0, INT32_MAX) : parse_size(value, "");
    if (number < box.least) throw UsageError("it is too small.");
  });
  return number;
}

}  // namespace

Boxes::Boxes(Command command, const JobPlan& plan, const Cluster& cluster, const PlanSource& source)
    : command_(std::move(command)),
      is_streaming_(plan.is_streaming),
      needs_row_group_(has_parquet(plan.splits) && (source.is_absent() || source.row_group > 0)) {
  for (const KeyBox& box : key_boxes)
    first_[box.name] =
        plan.settings.is_set(box.key) ? text_for(box, plan.settings.number(box.key)) : "";
  first_["planner"] = planners[static_cast<int>(plan.sizes.planner)];
  first_["row-group"] =
      source.row_group > 0 ? short_size(static_cast<std::int64_t>(source.row_group)) : "";
  first_["no-split"] = plan.sizes.no_split ? "1" : "";

  // A job may choose by each file's suffix, or have a format of its own.
  JobSpec& spec = first_spec(command_);
  const bool is_fixed = spec.format || !spec.record_start.empty();
  const bool is_the_jobs =
      is_fixed || (spec.format_by_suffix && !spec.settings.is_set(keys::input_format));
  formats_ = {first_["format"] = is_the_jobs ? "as given" : spec.settings.text(keys::input_format)};
  for (const char* format : {"text", "combine", "csv", "jsonl", "wholefile"}) {
    if (format != formats_.front() && !is_fixed && plan.format->is_text() &&
        !has_parquet(plan.splits))
      formats_.emplace_back(format);
  }

  first_["slots"] = std::to_string(spec.slots != 0 ? spec.slots : 8);
  first_["task-start"] = fmt::format("{}s", cluster.task_start);
  first_["rate"] = short_size(static_cast<std::int64_t>(cluster.rate));
  first_["slow-node"] = cluster.has_slow_node ? "1" : "";
  first_["failed-task"] = cluster.has_failed_task ? "1" : "";
  first_["speculation"] = cluster.speculates ? "1" : "";

  // What --maps found is now in the boxes, except for nline's setting, which has none.
  if (plan.maps && plan.format->cutting() == Cutting::by_lines)
    spec.settings.set(keys::lines_per_map, plan.settings.number(keys::lines_per_map));
  spec.maps.reset();
}

Query Boxes::all(const Query& given) const {
  Query all = first_;
  for (const auto& [name, value] : given) {
    if (!all.contains(name))
      throw UsageError(
          fmt::format("{} is not a setting that the page may change.", printable(name)));
    // The page shows these words where a box is empty. The cluster's figures cannot be empty.
    const bool is_empty =
        value.empty() || value == "default" || value == "no limit" || value == "none";
    if (!is_empty || (name != "slots" && name != "task-start" && name != "rate"))
      all[name] = is_empty ? "" : value;
  }
  return all;
}

Arguments Boxes::in_use(const Query& given) const {
  const Query values = all(given);
  Arguments names{"min", values.at("planner") == "mapred" ? "goal" : "max", "block"};
  if (values.at("format") == "combine") names = {"max"};
  if (values.at("planner") == "spark")
    names = {"partition", "open", "min-partitions", "max-partitions"};
  if (needs_row_group_) names.emplace_back("row-group");
  return names;
}

std::uint64_t Boxes::row_group_at(const Query& given) const {
  const Query values = all(given);
  return needs_row_group_ && !values.at("row-group").empty() ? read_number(values, {"row-group"})
                                                             : 0;
}

Cluster Boxes::cluster_at(const Query& given) const {
  const Query values = all(given);
  Cluster cluster;
  read_box(values, "slots", "a whole number from 1 to 10,000,000", [&](const std::string& value) {
    cluster.slots = parse_number(value, "", 1, 10'000'000);
  });
  for (const Option& option : cluster.options()) {
    if (option.name == "task-start") {
      read_box(values, "task-start", "a time, such as 2 s or 500 ms", option.apply);
    } else if (option.name == "rate") {
      read_box(values, "rate", "a size above 0, such as 50 MB", option.apply);
    } else if (!values.at(option.name).empty()) {
      option.apply("");
    }
  }
  return cluster;
}

Command Boxes::command_at(const Query& given) const {
  const Query values = all(given);
  Command command = command_;
  JobSpec& spec = first_spec(command);
  const Arguments used = in_use(given);
  for (const KeyBox& box : key_boxes) {
    if (std::ranges::count(used, box.name) == 0 || values.at(box.name).empty()) {
      spec.settings.unset(box.key);
    } else if (values.at(box.name) == first_.at(box.name)) {
      // The command line accepts values that a box would refuse.
      spec.settings.set(box.key, parse_size(values.at(box.name), box.key));
    } else {
      spec.settings.set(box.key, read_number(values, box));
    }
  }
  if (values.at("block") != first_.at("block"))
    spec.block_size_is_for_all = spec.settings.is_set(keys::block_size);
  spec.no_split = !values.at("no-split").empty();
  spec.slots = cluster_at(given).slots;

  const auto* planner = std::ranges::find(planners, values.at("planner"));
  if (planner == std::end(planners)) throw BadBox("planner", "There is no such planner.");
  spec.planner = static_cast<Planner>(planner - planners);
  const std::string& format = values.at("format");
  if (std::ranges::count(formats_, format) == 0)
    throw BadBox("format", "Choose a format from the list.");
  if (spec.planner == Planner::spark && (format == "combine" || format == "nline"))
    throw BadBox("format",
                 fmt::format("Spark has no {} format. Choose text, or a Hadoop planner.", format));
  if (format == formats_.front()) return command;
  spec.settings.set(keys::input_format, format);
  // Under any format but text, a Streaming mapper would get each line's offset too.
  if (is_streaming_ && format == "combine" && formats_.front() == "text")
    spec.settings.set(keys::ignore_key, "true");
  return command;
}

Query boxes_for(const SplitOptions& sizes, Cutting cutting) {
  Query values{{"no-split", ""}, {"max-partitions", ""}};
  for (const auto& [key, value] : deciding_settings(sizes, cutting, false)) {
    if (const KeyBox* box = std::ranges::find(key_boxes, key, &KeyBox::key);
        box != std::end(key_boxes))
      values[box->name] = text_for(*box, std::stoll(value));
  }
  return values;
}

}  // namespace splitmr::cli
