// The reduce phase: threads take key ranges in order, and merge, reduce and write each.
#include <optional>

#include "engine/phases.h"
#include "engine/ranking.h"
#include "shuffle/key_ranges.h"
#include "shuffle/merger.h"

namespace splitmr {
namespace {

class ReduceWorker {
 public:
  ReduceWorker(JobRun& run, const Shuffle& shuffle, KeyRanges& ranges, Parts& parts)
      : run_(run),
        shuffle_(shuffle),
        ranges_(ranges),
        task_(run.make_task(Phase::reduce)),
        part_(parts, task_, run.budget.output_buffer) {}

  void rank_into(Shuffle& ranking, unsigned worker) {
    ranked_.emplace(run_, task_, ranking, worker);
  }
  void seal_ranking() { ranked_->seal(); }

  void reduce(std::uint64_t index, unsigned worker) {
    const KeyRange range = ranges_[index];
    if (run_.only_task(Phase::reduce).value_or(range.partition) != range.partition) return;
    std::uint64_t bytes = 0;
    for (const RunSegment& segment : range.segments) bytes += segment.end - segment.begin;
    task_.id = range.partition;
    run_.run_task(
        task_, {.thread = worker, .bytes = bytes}, [&] { attempt(range, index); },
        [&] { return !ranked_ && part_.discard(); });
    ranges_.finish(index, bytes);
    run_.progressed(Phase::reduce, bytes, shuffle_.bytes());
  }

 private:
  void attempt(const KeyRange& range, std::uint64_t index) {
    Merger records(range.segments, run_.budget.merge_buffers, shuffle_.partition_bytes(),
                   run_.stop());
    if (ranked_) {
      ranked_->start(index);
      run_.program.reduce(records, *ranked_);
      return;
    }
    part_.start({range.partition, index, range.is_first, range.is_last, ranges_.size()});
    run_.program.reduce(records, part_);
    part_.finish();
    task_.counters[Counter::reduce_output_records] = part_.lines();
  }

  JobRun& run_;
  const Shuffle& shuffle_;
  KeyRanges& ranges_;
  Task task_;
  PartOutput part_;
  std::optional<RankedOutput> ranked_;
};

}  // namespace

void run_reduces(JobRun& run, const Shuffle& shuffle, Parts& parts) {
  KeyRanges ranges(run, shuffle);
  Shuffle ranking(run, 1, run.budget.output_buffer);
  std::vector<std::unique_ptr<ReduceWorker>> workers(run.budget.threads);
  run.for_each(ranges.size(), [&](std::uint64_t index, unsigned worker) {
    if (!workers[worker]) {
      workers[worker] = std::make_unique<ReduceWorker>(run, shuffle, ranges, parts);
      if (run.spec.top) workers[worker]->rank_into(ranking, worker);
    }
    workers[worker]->reduce(index, worker);
  });
  if (!run.spec.top) return;

  std::erase(workers, nullptr);
  run.for_each(workers.size(), [&](std::uint64_t index, unsigned /*worker*/) {
    workers[index]->seal_ranking();
    workers[index].reset();
  });
  write_ranking(run, ranking, parts);
}

}  // namespace splitmr
