// The map task, as a local job, --stream and Spark all run it:
//
//   read -> map -> MapBuffer (fold, or group and combine) -> sink
//
// Each thread keeps one MapTask and gives it slice after slice, so starting a task costs little.
#pragma once

#include "engine/commit/part_output.h"
#include "engine/job/job_run.h"
#include "engine/map/batches.h"
#include "engine/map/map_buffer.h"

namespace splitmr {

class MapTask {
 public:
  // With no reduces, records go to the parts and not to `sink`. `totals` are those that all the
  // tasks of a fold share, or null.
  MapTask(JobRun& run, unsigned worker, MapSink& sink, Totals* totals);

  // `index` is the slice's position in Slices.
  void map(const Slice& slice, std::uint64_t index);
  // Maps batches until none is left to read.
  void map(Batches& batches);
  // The buffers for any Batches that this thread opens.
  ReadContext& reading() { return reading_; }

  // For work after the last slice. `index` is the caller's in Threads::for_each().
  void finish(std::uint64_t index, const std::function<void(Mapper&)>& use_mapper);

 private:
  void set_slice(const Slice& slice, std::uint64_t index);
  void attempt(Records& records, const Slice& slice);
  bool undo();
  void shrink_read_buffer();

  JobRun& run_;
  unsigned worker_;
  MapSink& sink_;
  std::uint64_t index_ = 0;  // decides which thread goes first, if several need a large record
  Task task_;
  ReadContext reading_;
  Batch batch_;
  PartOutput part_;
  MapContext context_;
  std::optional<MapBuffer> buffer_;  // if there are reduces
  std::unique_ptr<Mapper> mapper_;
};

}  // namespace splitmr
