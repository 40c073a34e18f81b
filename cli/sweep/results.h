// What a sweep found, as a table with a chart, or as JSON.
#pragma once

#include <splitmr/json.h>

#include <vector>

#include "cli/sweep/outputs.h"

namespace splitmr::cli {

struct SweepRun {
  std::string options;  // "--maps 4"
  std::uint64_t maps = 0;
  std::uint64_t split_size = 0;
  double seconds = 0;
  std::uint64_t shuffle_bytes = 0;
  double map_skew = 1;     // the longest split over the mean
  double reduce_skew = 1;  // the busiest reduce's records over the mean
  // From the first run's output.
  std::optional<Difference> difference;
};

struct SweepResults {
  bool is_classic = true;
  std::vector<SweepRun> runs;

  // Null if the outputs agree.
  const SweepRun* first_to_differ() const;

  std::string text() const;
  // Adds "runs", "outputs_agree" and perhaps "difference".
  void add_members(JsonWriter& json) const;
};

}  // namespace splitmr::cli
