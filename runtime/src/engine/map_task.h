// The map task, as the engine, --stream and Spark all run it:
//
//   read -> map -> [fold, or group and combine] -> sink
//
// One thread keeps one of these from task to task, so that a task costs next to nothing.
#pragma once

#include <deque>
#include <optional>

#include "engine/batches.h"
#include "engine/combiner.h"
#include "engine/part_output.h"
#include "shuffle/grouper.h"
#include "shuffle/run_builder.h"

namespace splitmr {

class MapTask {
 public:
  // With no reduces, records go to the parts and not to `sink`. If the job folds and there are no
  // `totals`, each task sends its own. `is_order_seen` says that nothing sorts what `sink` gets.
  MapTask(JobRun& run, unsigned worker, MapSink& sink, Totals* totals, bool is_order_seen = false);

  // `index` is the slice's among those that start.
  void map(const Slice& slice, std::uint64_t index);
  // Maps batches until there is none left to read.
  void map(Batches& batches);
  // For the Batches that this thread starts.
  ReadContext& reading() { return reading_; }

  // For work outside any slice. `index` is that of the loop's task that calls it, which decides
  // whose turn it is at a large record.
  Mapper& mapper(std::uint64_t index) {
    index_ = index;
    return *mapper_;
  }

 private:
  void set_slice(const Slice& slice, std::uint64_t index);
  void attempt(Records& records, const Slice& slice);
  void give_back_room();
  Collector& after_grouping();
  void start_grouping();
  void send_before_spill(std::size_t key_bytes);
  void send_own_totals();
  bool undo();

  JobRun& run_;
  unsigned worker_;
  MapSink& sink_;
  std::uint64_t index_ = 0;
  Task task_;
  ReadContext reading_;
  Batch batch_;
  PartOutput part_;
  std::deque<Combiner> combiners_;  // each feeds the next
  std::optional<Grouper> grouper_;
  std::optional<Totals> own_totals_;
  Totals::Scratch fold_scratch_;
  std::size_t unsent_bytes_ = 0;
  bool is_order_seen_;
  MapContext context_;
  std::unique_ptr<Mapper> mapper_;
};

}  // namespace splitmr
