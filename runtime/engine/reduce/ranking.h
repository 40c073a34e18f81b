// Step::top: a second, small shuffle that orders the reduce's lines by the count in each, and
// then by its key. A heap for each thread keeps out nearly all the lines that cannot win.
#pragma once

#include <queue>

#include "engine/job/job_run.h"
#include "engine/shuffle/run_builder.h"

namespace splitmr {

// Stands in for a part while the reduce runs.
class RankedOutput final : public Output {
 public:
  RankedOutput(Task& task, Shuffle& ranking, unsigned worker);

  void seal() { runs_.seal(); }

 private:
  void take_line(std::string_view line, std::optional<std::int64_t> first_integer) override;
  bool can_win(std::int64_t count, std::string_view key);

  std::uint64_t top_;
  RunBuilder runs_;
  std::string key_;
  // The best lines so far, each as its count and the start of its key. The worst is on top.
  std::priority_queue<std::pair<Descending<std::int64_t>, std::string>> best_;
};

Shuffle make_ranking(JobRun& run);
// Writes the best lines as the job's one part.
void write_ranking(JobRun& run, Shuffle& ranking);

}  // namespace splitmr
