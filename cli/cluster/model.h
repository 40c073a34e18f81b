// A model of a cluster's map phase. A task takes a fixed start and then its plain bytes at a fixed
// rate, and each free slot takes the longest task that is left. In Parquet, a task's bytes are
// those of the row groups that it holds.
#pragma once

#include "cli/commands.h"
#include "laboratory/plans/parquet_layout.h"

namespace splitmr::cli {

struct Cluster {
  std::uint64_t slots = 1;
  double task_start = 2;
  double rate = 50 << 20;

  // What may go wrong, and the cure. Such a model is played out task by task.
  bool has_slow_node = false;    // slot 0 runs at a quarter of the speed
  bool has_failed_task = false;  // one task dies near its end, and starts again
  bool speculates = false;       // an idle slot runs a copy of a task that is late

  // All but --slots, which every plan has.
  std::vector<Option> options();
  bool has_events() const { return has_slow_node || has_failed_task || speculates; }
  // Of one task that reads these.
  double seconds_for(double plain_bytes) const { return task_start + plain_bytes / rate; }
  double seconds_for(std::span<const Chunk> chunks, const ParquetLayout& layout) const;
};

// The plain bytes that one stored byte is taken to hold.
double ratio_of(const InputFile& file);

// Throws for a pipe, or a member of an archive.
void refuse_unknown_sizes(const Plan& plan);

// Some tasks of one series that take equally long.
struct EqualTasks {
  double seconds = 0;
  std::uint64_t count = 0;
  const Plan::Series* series = nullptr;
};

// All of a plan's tasks, longest first.
std::vector<EqualTasks> tasks_of(const Plan& plan, const ParquetLayout& layout,
                                 const Cluster& cluster);

struct Estimate {
  std::uint64_t maps = 0;
  std::uint64_t empty_maps = 0;
  std::uint64_t waves = 0;
  double seconds = 0;
  double work = 0;  // the seconds of all tasks together
};

// With no events. It is arithmetic on the plan's series, and makes no list of tasks.
Estimate estimate(const Plan& plan, const ParquetLayout& layout, const Cluster& cluster);

inline constexpr std::uint64_t most_played_tasks = 100'000;

// With the events. Returns the seconds, and calls `show` for each attempt, with "map", "failed
// map", "copy" or "killed map".
double play_out(const Plan& plan, const ParquetLayout& layout, const Cluster& cluster,
                const std::function<void(const Work&, std::string_view kind)>& show = nullptr);

// "500 ms", "4.6 s", "14 min", "2.5 h"
std::string duration(double seconds);

}  // namespace splitmr::cli
