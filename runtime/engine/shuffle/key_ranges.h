// Cutting the sorted runs into partitions, and partitions into ranges that threads can share.
//
// The runs' indexes are a sample of the keys, and cuts are chosen from it. Hadoop's default of one
// reduce would leave the other cores idle, so if a job's reduce keeps nothing from group to group,
// each partition is reduced as several ranges of whole groups, which are written in order.
#pragma once

#include <span>

#include "engine/shuffle/shuffle.h"

namespace splitmr {

// A position in the merged order of all the runs.
struct Cut {
  // It lies before the first record whose key is not less than this.
  std::string key;
  // Unless these are set: then it lies at an offset in each run, before a key that starts so.
  std::vector<std::uint64_t> offsets;
  bool is_end = false;  // no record follows it
};

// An index entry, and the section of its run that it stands for.
struct Sample {
  std::string_view key;
  std::uint64_t bytes;
  std::uint64_t records;
};

// How the sorted records are to be cut.
struct RangeOptions {
  std::uint32_t partitions = 1;
  bool is_by_range = false;  // else each key starts with its partition
  // If by range: parts are to hold equally many groups, and not records.
  bool counts_groups = false;
  bool needs_whole_groups = true;  // else a part may end inside a run of equal keys
  bool is_shared = false;          // a partition may be cut into several ranges
  std::size_t range_bytes = 0;     // the most that a range should hold, where that can be had
  // The start of a key that all keys of its group share. The key may be cut short.
  std::function<std::string_view(std::string_view)> group_of = std::identity();
};

struct KeyRange {
  std::uint32_t partition = 0;
  bool is_first = true;  // of its partition
  bool is_last = true;
  std::vector<RunSegment> segments;  // none is empty
  std::uint64_t bytes = 0;
  std::uint64_t records_before = 0;  // unless it starts a partition by range
};

class KeyRanges {
 public:
  KeyRanges(const Shuffle& shuffle, const RangeOptions& options);

  std::uint64_t size() const { return starts_.size(); }
  // Searches the runs, so threads should each ask for their own.
  KeyRange operator[](std::uint64_t index) const;

  // Notes that a range is reduced. Now and then this frees what all the earlier ranges took, so
  // that the output can grow into the same memory or disk.
  void finish(std::uint64_t index, std::uint64_t bytes);

 private:
  struct Start {
    std::uint32_t partition;
    Cut cut;
  };

  const Shuffle& shuffle_;
  std::vector<Start> starts_;

  std::mutex mutex_;
  std::vector<bool> is_finished_;
  std::uint64_t first_unfinished_ = 0;
  std::uint64_t bytes_to_free_ = 0;
  std::uint64_t free_every_ = 0;
};

// The range partitioner: where each partition starts, if all are to hold equally many records.
std::vector<Cut> cut_evenly(const Shuffle& shuffle, const RangeOptions& options,
                            std::span<const Sample> samples);

}  // namespace splitmr
