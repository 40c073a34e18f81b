#include "cli/cluster/model.h"

#include <fmt/format.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <deque>
#include <map>
#include <set>

#include "cli/plan_source.h"

namespace splitmr::cli {
namespace {

double parse_time(const std::string& text) {
  constexpr std::pair<std::string_view, double> units[] = {
      {"", 1}, {"s", 1}, {"ms", 1e-3}, {"m", 60}, {"min", 60}};
  double number = -1;
  const char* const unit = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  for (const auto& [name, seconds] : units) {
    if (name == unit && number >= 0 && number < 1e9) return number * seconds;
  }
  throw UsageError(
      fmt::format("--task-start {} is not a time, such as 2s or 500ms.", printable(text)));
}

// Slots that are free from the same moment, or tasks that are equally long.
struct Batch {
  double seconds;
  std::uint64_t count;

  auto operator<=>(const Batch&) const = default;
};

// The slots, as a heap whose first group is the first to be free.
class Slots {
 public:
  explicit Slots(std::uint64_t count) : count_(count), groups_{{0, count}} {}

  void run(Batch tasks) {
    if (tasks.seconds == 0) return;
    if (tasks.count / 4 > count_) run_most(tasks);
    while (tasks.count > 0) {
      Batch& first = groups_.front();
      const Batch taken{first.seconds + tasks.seconds, std::min(first.count, tasks.count)};
      tasks.count -= taken.count;
      first.count -= taken.count;
      if (first.count == 0) {
        std::ranges::pop_heap(groups_, std::greater<>());
        groups_.pop_back();
      }
      groups_.push_back(taken);
      std::ranges::push_heap(groups_, std::greater<>());
    }
  }

  double end() const { return std::ranges::max(groups_).seconds; }

 private:
  // Runs most of a large batch at once. A binary search finds the latest moment before which at
  // most tasks.count tasks would start, and each slot then takes its share of those.
  void run_most(Batch& tasks) {
    const auto turns = [&](const Batch& group, double moment) {
      return std::max(std::ceil((moment - group.seconds) / tasks.seconds), 0.0);
    };
    const auto count = static_cast<double>(tasks.count);
    double early = 0;
    double late = end() + tasks.seconds * (count / static_cast<double>(count_) + 2);
    for (int i = 0; i < 64; ++i) {
      const double moment = (early + late) / 2;
      double started = 0;
      for (const Batch& group : groups_)
        started += turns(group, moment) * static_cast<double>(group.count);
      (started <= count ? early : late) = moment;
    }
    for (Batch& group : groups_) {
      const double each = turns(group, early);
      tasks.count -= std::min(tasks.count, static_cast<std::uint64_t>(each) * group.count);
      group.seconds += each * tasks.seconds;
    }
    std::ranges::make_heap(groups_, std::greater<>());
  }

  std::uint64_t count_;
  std::vector<Batch> groups_;
};

// One run of the cluster, from one attempt's end to the next.
class Play {
 public:
  using Show = std::function<void(const Work&, std::string_view)>;

  Play(const Plan& plan, const ParquetLayout& layout, const Cluster& cluster, Show show)
      : cluster_(cluster), show_(std::move(show)) {
    const MapNumbers numbers(plan);
    for (std::uint64_t index = 0; index < plan.maps(); ++index) {
      const Split split = plan.split(index);
      Task task{cluster.seconds_for(split.chunks, layout), numbers.of_split(index), index, 0};
      for (const Chunk& chunk : split.chunks) task.bytes += layout.bytes_read_by(chunk);
      waiting_.push_back(task);
    }
    std::ranges::stable_sort(waiting_, std::greater<>(), &Task::seconds);
    for (unsigned slot = 0; slot < std::min<std::uint64_t>(cluster.slots, 2 * waiting_.size());
         ++slot)
      idle_.insert(slot);
    // The second task fails, if there is one, because the first runs on the slow node.
    if (cluster.has_failed_task && !waiting_.empty())
      waiting_[std::min<std::size_t>(1, waiting_.size() - 1)].will_fail = true;
  }

  double run() {
    for (fill_slots(); !running_.empty(); fill_slots()) {
      const Attempt ended = running_.begin()->second;
      now_ = running_.begin()->first;
      end(running_.begin(), ended.task.will_fail ? "failed map" : ended.is_copy ? "copy" : "map");
      if (ended.task.will_fail)
        waiting_.push_front(
            {ended.task.seconds, ended.task.map, ended.task.split, ended.task.bytes});
      if (!ended.has_twin) continue;
      end(std::ranges::find_if(
              running_, [&](const auto& other) { return other.second.task.map == ended.task.map; }),
          "killed map");
    }
    return now_;
  }

 private:
  struct Task {
    double seconds;
    std::uint64_t map;
    std::uint64_t split;
    std::uint64_t bytes;
    bool will_fail = false;
  };
  struct Attempt {
    Task task;
    unsigned slot;
    double start;
    bool is_copy = false;
    bool has_twin = false;
  };
  using Running = std::multimap<double, Attempt>;  // by when each ends

  double end_on(unsigned slot, const Task& task) const {
    return now_ + task.seconds * (cluster_.has_slow_node && slot == 0 ? 4 : 1) *
                      (task.will_fail ? 0.8 : 1);
  }

