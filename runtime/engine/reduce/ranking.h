// Step::top: a second, small shuffle that orders the reduce's lines by the count in each, or by
// the rank that the job gives, and then by key. A heap for each thread keeps out nearly all the
// lines that cannot win.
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
  bool can_win(std::string_view key, std::int64_t count);

  std::uint64_t top_;
  RunBuilder runs_;
  std::string key_;
  // The best lines so far, each as the start of its key_ and its count. The worst is on top.
  std::priority_queue<std::pair<std::string, std::int64_t>> best_;
};

Shuffle make_ranking(JobRun& run);
// Writes the best lines as the job's one part.
void write_ranking(JobRun& run, Shuffle& ranking);

}  // namespace splitmr
