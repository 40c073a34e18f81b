// Other orders of values, and other runs of the combiner.
#include <algorithm>
#include <random>

#include "engine/map/combiner.h"
#include "laboratory/faults/faults.h"
#include "laboratory/faults/program_wrapper.h"

namespace splitmr {
namespace {

// Reorders each key's values, as many at a time as a task may hold.
class ReorderedValues final : public SortedRecords {
 public:
  ReorderedValues(SortedRecords& records, const Task& task, ValueOrder order)
      : records_(records), memory_(task.large_record), order_(order) {}

  Shuffled* next() override {
    if (left_ == 0) {
      const Shuffled* record = ahead_ ? *ahead_ : records_.next();
      if (record == nullptr) return nullptr;
      key_ = record->key;
      values_.clear();
      for (std::size_t bytes = 0; record != nullptr && record->key == key_ && bytes < memory_;
           record = records_.next()) {
        bytes += values_.emplace_back(record->value).size() + sizeof(std::string);
      }
      ahead_ = record;
      left_ = values_.size();
      if (order_ == ValueOrder::shuffled) std::ranges::shuffle(values_, random_);
    }
    given_ = {key_, values_[--left_]};
    return &given_;
  }

 private:
  SortedRecords& records_;
  std::size_t memory_;
  ValueOrder order_;
  std::minstd_rand random_;  // Its default seed makes every run the same.
  std::optional<const Shuffled*> ahead_;
  std::string key_;
  std::vector<std::string> values_;
  std::size_t left_ = 0;
  Shuffled given_;
};

class Reordering final : public ProgramWrapper {
 public:
  Reordering(std::shared_ptr<const Program> job, ValueOrder order)
      : ProgramWrapper(std::move(job)), order_(order) {}

  void combine(Task& task, SortedRecords& records, Collector& out) const override {
    ReorderedValues values(records, task, order_);
    job_->combine(task, values, out);
  }
  void reduce(SortedRecords& records, Output& out) const override {
    ReorderedValues values(records, out.task(), order_);
    job_->reduce(values, out);
  }

 private:
  ValueOrder order_;
};

// Runs the job's combiner on a map's output, after every so many records.
class ExtraCombiner final : public Mapper, private Collector {
 public:
  ExtraCombiner(const Program& job, MapContext context, std::uint64_t every)
      : combiner_(job, context.task, *context.collector,
                  context.task.job->memory / context.task.job->threads / 8),
        every_(every) {
    context.collector = this;
    job_ = job.make_mapper(context);
  }

  void map(MapInput& input) override {
    records_ = 0;
    job_->map(input);
    combiner_.flush();
  }

 private:
  void collect(std::uint32_t partition, std::string_view key, std::string_view value) override {
    combiner_.collect(partition, key, value);
    if (++records_ % every_ == 0) combiner_.flush();
  }

  Combiner combiner_;
  std::uint64_t every_;
  std::uint64_t records_ = 0;
  std::unique_ptr<Mapper> job_;
};

class Combining final : public ProgramWrapper {
 public:
  Combining(std::shared_ptr<const Program> job, std::uint64_t every)
      : ProgramWrapper(std::move(job)), every_(every) {}

  std::unique_ptr<Mapper> make_mapper(const MapContext& context) const override {
    if (context.collector == nullptr) return job_->make_mapper(context);
    return std::make_unique<ExtraCombiner>(*job_, context, every_);
  }

 private:
  std::uint64_t every_;
};

}  // namespace

Step with_value_order(Step step, ValueOrder order) {
  step.program = std::make_shared<Reordering>(step.program, order);
  return step;
}

Step with_combiner_every(Step step, std::uint64_t records) {
  step.program = std::make_shared<Combining>(step.program, records);
  step.drop_combiner();
  return step;
}

Step with_combiner_twice(Step step) {
  step.program = std::make_shared<Combining>(step.program, unlimited);
  return step;
}

}  // namespace splitmr
