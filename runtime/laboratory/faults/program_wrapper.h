// A Program that passes every call to another. A subclass changes how a job runs, from outside
// both the job and the engine.
#pragma once

#include "engine/job/job_plan.h"

namespace splitmr {

class ProgramWrapper : public Program {
 public:
  explicit ProgramWrapper(std::shared_ptr<const Program> job) : job_(std::move(job)) {}

  Traits traits() const override { return job_->traits(); }
  void configure(Step& step) const override { job_->configure(step); }
  std::unique_ptr<Mapper> make_mapper(const MapContext& context) const override {
    return job_->make_mapper(context);
  }
  FoldType fold_type() const override { return job_->fold_type(); }
  void combine(Task& task, SortedRecords& records, Collector& out) const override {
    job_->combine(task, records, out);
  }
  void reduce(SortedRecords& records, Output& out) const override { job_->reduce(records, out); }
  std::string_view group_of(std::string_view key) const override { return job_->group_of(key); }
  bool could_emit(const Shuffled& record) const override { return job_->could_emit(record); }
  void begin_tasks(const JobPlan& plan, const std::stop_token& stop) const override {
    job_->begin_tasks(plan, stop);
  }
  void end_attempt(const Task& task) const override { job_->end_attempt(task); }
  void end_tasks() const override { job_->end_tasks(); }

 protected:
  std::shared_ptr<const Program> job_;
};

// A Mapper that calls `around` in place of each map(). That may call the job's own.
class MapperWrapper final : public Mapper {
 public:
  using Around = std::function<void(MapInput& input, Mapper& job)>;

  MapperWrapper(std::unique_ptr<Mapper> job, Around around)
      : around_(std::move(around)), job_(std::move(job)) {}

  void map(MapInput& input) override { around_(input, *job_); }
  void flush() override { job_->flush(); }
  void send(std::span<const Totals::Entry> totals) override { job_->send(totals); }

 private:
  Around around_;
  std::unique_ptr<Mapper> job_;
};

}  // namespace splitmr
