// The pieces in which map tasks are handed to threads.
//
// Hadoop's defaults make one map of a 100 MB file, which would leave every other core idle. So a
// large split is run as slices, if the job's map keeps nothing from record to record. A job shows
// that by having a const map(), and no setup() or cleanup(). A slice finds its records by the same
// rule as a split, so the task's records, and their order, are the same.
//
// What can be read only from its start, such as gzip, is one slice, which threads share in batches
// (batches.h). The files in a compressed archive are a slice each, and share one reader.
#pragma once

#include <vector>

#include "engine/job/job_plan.h"

namespace splitmr {

struct Slice {
  std::uint64_t task = 0;
  std::uint64_t split_index = 0;
  bool is_whole_split = true;
  std::size_t chunk_index = 0;  // if it is not: which of the split's chunks it lies in
  Chunk chunk;                  // and its own bytes
  bool is_batched = false;
  bool continues_batches = false;  // the reader of the slice before it goes on to read this one
  bool starts_task = true;
  bool ends_task = true;

  // A place is a number in input order. It is what makes the output independent of which thread
  // maps which slice. A batched slice has a place for each batch.
  std::uint64_t place = 0;
  std::uint64_t next_place = 0;
  bool is_last = false;
  std::uint64_t part_number = 0;  // of its output, if there are no reduces
};

// Like the plan, this is arithmetic: it stores nothing for each split.
class Slices {
 public:
  // With `slice_bytes` 0, each slice is a whole split.
  Slices(const JobPlan& plan, std::uint64_t slice_bytes);

  std::uint64_t size() const { return size_; }
  // How many are batched, and do not continue the one before.
  std::uint64_t batched() const { return batched_; }
  // In the order in which they are to start. For one thread, that is the order of their places.
  Slice operator[](std::uint64_t index) const;

 private:
  // The slices of one series of splits, or of one chunk of a combined split.
  struct Group {
    std::uint64_t first_slice;
    std::uint64_t first_place;
    std::uint64_t first_task;
    const Plan::Series* series;
    std::size_t chunk_index;
    std::uint64_t per_split;
    bool is_batched;
    bool continues_batches = false;

    std::uint64_t places_each() const { return is_batched ? std::uint64_t{1} << 32 : 1; }
  };

  void add(const Plan::Series& series, std::uint64_t first_task, std::size_t chunk_index);
  void start_longest_first();

  const JobPlan& plan_;
  std::uint64_t slice_bytes_;
  std::vector<Group> groups_;
  std::uint64_t size_ = 0;
  std::uint64_t batched_ = 0;
  std::uint64_t places_ = 0;
};

}  // namespace splitmr
