// Which split settings suit a cluster, by the model.
#pragma once

#include "cli/cluster/model.h"
#include "cli/views/views.h"

namespace splitmr::cli {

struct Choice {
  Arguments options;  // that give this plan to `splitmr splits`
  std::string to_paste;
  Estimate estimate;
  std::string format;
  std::int64_t size = 0;  // of a split; 0 for the present settings
};

struct Straggler {
  std::string path;
  double seconds = 0;
  std::string why_whole;         // empty if it can be split
  std::size_t other_chunks = 0;  // that the same task reads. `path` is the slowest of all

  // "a.gz", or "a.gz and 3 other chunks". It is printable.
  std::string input() const;
};

struct Advice {
  Choice current;
  std::vector<Choice> candidates;     // the best few, best first. The current one may be among them
  std::vector<Straggler> stragglers;  // of the current plan, longest first
  std::vector<std::string> remarks;
};

// Takes `job` by value, because it plans the splits again for each setting that it tries.
Advice advise(JobPlan job, const ParquetLayout& layout, const Cluster& cluster);

}  // namespace splitmr::cli
