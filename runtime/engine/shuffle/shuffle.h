// The shuffle: an external merge sort of all that the maps emit.
//
// 1. Each thread appends records to its own SortBuffer. When that is full it is sorted and sealed
//    as a run, a sorted sequence. A run stays in memory while all of them fit in
//    ShuffleSizes::runs_in_memory, a share of --memory. Any other spills to the thread's file.
// 2. If there are more runs than one merge has buffers for, neighbours are merged into longer runs,
//    pass after pass.
// 3. The runs are cut into key ranges (key_ranges.h), and each range is merged as it is reduced.
//
// A stored key starts with its partition, so one sort orders partitions and keys alike. With two
// reduces, and a buffer that holds three records:
//
//     emitted   to be or | not to be              "be" and "not" hash to 0, "or" and "to" to 1
//     run A     0be 1or 1to
//     run B     0be 0not 1to
//     reduce 0  0be(A) 0be(B) 0not                reduce 1  1or 1to(A) 1to(B)
//
// Most jobs that fit in memory, word count among them, take a shortcut. Full buffers are kept
// unsorted while they fit in that same share. If all do, they are sorted range by range, with no
// merge (unsorted_ranges.h). If one does not, the kept ones become runs after the maps.
// JobRun::can_sort_by_ranges() says which jobs may take the shortcut.
//
// Records with equal keys come out in input order, whatever the threads and memory. Each record
// stores the place of its slice, which orders those of different slices. Within a slice, the sort
// is stable, and a merge prefers the run that was sealed first.
#pragma once

#include <functional>
#include <mutex>

#include "engine/shuffle/run.h"
#include "engine/shuffle/sort_buffer.h"
#include "engine/threads/threads.h"

namespace splitmr {

// In bytes. No result depends on them.
struct ShuffleSizes {
  // For each thread.
  std::size_t sort_buffer = 0;
  std::size_t merge_buffers = 0;
  std::size_t large_record = 0;  // only one thread at a time may merge a larger record
  // For all together.
  std::size_t runs_in_memory = 0;
  std::size_t indexes = 0;

  std::size_t index_stride = 0;
  std::size_t fan_in = 0;  // how many runs one merge may read
};

struct RunShape {
  std::uint64_t size = 0;
  std::uint64_t records = 0;
  std::size_t largest_record = 0;
};

class Shuffle {
 public:
  // Called for each new run, on the thread that made it.
  using Listener =
      std::function<void(const Run& run, bool is_merge, unsigned worker, double seconds)>;

  // Spill files go in `folder`.
  Shuffle(const ShuffleSizes& sizes, std::uint32_t partitions, std::string folder, Threads& threads,
          Listener listener = nullptr);

  // Allows try_keep() to succeed. Call before any records come.
  void keep_unsorted() { is_unsorted_ = true; }
  // Takes a buffer's records as they are, if there has been memory for every buffer so far.
  bool try_keep(SortBuffer& buffer);
  // Sorts a buffer into a run, and clears it. No two calls at once have the same `worker`.
  Run seal(SortBuffer& buffer, unsigned worker);
  void publish(Run run);
  // Publishes a run that another process sorted. `next_bytes` is called until all of it has come.
  // It has no index, so it can be merged but not cut.
  void receive(const RunShape& shape, const std::function<std::string_view()>& next_bytes);
  // Frees the memory or disk space of a run that is no longer needed.
  void release(Run run);

  // Call after the maps. Unless is_unsorted(), it sorts the kept buffers into runs, and merges runs
  // until one Merger can read them all.
  void merge_passes();
  // If the segments hold a large record, waits until task `index` of threads() may load it.
  void wait_for_memory(std::span<const RunSegment> segments, std::uint64_t index) const;

  // Whether every record is in unsorted(), and none in runs().
  bool is_unsorted() const { return is_unsorted_; }
  const std::vector<SortBuffer>& unsorted() const { return unsorted_; }
  std::size_t span_bytes() const { return span_bytes_; }
  const std::vector<Run>& runs() const { return runs_; }
  std::uint64_t bytes() const { return bytes_; }
  std::size_t partition_bytes() const { return partition_bytes_; }
  const ShuffleSizes& sizes() const { return sizes_; }
  Threads& threads() const { return threads_; }

 private:
  template <class Write>
  Run make_run(std::uint64_t size, bool is_merge, unsigned worker, const Write& write);
  Run merge(std::span<Run> runs, std::uint64_t index, unsigned worker);
  void seal_unsorted();
  void thin_indexes();

  ShuffleSizes sizes_;
  std::size_t partition_bytes_;
  std::size_t span_bytes_ = sizes_.index_stride;  // before thin_indexes() changes it
  std::string folder_;
  Threads& threads_;
  Listener listener_;
  std::vector<SpillFile> spill_files_;

  std::mutex mutex_;
  bool is_unsorted_ = false;
  std::vector<SortBuffer> unsorted_;
  std::vector<Run> runs_;
  std::uint64_t bytes_ = 0;
  std::uint64_t bytes_in_memory_ = 0;
  std::size_t index_memory_ = 0;
  std::size_t index_entries_ = 0;
};

}  // namespace splitmr