  void fill_slots() {
    for (; !idle_.empty() && !waiting_.empty(); waiting_.pop_front()) {
      const unsigned slot = idle_.extract(idle_.begin()).value();
      running_.emplace(end_on(slot, waiting_.front()), Attempt{waiting_.front(), slot, now_});
    }
    if (!cluster_.speculates || !cluster_.has_slow_node || idle_.empty() || idle_.contains(0) ||
        has_copied_)
      return;
    // A copy can overtake only the task on the slow node. It starts when that task should have
    // ended.
    const auto slow =
        std::ranges::find_if(running_, [](const auto& each) { return each.second.slot == 0; });
    if (slow == running_.end() || slow->second.task.will_fail) return;
    const unsigned slot = *idle_.begin();
    const double start = std::max(now_, slow->second.start + slow->second.task.seconds);
    if (start + slow->second.task.seconds >= slow->first) return;
    idle_.erase(slot);
    slow->second.has_twin = has_copied_ = true;
    running_.emplace(start + slow->second.task.seconds,
                     Attempt{slow->second.task, slot, start, true, true});
  }

  void end(Running::iterator which, std::string_view kind) {
    const Attempt& attempt = which->second;
    if (show_)
      show_({.task = attempt.task.map,
             .thread = attempt.slot,
             .start = attempt.start,
             .end = now_,
             .bytes = attempt.task.bytes,
             .split_index = attempt.task.split},
            kind);
    idle_.insert(attempt.slot);
    running_.erase(which);
  }

  const Cluster& cluster_;
  Show show_;
  std::deque<Task> waiting_;
  std::set<unsigned> idle_;
  Running running_;
  double now_ = 0;
  bool has_copied_ = false;
};

}  // namespace

std::vector<Option> Cluster::options() {
  return {
      {"task-start", "TIME", "what starting a task costs, such as 500ms (default: 2s)",
       [this](const std::string& time) { task_start = parse_time(time); }},
      {"rate", "SIZE", "the plain bytes that a task reads in a second (default: 50m)",
       [this](const std::string& size) {
         rate = static_cast<double>(parse_amount(size, "--rate"));
         if (rate == 0)
           throw UsageError("--rate is 0, so no task would end. Give a size such as 50m.");
       }},
      {"slow-node", "", "one slot runs at a quarter of the speed", turn_on(has_slow_node)},
      {"failed-task", "", "one task dies near its end, and starts again", turn_on(has_failed_task)},
      {"speculation", "", "an idle slot runs a copy of a task that is late", turn_on(speculates)}};
}

double ratio_of(const InputFile& file) {
  if (file.codec == Codec::snappy || file.codec == Codec::lz4 || !file.foreign_codec.empty())
    return 2;
  return file.codec == Codec::none                               ? 1
         : file.codec == Codec::bzip2 || file.codec == Codec::xz ? 5
                                                                 : 4;
}

void refuse_unknown_sizes(const Plan& plan) {
  for (const InputFile& file : plan.files()) {
    if (!file.is_pipe && !file.archive && file.path != "-") continue;
    throw UsageError(fmt::format("{} has no size to plan by. Save it in a file, or give --size.",
                                 input_name(file.path)));
  }
}

double Cluster::seconds_for(std::span<const Chunk> chunks, const ParquetLayout& layout) const {
  double bytes = 0;
  for (const Chunk& chunk : chunks)
    bytes += static_cast<double>(layout.bytes_read_by(chunk)) * ratio_of(*chunk.file);
  return seconds_for(bytes);
}

std::vector<EqualTasks> tasks_of(const Plan& plan, const ParquetLayout& layout,
                                 const Cluster& cluster) {
  std::vector<EqualTasks> tasks;
  for (const Plan::Series& series : plan.series()) {
    const std::span<const Chunk> chunks = plan.chunks(series);
    if (const auto groups = layout.of(*chunks[0].file); groups && series.count > 1) {
      for (const RowGroups::Share& share : groups->shares(chunks[0], series.count))
        tasks.push_back(
            {cluster.seconds_for(static_cast<double>(share.bytes)), share.chunks, &series});
    } else {
      tasks.push_back({cluster.seconds_for(chunks, layout), series.count, &series});
    }
  }
  std::ranges::stable_sort(tasks, std::greater<>(), &EqualTasks::seconds);
  return tasks;
}

Estimate estimate(const Plan& plan, const ParquetLayout& layout, const Cluster& cluster) {
  Estimate found{plan.maps(), layout.empty_maps(plan),
                 plan.maps() / cluster.slots + (plan.maps() % cluster.slots != 0 ? 1 : 0)};
  const std::vector<EqualTasks> tasks = tasks_of(plan, layout, cluster);
  Slots slots(cluster.slots);
  for (std::size_t i = 0; i < tasks.size();) {
    Batch equal{tasks[i].seconds, 0};
    for (; i < tasks.size() && tasks[i].seconds == equal.seconds; ++i)
      equal.count += tasks[i].count;
    slots.run(equal);
    found.work += equal.seconds * static_cast<double>(equal.count);
  }
  found.seconds = slots.end();
  return found;
}

double play_out(const Plan& plan, const ParquetLayout& layout, const Cluster& cluster,
                const std::function<void(const Work&, std::string_view)>& show) {
  if (plan.maps() > most_played_tasks) {
    throw UsageError(
        fmt::format("a slow node, a failed task and speculation are played out for at most {} "
                    "tasks, and there are {}.",
                    with_commas(most_played_tasks), with_commas(plan.maps())));
  }
  return Play(plan, layout, cluster, show).run();
}

std::string duration(double seconds) {
  constexpr std::tuple<double, double, const char*> units[] = {
      {2 * 86400, 86400, "days"}, {7200, 3600, "h"}, {120, 60, "min"}, {1, 1, "s"}};
  for (const auto& [from, size, name] : units) {
    if (const double amount = seconds / size; seconds >= from)
      return amount < 99.95 ? fmt::format("{:.3g} {}", amount, name)
                            : fmt::format("{:.0f} {}", amount, name);
  }
  return fmt::format("{:.0f} ms", seconds * 1000);
}

}  // namespace splitmr::cli
