// Filter, list and split: everything that is decided before any task runs.
#pragma once

#include <functional>

#include "engine/job/step.h"

namespace splitmr {

// A step with its splits.
struct JobPlan : Step {
  Plan splits;
  std::vector<std::string> solution;  // under Step::maps, the notices that say how sizes were found
  bool has_max_for_slow_maps = false;  // splitmr chose sizes.max, and no setting did
  // What the budget chose. They are set when the job starts.
  unsigned threads = 0;
  std::uint64_t memory = 0;
  std::uint64_t sort_memory = 0;  // sorted records beyond this go to disk

  // On a cluster, a process has only some of the job's splits, and makes one attempt at them.
  std::uint64_t maps_elsewhere = 0;
  std::optional<int> only_attempt;

  std::uint64_t all_maps() const { return splits.maps() + maps_elsewhere; }
};

// list_inputs(), or a stand-in that lists files which are not on this machine.
using ListInputs = std::function<Listing(const std::vector<std::string>&, const ListingOptions&)>;

// The step's input files, after its filters. Several threads look at their first bytes.
Listing list_files(const Step& step, const ListInputs& list = list_inputs);

// Cuts the files into splits. It reads no records, except under the nline format.
JobPlan plan_splits(const Step& step, Listing listing);

}  // namespace splitmr
