// --fail and --replay.
#include <fmt/format.h>
#include <splitmr/printable.h>

#include <algorithm>

#include "engine/commit/side_folder.h"
#include "laboratory/faults/faults.h"
#include "laboratory/faults/program_wrapper.h"

namespace splitmr {
namespace {

struct HalfInput final : MapInput {
  HalfInput(MapInput& its_input, std::uint64_t bytes) : input(its_input), left(bytes / 2 + 1) {}

  bool next(Record& record) override {
    if (left == 0 || !input.next(record)) return false;
    left -= std::min<std::uint64_t>(left, record.whole().size() + 1);
    return true;
  }
  bool has_blocks() const override { return false; }
  bool next_block(LineBlock& /*block*/) override { return false; }

  MapInput& input;
  std::uint64_t left;
};

struct HalfRecords final : SortedRecords {
  HalfRecords(SortedRecords& its_records, std::uint64_t bytes)
      : records(its_records), left(bytes / 2 + 1) {}

  Shuffled* next() override {
    Shuffled* const record = left > 0 ? records.next() : nullptr;
    if (record != nullptr)
      left -= std::min<std::uint64_t>(left, record->key.size() + record->value.size() + 3);
    return record;
  }

  SortedRecords& records;
  std::uint64_t left;
};

// Where the output of an attempt that is going to fail is sent.
struct Nowhere final : Collector, Output {
  explicit Nowhere(Task& task) : Output(task, task.job->output.format) {}

  void collect(std::uint32_t /*partition*/, std::string_view /*key*/,
               std::string_view /*value*/) override {}
  void take_line(std::string_view /*line*/,
                 std::optional<std::int64_t> /*first_integer*/) override {}
};

// An error from half of the input does not matter: a real one will come again in the next attempt.
[[noreturn]] void fail_after(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception&) {
  }
  throw AttemptKilled("--fail asked for it.");
}

class Failing final : public ProgramWrapper {
 public:
  Failing(std::shared_ptr<const Program> job, std::vector<TaskId> tasks)
      : ProgramWrapper(std::move(job)), tasks_(std::move(tasks)) {}

  void begin_tasks(const JobPlan& plan, const std::stop_token& stop) const override {
    for (const TaskId& task : tasks_) {
      check_task_exists(task, plan, "fail");
      if (task.phase == Phase::map && std::ranges::any_of(plan.splits.files(), &InputFile::is_pipe))
        throw UsageError(
            "a map that fails reads its input again, and a pipe can be read only once. Save it in "
            "a file.");
    }
    job_->begin_tasks(plan, stop);
  }

  std::unique_ptr<Mapper> make_mapper(const MapContext& context) const override {
    return std::make_unique<MapperWrapper>(
        job_->make_mapper(context), [this, &task = context.task](MapInput& input, Mapper& job) {
          if (!must_fail(task)) return job.map(input);
          Nowhere nowhere(task);
          MapContext discarding{.task = task, .may_fold = false};
          if (task.reduces > 0) discarding.collector = &nowhere;
          if (task.reduces == 0) discarding.part = &nowhere;
          HalfInput half(input, task.input_bytes);
          fail_after([&] { job_->make_mapper(discarding)->map(half); });
        });
  }

  void reduce(SortedRecords& records, Output& out) const override {
    if (!must_fail(out.task())) return job_->reduce(records, out);
    Nowhere nowhere(out.task());
    HalfRecords half(records, out.task().input_bytes);
    fail_after([&] { job_->reduce(half, nowhere); });
  }

 private:
  bool must_fail(const Task& task) const {
    return task.attempt == 0 && std::ranges::count(tasks_, TaskId{task.phase, task.id}) > 0;
  }

  std::vector<TaskId> tasks_;
};

class Replaying final : public ProgramWrapper {
 public:
  Replaying(std::shared_ptr<const Program> job, TaskId task)
      : ProgramWrapper(std::move(job)), replayed_(task) {}

  void begin_tasks(const JobPlan& plan, const std::stop_token& stop) const override {
    check_task_exists(replayed_, plan, "replay");
    job_->begin_tasks(plan, stop);
  }

  std::unique_ptr<Mapper> make_mapper(const MapContext& context) const override {
    return std::make_unique<MapperWrapper>(
        job_->make_mapper(context), [this, &task = context.task](MapInput& input, Mapper& job) {
          run_if_needed(task, [&] { job.map(input); });
        });
  }

  void reduce(SortedRecords& records, Output& out) const override {
    run_if_needed(out.task(), [&] { job_->reduce(records, out); });
  }

  void end_attempt(const Task& /*task*/) const override {}

 private:
  void run_if_needed(Task& task, const std::function<void()>& work) const {
    task.is_replayed = replayed_ == TaskId{task.phase, task.id};
    const bool feeds_replay = task.is_map() && replayed_.phase == Phase::reduce;
    if (!task.is_replayed && !feeds_replay) return;
    // A replay leaves no files, so its side files go to a folder that is never kept.
    SideFolder unkept(nullptr, task.job->resources.temp_dir, task.stop);
    SideFolder* const kept = std::exchange(task.side_folder, &unkept);
    work();
    job_->end_attempt(task);
    task.side_folder = kept;
  }

  TaskId replayed_;
};

}  // namespace

void check_task_exists(const TaskId& task, const JobPlan& plan, std::string_view purpose) {
  const char* kind = task.phase == Phase::map ? "map" : "reduce";
  const std::uint64_t count = task.phase == Phase::map ? plan.all_maps() : plan.reduces;
  if (task.id < count) return;
  throw UsageError(fmt::format("there is no {} {} to {}: the job has {}, numbered from 0.", kind,
                               task.id, purpose, count_of(count, kind)));
}

void fail_first_attempts(Step& step, std::vector<TaskId> tasks) {
  if (tasks.empty()) return;
  step.program = std::make_shared<Failing>(step.program, std::move(tasks));
  step.is_classic = true;
}

void replay_task(Step& step, TaskId task) {
  step.program = std::make_shared<Replaying>(step.program, task);
  step.is_classic = true;
  step.output.replaced_path = std::exchange(step.output.path, std::string("-"));
  step.output.codec = Codec::none;
  step.output.is_file = false;
}

}  // namespace splitmr
