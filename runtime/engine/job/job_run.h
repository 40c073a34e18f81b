// One run of a plan: what its tasks share, and the loop that gives each task its attempts.
#pragma once

#include <chrono>
#include <functional>
#include <mutex>

#include "engine/commit/parts.h"
#include "engine/job/budget.h"
#include "engine/job/observers.h"

namespace splitmr {

using Clock = std::chrono::steady_clock;

// How a run is watched and stopped. None of this changes its result.
struct RunControl {
  // A stop request removes the unfinished output and ends child processes before it returns. The
  // run then throws as soon as its tasks notice.
  std::stop_token stop;
  std::vector<Observer*> observers;
  // For a caller that needs the plan even if the run fails.
  std::function<void(const std::shared_ptr<const JobPlan>&)> on_plan;
  // Tests make the buffers tiny, so that a kilobyte takes every path that a terabyte would.
  std::function<void(Budget&)> tune;
};

// A task has used up its attempts.
class TaskFailed : public Error {
 public:
  TaskFailed(const Error& error, TaskId its_task, std::size_t its_step)
      : Error(error), task(its_task), step(its_step) {}

  TaskId task;
  std::size_t step;  // from 0
};

// Throws the current exception again, nested in an Error that says "TASK failed: CAUSE", or "the
// job failed: CAUSE".
[[noreturn]] void rethrow_as_error(const Task* task = nullptr);

class JobRun {
 public:
  // Notes the threads and memory in `job_plan`. Throws if the job cannot start.
  JobRun(JobPlan& job_plan, const RunControl& control, Clock::time_point start = Clock::now());

  const JobPlan& plan;
  const Budget budget;
  Threads threads;
  Parts parts;
  Observers observers;

  // A `sort_buffer` of 0 means the budget's.
  Shuffle make_shuffle(std::uint32_t partitions, std::size_t sort_buffer = 0);
  // Whether the shuffle may cut each partition into small ranges and sort each alone. A task that
  // may be retried needs sorted runs instead, and so do several equal parts by range.
  bool can_sort_by_ranges() const {
    return !plan.is_classic && plan.traits.can_slice_reduce && plan.map_attempts == 1 &&
           plan.reduce_attempts == 1 &&
           plan.reduces <= (plan.traits.partitions_by_range ? 1 : 1024);
  }

  void begin_tasks();
  Task make_task(Phase phase);
  // Calls `attempt` for a task whose id is set, and adds its counters to the job's. After an
  // AttemptFailed it tries again, if the settings allow that and `undo` can take back the output.
  // Any error gains the task's name.
  void run_task(Task& task, Work& work, const std::function<void()>& attempt,
                const std::function<bool()>& undo);
  // Threads::for_each(), for tasks that write the parts. Idle threads help to compress those.
  void write_pieces(std::uint64_t count, const Threads::Body& body);
  // Returns the paths of the parts.
  std::vector<std::string> commit();

  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
  // Tells the observers of work that has just ended.
  void report(Work work);
  void count(Counter counter, std::int64_t amount);
  // Use it only while no task is running.
  JobResult& result() { return result_; }

 private:
  void add_to_result(const Task& task);

  Clock::time_point start_;
  std::mutex mutex_;  // for result_
  JobResult result_;
};

}  // namespace splitmr
