#include "laboratory/report/explanation.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <splitmr/lines.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <span>

#include "laboratory/plans/parquet_layout.h"
#include "laboratory/plans/plan_job.h"

namespace splitmr {
namespace {

constexpr std::size_t width = 100;
constexpr std::size_t label_width = 16;
// What is shown of a stage that is too large to show whole.
constexpr std::size_t few_tasks = 3;
constexpr std::size_t few_records = 6;

using Items = std::vector<std::string>;
using Tasks = std::map<std::uint64_t, TaskSample>;

std::string more(std::int64_t count, const std::string& noun) {
  return "... and " + count_of(count, "more " + noun);
}

class Explanation {
 public:
  Explanation(const JobResult& result, Samples samples)
      : result_(result), plan_(*result.plan), samples_(std::move(samples)) {}

  std::vector<std::string> stages() && {
    split();
    map();
    if (result_.reduces == 0) {
      heading("Write", "with 0 reduces nothing is combined or sorted: each map writes one part");
    } else {
      combine();
      partition();
      sort();
      group();
      reduce();
    }
    if (is_sampled_)
      text_ += "\nThe large stages show their first records. --keep DIR saves all.\n";
    stages_.push_back(std::move(text_));
    return std::move(stages_);
  }

 private:
  std::int64_t total(Counter counter) const { return result_.counters[counter]; }
  std::string records(Counter counter) const { return count_of(total(counter), "record"); }
  bool is_combined() const { return total(Counter::combine_input_records) > 0; }

  void heading(std::string_view stage, std::string_view what) {
    if (!text_.empty()) stages_.push_back(std::move(text_));
    text_ = fmt::format("{}. {}: {}\n", stages_.size() + 1, stage, what);
  }
  void note(std::string_view line) { text_ += fmt::format("   {}\n", line); }

  // Items follow their label, as many to a line as fit in `line_width`.
  void row(std::string_view label, const Items& items, std::size_t line_width = width) {
    std::string line = fmt::format("     {:<{}}", label, label_width - 6);
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (i > 0 && line.size() + 1 + items[i].size() > line_width) {
        text_ += std::exchange(line, std::string(label_width - 1, ' ')) + "\n";
      }
      line += " " + items[i];
    }
    text_ += line + (items.empty() ? " nothing\n" : "\n");
  }

  // Calls show(task, most records) for every task of a small stage, or the first of a large one.
  void each_task(Phase phase, bool is_small,
                 const std::function<void(TaskSample&, std::size_t)>& show) {
    const bool is_map = phase == Phase::map;
    Tasks& tasks = is_map ? samples_.maps : samples_.reduces;
    std::uint64_t left = is_map ? result_.maps : result_.reduces;
    is_small = is_small && left <= tasks.size();
    is_sampled_ |= !is_small;
    for (auto& [place, task] : tasks) {
      if (!is_small && place >= few_tasks) break;
      show(task, is_small ? Samples::most_records : few_records);
      --left;
    }
    if (left > 0) text_ += fmt::format("     {}\n", more(left, is_map ? "map" : "reduce"));
  }

  bool fits(Phase phase, Counter counter) const {
    return std::ranges::all_of(
        phase == Phase::map ? samples_.maps : samples_.reduces, [&](const auto& task) {
          return std::cmp_less_equal(task.second.counters[counter], Samples::most_records);
        });
  }

  void show_stage(Phase phase, Stage stage, Counter counter, std::size_t line_width = width) {
    each_task(phase, fits(phase, counter), [&](TaskSample& task, std::size_t most) {
      Items items;
      for (const SampleRecord& record : task.records[stage]) {
        if (items.size() < most) items.push_back(record.text);
      }
      const std::int64_t left = task.counters[counter] - std::ssize(items);
      if (left > 0) items.push_back(more(left, stage == Stage::output ? "line" : "record"));
      row(task.name, items, line_width);
    });
  }

  void split() {
    const Plan& plan = plan_.splits;
    heading("Split",
            fmt::format("{} cut into {}, one for each map", count_of(plan.files().size(), "file"),
                        count_of(result_.maps, "split")));
    const SplitRule rule = split_rule(plan_);
    for (std::string_view lines = rule.formula; !lines.empty();) note(take_line(lines));
    if (std::ranges::any_of(samples_.maps, [](auto& map) { return map.first != map.second.id; })) {
      note("Maps are listed in input order, and numbered longest split first, as in Hadoop.");
    }
    each_task(Phase::map, true, [&](const TaskSample& task, std::size_t /*most*/) {
      Items items;
      for (const Chunk& chunk : task.split.chunks) {
        if (items.size() == few_records) {
          items.push_back(more(std::ssize(task.split.chunks) - std::ssize(items), "chunk"));
          break;
        }
        const std::string& path = chunk.file->path;
        items.push_back(input_name(path));
        if (chunk.file->is_pipe) continue;
        items.back() +=
            fmt::format(", bytes {} to {}", with_commas(chunk.start), with_commas(chunk.end()));
      }
      row(task.name, items, 0);
    });

    heading("Read", fmt::format("{}, each as ({})", records(Counter::map_input_records),
                                plan_.format->has_keys() ? "key, value"
                                : has_parquet(plan)      ? "row number, text"
                                                         : "byte offset, text"));
    if (result_.maps > plan.files().size()) {
      note(has_parquet(plan)
               ? "A row group is never cut: the map that holds its midpoint reads all of it."
               : "A record is never cut: a map reads past the end of its split to finish its last "
                 "one.");
    }
    show_stage(Phase::map, Stage::map_input, Counter::map_input_records, 0);
  }

