// How --memory is divided. Every buffer has a fixed share, and a thread that fills one spills it.
//
//   first      the plan; each pipe's decompressor; and each thread's decompressor, compressor
//              and JobSpec::own_memory
//   1/4        one very large record, which only one thread at a time may hold
//   1/16       records that each thread may hold without waiting
//   up to 5/8  the threads: batches, hash tables and sort buffers, later merge and output buffers
//   the rest   sealed runs and their indexes, up to half of all
#pragma once

#include "engine/job/job_plan.h"
#include "engine/shuffle/shuffle.h"
#include "engine/threads/machine.h"

namespace splitmr {

// In bytes. No result depends on them, unless it depends on how often a combiner runs.
struct Budget {
  std::uint64_t memory = 0;
  unsigned threads = 1;
  std::size_t max_record = 0;
  ShuffleSizes shuffle;
  TotalsSizes totals;  // of all threads together, or under --classic of each

  // For each thread.
  std::size_t read_buffer = 0;
  std::size_t group_table = 0;
  std::size_t longest_grouped_key = 1 << 10;
  std::size_t combiner_buffer = 0;
  std::size_t output_buffer = 0;

  // For all together.
  std::size_t output_queue = 0;

  std::size_t slice_bytes = 0;
  std::size_t batch_bytes = 0;
  std::size_t range_bytes = 0;
  std::size_t member_bytes = 0;  // 0: the codec's own
};

// Lowers the threads to fit the memory and the descriptors. Throws a UsageError that names the
// least memory that would do, if even one thread does not fit.
Budget make_budget(const JobPlan& plan, Machine machine = Machine::here());

struct ListingBudget {
  std::uint64_t memory = 0;  // A job with a larger listing could not run.
  unsigned threads = 1;
};
ListingBudget listing_budget(const Resources& resources);

}  // namespace splitmr
