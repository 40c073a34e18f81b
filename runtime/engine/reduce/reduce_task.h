// The reduce task, as the engine, --stream and Spark all run it:
//
//   sorted records -> group -> reduce -> a piece of a part, or the ranking
//
// One thread keeps one of these from task to task.
#pragma once

#include <optional>

#include "engine/commit/part_output.h"
#include "engine/reduce/ranking.h"

namespace splitmr {

class ReduceTask {
 public:
  // Gives each attempt its records.
  using Open = std::function<SortedRecords&()>;

  // `ranking` is used if the step has a top.
  ReduceTask(JobRun& run, unsigned worker, Shuffle& ranking);

  // Reduces one range of keys, of `bytes` in all. Its output is `piece`, whose part is the number
  // of the task. `is_last` is true for the job's last piece.
  void reduce(const Piece& piece, bool is_last, std::uint64_t bytes, const Open& open);
  // After the last task.
  void finish();

 private:
  JobRun& run_;
  unsigned worker_;
  Task task_;
  PartOutput part_;
  std::optional<RankedOutput> ranked_;
};

}  // namespace splitmr
