// A job's struct as a Program. The loops are here, in a header, so that the job's own functions
// are inlined into them.
#pragma once

#include <splitmr/detail/groups.h>
#include <splitmr/detail/many.h>
#include <splitmr/emitter.h>
#include <splitmr/lines.h>

namespace splitmr::detail {

template <class Job>
class JobMapper final : public Mapper {
 public:
  JobMapper(const Job& job, const MapContext& context)
      : prototype_(job), job_(job), out_(*job_, context, Stage::map_output) {}

  void map(MapInput& input) override {
    if (std::exchange(is_used_, true)) job_.emplace(prototype_);
    Job& job = *job_;
    if constexpr (SetsUp<Job>) job.setup(out_.task());
    out_.start_task();
    if constexpr (MapsMany<Job>) {
      ManyRecords records(input);
      std::as_const(job).map_many(records, out_);
    } else if (input.has_blocks()) {
      for (LineBlock block; input.next_block(block);) map_block(job, block);
    } else {
      for (Record record; input.next(record);) map_one(job, record);
    }
    if constexpr (CleansUpMap<Job>) job.cleanup(out_);
    out_.finish_task();
    // A job with no state may still have buffers, which a large record may have grown.
    if constexpr (MapsWithoutState<Job>) {
      job_.emplace(prototype_);
      is_used_ = false;
    }
  }

  void flush() override { out_.flush(); }
  void send(std::span<const Totals::Entry> totals) override {
    for (const Totals::Entry& entry : totals) out_.take(entry.key, entry.total);
  }

 private:
  [[gnu::always_inline]] void map_one(Job& job, const Record& record) try {
    job.map(record, out_);
  } catch (...) {
    out_.task().blame_record(record.offset, record.whole());
    throw;
  }

  void map_block(Job& job, const LineBlock& block) {
    if constexpr (MapsBlocks<Job>) {
      job.map_block(block.text, out_);
    } else {
      for (const std::string_view line : LineRange(block.text)) {
        map_one(job, {block.offset + (line.data() - block.text.data()), line});
      }
    }
  }

  const Job& prototype_;
  std::optional<Job> job_;  // Each task has its own copy. The latest partitions what is flushed.
  bool is_used_ = false;
  Emitter<Job> out_;
};

template <class Job>
class JobProgram final : public Program {
  static_assert(check_job<Job>());

 public:
  explicit JobProgram(Job job) : job_(std::move(job)) {}

  Traits traits() const override {
    constexpr bool is_reduce_const = !HasReduce<Job> || Reduces<Job, const Job>;
    return {.can_slice_map = MapsWithoutState<Job>,
            .can_slice_reduce = is_reduce_const && !SetsUp<Job> && !CleansUpReduce<Job>,
            .maps_blocks = HasMapBlock<Job>,
            .folds = HasFold<Job>,
            .combines = HasCombine<Job>,
            .groups_by_prefix = HasGroupBy<Job>,
            .needs_input_order = !HasFold<Job> && !std::is_same_v<typename Job::Value, Nothing>,
            .partitions_by_range = PartitionsByRange<Job>,
            .needs_whole_groups = HasReduce<Job> || HasFold<Job> || HasCombine<Job>};
  }

  std::unique_ptr<Mapper> make_mapper(const MapContext& context) const override {
    return std::make_unique<JobMapper<Job>>(job_, context);
  }

  FoldType fold_type() const override {
    if constexpr (HasFold<Job>) {
      using Value = typename Job::Value;
      return {sizeof(Value), FrontTable<typename Job::Key, Value, FoldOf<Job>>::largest_entry(),
              [](char* total, const char* value) {
                store_value<Value>(total,
                                   Job::fold(load_value<Value>(total), load_value<Value>(value)));
              },
              [](const char* value, std::string& scratch) {
                return encode(load_value<Value>(value), scratch, false);
              }};
    }
    return {};
  }

  void combine([[maybe_unused]] Task& task, [[maybe_unused]] SortedRecords& records,
               [[maybe_unused]] Collector& collector) const override {
    if constexpr (Combines<Job>) {
      Job job = job_;
      if constexpr (SetsUp<Job>) job.setup(task);
      Emitter<Job> out(job, {task, &collector}, Stage::combine_output);
      Groups<Job, false>(job, records, task).for_each([&](const auto& key, Values<Job>& values) {
        job.combine(key, values, out);
      });
    }
  }

  void reduce(SortedRecords& records, Output& out) const override {
    Job job = job_;
    if constexpr (SetsUp<Job>) job.setup(out.task());
    Groups<Job, true> groups(job, records, out.task());
    groups.for_each(
        [&](const auto& key, Values<Job>& values) { reduce_group(job, key, values, out); });
    if constexpr (CleansUpReduce<Job>) job.cleanup(out);
    out.task().counters[Counter::reduce_input_groups] += groups.groups();
    out.task().counters[Counter::reduce_input_records] += groups.records();
    out.task().shuffle_bytes += groups.bytes();
  }

  std::string_view group_of(std::string_view key) const override {
    if constexpr (HasGroupBy<Job>) {
      typename Job::Key fields;
      std::string scratch;
      key = decode_group<Job>(key, fields, scratch);
    }
    return key;
  }

  bool could_emit(const Shuffled& record) const override {
    return is_encoding_of<typename Job::Key>(record.key, true) &&
           is_encoding_of<typename Job::Value>(record.value, false);
  }

 private:
  Job job_;
};

}  // namespace splitmr::detail
