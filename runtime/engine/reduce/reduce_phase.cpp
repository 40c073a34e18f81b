// The reduce phase. Each partition is cut into ranges of keys. Threads take the ranges in order,
// sort or merge each, and reduce it. A range's lines are one piece of the partition's output file.
// Start at run_reduces(), at the end. A word count that fits in memory takes reduce_unsorted().
#include "engine/reduce/reduce_phase.h"

#include "engine/reduce/reduce_task.h"
#include "engine/shuffle/key_ranges.h"
#include "engine/shuffle/merger.h"
#include "engine/shuffle/unsorted_ranges.h"

namespace splitmr {
namespace {

// The totals of one hash bucket, in no order. Each is a whole group.
class UnorderedTotals final : public SortedRecords {
 public:
  UnorderedTotals(std::span<const Totals::Entry> entries, const FoldType& type)
      : entries_(entries), type_(type) {}

  Shuffled* next() override {
    if (entries_.empty()) return nullptr;
    record_ = {entries_.front().key, type_.encode(entries_.front().total, value_)};
    entries_ = entries_.subspan(1);
    return &record_;
  }

 private:
  std::span<const Totals::Entry> entries_;
  const FoldType& type_;
  std::string value_;
  Shuffled record_;
};

class ReducePhase {
 public:
  ReducePhase(JobRun& run, const Shuffle& shuffle)
      : run_(run),
        shuffle_(shuffle),
        ranking_(make_ranking(run)),
        tasks_(run.threads.count()),
        options_{.partitions = run.plan.reduces,
                 .is_by_range = run.plan.traits.partitions_by_range,
                 .counts_groups = run.plan.traits.folds || run.plan.traits.combines,
                 .needs_whole_groups = run.plan.traits.needs_whole_groups,
                 .is_shared = run.plan.traits.can_slice_reduce && !run.plan.is_classic,
                 .range_bytes = run.budget.range_bytes,
                 .group_of = [&run](auto key) { return run.plan.program->group_of(key); }} {}

  void reduce_runs() {
    KeyRanges ranges(shuffle_, options_);
    for_each_range(ranges.size(), [&](std::uint64_t index, unsigned worker) {
      const KeyRange range = ranges[index];
      shuffle_.wait_for_memory(range.segments, index);
      std::optional<Merger> records;
      reduce(range, index, ranges.size(), worker, [&]() -> SortedRecords& {
        return records.emplace(range.segments, shuffle_.sizes().merge_buffers,
                               shuffle_.partition_bytes(), run_.threads.stop());
      });
      ranges.finish(index, range.bytes);
    });
  }

  void reduce_unsorted() {
    const double start = run_.seconds();
    const UnsortedRanges ranges(shuffle_, options_);
    run_.report({.phase = Phase::sort, .start = start, .bytes = shuffle_.bytes()});
    std::vector<std::unique_ptr<UnsortedRanges::Sorted>> scratch(run_.threads.count());
    for_each_range(ranges.size(), [&](std::uint64_t index, unsigned worker) {
      auto& sorted = scratch[worker];
      if (!sorted) sorted = std::make_unique<UnsortedRanges::Sorted>(shuffle_.partition_bytes());
      const KeyRange range = ranges.sort(index, *sorted);
      if (sorted->largest_record() > shuffle_.sizes().large_record)
        run_.threads.wait_for_turn(index);
      reduce(range, index, ranges.size(), worker, [&]() -> SortedRecords& { return *sorted; });
    });
  }

  // For --top. Its ranking does not need the groups in order, so the totals are never sorted.
  void rank_totals(Totals& totals) {
    std::vector<Totals::Scratch> scratch(run_.threads.count());
    run_.threads.for_each(totals.sizes().buckets, [&](std::uint64_t index, unsigned worker) {
      totals.take_last(index, scratch[worker], [&](std::span<const Totals::Entry> entries) {
        run_.count(Counter::combine_output_records, std::ssize(entries));
        UnorderedTotals records(entries, totals.type());
        reduce({}, index, 0, worker, [&]() -> SortedRecords& { return records; });
      });
    });
  }

  void write_top() {
    std::erase(tasks_, nullptr);
    run_.threads.for_each(tasks_.size(), [&](std::uint64_t index, unsigned /*worker*/) {
      tasks_[index]->finish();
      tasks_[index].reset();
    });
    write_ranking(run_, ranking_);
  }

 private:
  void for_each_range(std::uint64_t count, const Threads::Body& body) {
    run_.plan.top ? run_.threads.for_each(count, body) : run_.write_pieces(count, body);
  }

  void reduce(const KeyRange& range, std::uint64_t index, std::uint64_t count, unsigned worker,
              const ReduceTask::Open& open) {
    if (!tasks_[worker]) tasks_[worker] = std::make_unique<ReduceTask>(run_, worker, ranking_);
    const Piece piece{.part = range.partition,
                      .place = index,
                      .next_place = index + 1,
                      .starts_part = range.is_first,
                      .ends_part = range.is_last};
    // This calls the job's reduce() for each key of the range.
    tasks_[worker]->reduce(piece, index + 1 == count, range.bytes, open);
    run_.observers.progressed(Phase::reduce, range.bytes, shuffle_.bytes());
  }

  JobRun& run_;
  const Shuffle& shuffle_;
  Shuffle ranking_;
  std::vector<std::unique_ptr<ReduceTask>> tasks_;
  RangeOptions options_;
};

}  // namespace

void run_reduces(JobRun& run, const Shuffle& shuffle, Totals* totals_to_rank) {
  ReducePhase phase(run, shuffle);
  if (totals_to_rank != nullptr) phase.rank_totals(*totals_to_rank);
  shuffle.is_unsorted() ? phase.reduce_unsorted() : phase.reduce_runs();
  if (run.plan.top) phase.write_top();
}

}  // namespace splitmr
