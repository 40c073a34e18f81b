// What the tasks of one run share: the plan, its budget, its threads, its parts and its observers.
#pragma once

#include <chrono>
#include <functional>
#include <mutex>

#include "commit/parts.h"
#include "engine/driver.h"

namespace splitmr {

// Throws the present exception as an Error, "WHAT failed: CAUSE", in which it is nested. If the
// fault may be a record's, `culprit` follows.
[[noreturn]] void rethrow_as_error(std::string_view what_failed, std::string_view culprit = "");

// Throws a UsageError unless the job has this task. `purpose` is "replay" or "fail".
void check_task_exists(const TaskId& task, const JobPlan& plan, std::string_view purpose);

// It passes each Observer call on to the run's observers, one call at a time.
class JobRun final : public Observer {
 public:
  using Clock = std::chrono::steady_clock;

  // Notes the threads and memory in `job_plan`. Throws if the job cannot start.
  JobRun(JobPlan& job_plan, const RunControl& control, Clock::time_point start = Clock::now());

  const JobPlan& plan;
  const Budget budget;
  Threads threads;
  Parts parts;

  Shuffle make_shuffle(std::uint32_t partitions, std::size_t sort_buffer = 0);
  void begin_tasks();
  // Threads::for_each() for tasks that write every part. Idle threads help to compress them.
  void write_pieces(std::uint64_t count, const Threads::Body& body);
  // Returns the paths of the parts.
  std::vector<std::string> commit();
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  // Runs `attempt` for a task whose id is set, and adds its counters to the job's. After an
  // AttemptFailed it tries again, if the settings allow and `undo` can take back what was done. Any
  // error gains the task's name.
  void run_task(Task& task, Work& work, const std::function<void()>& attempt,
                const std::function<bool()>& undo);
  Task make_task(Phase phase);
  // The number of the one task that is to be replayed, if it is of this phase.
  std::optional<std::uint64_t> replayed(Phase phase) const {
    if (!control_.replayed || control_.replayed->phase != phase) return std::nullopt;
    return control_.replayed->id;
  }
  // Whether threads may share a task.
  bool shares_tasks() const { return !plan.is_classic && !control_.replayed; }
  // Whether each partition may be cut into small ranges, and each of those sorted alone. Two
  // things need sorted runs instead: retrying a task, and cutting several equal parts by range.
  bool can_sort_by_ranges() const {
    return shares_tasks() && plan.traits.can_slice_reduce && !plan.traits.can_retry &&
           plan.reduces <= (plan.traits.partitions_by_range ? 1 : 1024);
  }

  void count(Counter counter, std::int64_t amount);
  // Only once the tasks have ended.
  JobResult& result() { return result_; }

  void planned(const JobPlan& job_plan) override;
  void progressed(Phase phase, std::uint64_t bytes, std::uint64_t total) override;
  // These two set the end of `work` to now.
  void worked(const Work& work) override;
  void failed(const Work& work) override;
  void heard(const Task& task, std::string_view message) override;
  bool wants_records(const Task& task) override;
  bool saw(const Task& task, const StageRecord& record) override;

 private:
  template <class Call>
  void tell(const Call& call);

  const RunControl& control_;
  Clock::time_point start_;
  std::mutex mutex_;
  std::mutex observers_mutex_;
  JobResult result_;
};

}  // namespace splitmr
