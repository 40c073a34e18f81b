// What a sweep found, as a table with a chart, or as JSON.
#pragma once

#include <splitmr/detail/json.h>

#include "laboratory/check/answers.h"

namespace splitmr::cli {

struct SweepRun {
  std::string options;  // "--maps 4"
  std::uint64_t maps = 0;
  std::uint64_t split_size = 0;
  double seconds = 0;
  std::uint64_t shuffle_bytes = 0;
  double map_skew = 1;     // the longest split over the mean
  double reduce_skew = 1;  // the busiest reduce's records over the mean
  // How its output differs from the first run's, if it does.
  std::optional<Difference> difference;
  bool uses_split_size = true;   // The nline and combine formats and --no-split do not.
  bool has_first_splits = true;  // It cut the input exactly as the first run did.
};

struct SweepResults {
  bool is_classic = true;
  std::vector<SweepRun> runs;
  // Why the output of first_to_differ() differs.
  enum class Cause { splits, chance, rounding, line_order } cause = Cause::splits;

  // Null if the outputs agree.
  const SweepRun* first_to_differ() const;

  // What the comparison shows, where that is more than "they agree". Otherwise empty.
  std::string lesson() const;

  std::string text() const;
  // Adds "runs", "outputs_agree", "lesson" and perhaps "difference". Only `with_records` does that
  // quote the outputs: a report is passed around, and holds none.
  void add_members(JsonWriter& json, bool with_records) const;
};

}  // namespace splitmr::cli
