// Cutting the sorted runs into partitions, and partitions into ranges that threads can share.
//
// The runs' indexes are a sample of the keys, and cuts are chosen from it. Hadoop's default of one
// reduce would leave the other cores idle, so if a job's reduce keeps nothing from group to group,
// each partition is reduced as several ranges of whole groups, which are written in order.
#pragma once

#include <span>

#include "shuffle/shuffle.h"

namespace splitmr {

// A place in the merged order of all the runs.
struct Cut {
  // It lies before the first record whose key is not less than this.
  std::string key;
  // Unless these are set: then it lies at an offset in each run, before a key that starts so.
  std::vector<std::uint64_t> offsets;
};

// An index entry, and the stretch of its run that it stands for.
struct Sample {
  std::string_view key;
  std::uint64_t bytes;
  std::uint64_t records;
};

struct KeyRange {
  std::uint32_t partition = 0;
  bool is_first = true;  // of its partition
  bool is_last = true;
  std::vector<RunSegment> segments;  // none is empty
};

class KeyRanges {
 public:
  KeyRanges(const JobRun& run, const Shuffle& shuffle);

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
std::vector<Cut> cut_evenly(const JobRun& run, const Shuffle& shuffle,
                            std::span<const Sample> samples);

}  // namespace splitmr
