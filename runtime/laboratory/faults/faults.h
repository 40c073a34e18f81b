// What a cluster does by chance, done on purpose. Each function wraps the step's Program.
#pragma once

#include "engine/job/job_plan.h"

namespace splitmr {

// --fail: the first attempt at each of these tasks fails half way through its input.
void fail_first_attempts(Step& step, std::vector<TaskId> tasks);

// --replay: only this task runs, and the maps if it is a reduce. The result is printed.
void replay_task(Step& step, TaskId task);

// Throws a UsageError unless the job has this task. `purpose` is "replay" or "fail".
void check_task_exists(const TaskId& task, const JobPlan& plan, std::string_view purpose);

// The rest are for `splitmr check`. Hadoop promises no order of values, and may run a combiner any
// number of times.
enum class ValueOrder { reversed, shuffled };
Step with_value_order(Step step, ValueOrder order);
Step with_combiner_every(Step step, std::uint64_t records);
Step with_combiner_twice(Step step);

}  // namespace splitmr