  void map() {
    heading("Map", fmt::format("the maps turn them into {}, each as (key, value)",
                               records(Counter::map_output_records)));
    show_stage(Phase::map, Stage::map_output, Counter::map_output_records);
  }

  void combine() {
    if (!is_combined()) return heading("Combine", "nothing is combined, so all of them go on");
    heading("Combine", fmt::format("each map merges its own records that share a key, leaving {}",
                                   records(Counter::combine_output_records)));
    show_stage(Phase::map, Stage::combine_output, Counter::combine_output_records);
  }

  void partition() {
    if (result_.reduces == 1) return heading("Partition", "there is 1 reduce, so it gets them all");
    const std::string reduces = count_of(result_.reduces, "reduce");
    const bool is_by_range = plan_.traits.partitions_by_range;
    heading("Partition", is_by_range
                             ? "each of the " + reduces + " gets a range of keys"
                             : "a record's key decides which of the " + reduces + " gets it");
    if (is_by_range) {
      note("A record's reduce is not known until all maps have ended and the ranges are chosen.");
    }
    const Stage stage = is_combined() ? Stage::combine_output : Stage::map_output;
    const bool is_small = fits(Phase::reduce, Counter::reduce_input_records);
    each_task(Phase::reduce, is_small, [&](const TaskSample& reduce, std::size_t most) {
      const std::int64_t count = reduce.counters[Counter::reduce_input_records];
      Items items;
      for (auto& [place, map] : samples_.maps) {
        for (const SampleRecord& record : map.records[stage]) {
          if (record.partition == reduce.id && items.size() < most) items.push_back(record.text);
        }
      }
      if (is_by_range || (items.empty() && count > 0)) {
        items = {count_of(count, "record")};
      } else if (count > std::ssize(items)) {
        items.push_back(more(count - std::ssize(items), "record"));
      }
      row(reduce.name, items);
    });
  }

  void sort() {
    heading("Sort", "each reduce's records, from all maps, are put in order of key");
    show_stage(Phase::reduce, Stage::reduce_input, Counter::reduce_input_records);
  }

  static std::string group_text(const SampleGroup& group, std::size_t most, bool is_cut) {
    const auto values = std::span(group.values).first(std::min(most, group.values.size()));
    const std::string size = (is_cut ? "at least " : "") + count_of(group.size, "value");
    if (std::ranges::count(values, "\"\"") == std::ssize(values)) {
      return fmt::format("{} [{}, empty]", group.key, size);
    }
    return fmt::format("{} [{}{}]", group.key, fmt::join(values, ", "),
                       group.size > std::ssize(values) ? ", ... " + size + " in all" : "");
  }

  void group() {
    heading("Group", fmt::format("neighbours that share a key form {}, each as key [values]",
                                 count_of(total(Counter::reduce_input_groups), "group")));
    const bool is_small = fits(Phase::reduce, Counter::reduce_input_records);
    each_task(Phase::reduce, is_small, [&](const TaskSample& task, std::size_t most) {
      Items items;
      for (const SampleGroup& group : task.groups) {
        const bool is_cut = task.last_group_is_cut && &group == &task.groups.back();
        if (items.size() < most) items.push_back(group_text(group, most, is_cut));
      }
      const std::int64_t left = task.counters[Counter::reduce_input_groups] - std::ssize(items);
      if (left > 0) items.push_back(more(left, "group"));
      row(task.name, items, 0);
    });
  }

  void reduce() {
    const std::int64_t lines = total(Counter::reduce_output_records);
    heading("Reduce", fmt::format("the groups become the output, {} in {}", count_of(lines, "line"),
                                  count_of(result_.reduces, "part")));
    if (plan_.top) {
      note("These are the lines after one more step. By default, it ranks them by count.");
      samples_.reduces[0].counters[Counter::reduce_output_records] = lines;
    }
    show_stage(Phase::reduce, Stage::output, Counter::reduce_output_records, 0);
  }

  const JobResult& result_;
  const JobPlan& plan_;
  Samples samples_;
  std::string text_;
  std::vector<std::string> stages_;  // before the one in text_
  bool is_sampled_ = false;
};

}  // namespace

std::vector<std::string> explain(const JobResult& result, Samples samples) {
  return Explanation(result, std::move(samples)).stages();
}

}  // namespace splitmr
