// What happens to one map's output before the shuffle, to make it smaller:
//
//   a job with a fold   each key's values are added up as they come (detail/totals.h)
//   any other job       each key's values are gathered by hash (shuffle/grouper.h), and then the
//                       job's combiner runs on them, if it has one (combiner.h)
//
// A fold joins two values, such as a + b. A combiner is Hadoop's: it takes a key's list of values.
// What comes out of either goes to the sink, which in a local job feeds the shuffle.
//
// Usually all the tasks of a fold share one Totals, and nothing leaves it until the last has ended.
// Under --classic, under --stream and on Spark, each task has its own, as in Hadoop.
#pragma once

#include <optional>

#include "engine/job/budget.h"
#include "engine/map/combiner.h"
#include "engine/shuffle/grouper.h"
#include "engine/shuffle/run_builder.h"

namespace splitmr {

class MapBuffer {
 public:
  // Points `context` at this buffer. `mapper` is the one that will be made from that context.
  MapBuffer(const Budget& budget, MapContext& context, MapSink& sink,
            const std::unique_ptr<Mapper>& mapper);

  // Call these around each slice. After flush(), the sink has all but the shared totals.
  void start();
  void flush();
  // Drops what a failed attempt has emitted. Destroy its Mapper first.
  void discard();

 private:
  Collector& after_grouping();
  void make_grouper();
  void send_totals_if_half_full(std::size_t key_bytes);
  void send_totals();

  const Budget& budget_;
  Task& task_;
  MapSink& sink_;
  const std::unique_ptr<Mapper>& mapper_;
  std::optional<Combiner> combiner_;
  std::optional<Grouper> grouper_;
  std::optional<Totals> totals_;  // if the task has its own
  Totals::Scratch scratch_;
  std::size_t unsent_bytes_ = 0;  // added to totals_ since they were last sent
};

}  // namespace splitmr
