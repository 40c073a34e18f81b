#include "engine/job/job_run.h"

#include <fmt/format.h>
#include <splitmr/detail/temporary.h>
#include <splitmr/printable.h>

#include <boost/core/demangle.hpp>
#include <exception>

#include "engine/commit/side_folder.h"
#include "engine/threads/exit_guard.h"

namespace splitmr {
namespace {

Budget choose_budget(JobPlan& plan, const RunControl& control) {
  Budget budget = make_budget(plan);
  if (control.tune) control.tune(budget);
  plan.threads = budget.threads;
  plan.memory = budget.memory;
  plan.sort_memory = budget.shuffle.runs_in_memory;
  return budget;
}

Parts::Options part_options(const JobPlan& plan, const Budget& budget) {
  return {.prefix = plan.is_streaming  ? "part-"
                    : plan.reduces > 0 ? "part-r-"
                                       : "part-m-",
          .count = plan.reduces > 0 ? plan.reduces : plan.all_maps(),
          .omits_empty_parts = plan.omits_empty_parts,
          .memory = budget.output_queue,
          .member_bytes = budget.member_bytes};
}

Error failure_of(const Task* task, std::string_view cause, std::string_view summary) {
  return Error(
      fmt::format("{} failed: {}", task != nullptr ? task->description() : "the job", cause),
      fmt::format("{} failed{}{}", task != nullptr ? task->name() : "the job",
                  summary.empty() ? "." : ": ", summary));
}

}  // namespace

void rethrow_as_error(const Task* task) {
  const std::string culprit = task != nullptr ? task->culprit : "";
  const auto fail = [&](std::string_view cause, std::string_view summary,
                        std::string_view end = "") {
    std::throw_with_nested(failure_of(task, fmt::format("{}{}", cause, end), summary));
  };
  try {
    throw;
  } catch (const Cancelled&) {
    throw;
  } catch (const BrokenPipe&) {
    throw;
  } catch (const UsageError&) {
    throw;
  } catch (const BadRecord& error) {
    fail(error.what(), error.summary(), culprit);
  } catch (const Error& error) {
    fail(error.what(), error.summary());
  } catch (const std::bad_alloc&) {
    fail("the system has no more memory to give. Lower --memory or --threads.",
         "the system had no more memory to give.");
  } catch (const std::exception& error) {
    fail(printable(error.what()), "it threw " + boost::core::demangle(typeid(error).name()) + ".",
         culprit);
  } catch (...) {
    constexpr std::string_view cause = "it threw something that is not a std::exception.";
    fail(cause, cause, culprit);
  }
  std::terminate();  // Every branch above throws.
}

JobRun::JobRun(JobPlan& job_plan, const RunControl& control, Clock::time_point start)
    : plan(job_plan),
      budget(choose_budget(job_plan, control)),
      threads(budget.threads, control.stop),
      parts(plan.output, plan.splits, part_options(plan, budget), threads),
      observers(control.observers),
      start_(start) {
  // A folder that cannot be written should fail the job now, and not at its first spill.
  if (!plan.resources.temp_dir.empty()) File::temporary(plan.resources.temp_dir);
  remove_dead_private_folders(plan.resources.temp_dir);
}

Shuffle JobRun::make_shuffle(std::uint32_t partitions, std::size_t sort_buffer) {
  ShuffleSizes sizes = budget.shuffle;
  if (sort_buffer != 0) sizes.sort_buffer = sort_buffer;
  return {sizes, partitions, plan.spill_folder(), threads,
          [this](const Run& run, bool is_merge, unsigned worker, double time) {
            const bool is_spilled = run.file != nullptr;
            if (is_spilled) count(Counter::spilled_records, static_cast<std::int64_t>(run.values));
            report({.phase = is_merge     ? Phase::merge
                             : is_spilled ? Phase::spill
                                          : Phase::sort,
                    .thread = worker,
                    .start = seconds() - time,
                    .bytes = run.size});
          }};
}

void JobRun::begin_tasks() {
  observers.planned(plan);
  plan.program->begin_tasks(plan, threads.stop());
}

void JobRun::write_pieces(std::uint64_t count, const Threads::Body& body) {
  const unsigned helpers = plan.output.codec != Codec::none ? threads.count() - 1 : 0;
  threads.for_each(count + helpers, [&](std::uint64_t index, unsigned worker) {
    index < count ? body(index, worker) : parts.queue().help();
  });
}

std::vector<std::string> JobRun::commit() {
  const double start = seconds();
  std::vector<std::string> paths = parts.commit();
  if (!plan.output.is_standard_output()) report({.phase = Phase::commit, .start = start});
  return paths;
}

Task JobRun::make_task(Phase phase) {
  return {.phase = phase,
          .job_settings = &plan.settings,
          .reduces = plan.reduces,
          .stop = threads.stop(),
          .job = &plan,
          .shares_totals = plan.traits.folds && !plan.is_classic,
          .large_record = budget.shuffle.large_record,
          // A reader may pass its limit by one read, and a job may add a little to what it read.
          .max_record = budget.max_record + 2 * budget.read_buffer,
          .observer = &observers};
}

void JobRun::run_task(Task& task, Work& work, const std::function<void()>& attempt,
                      const std::function<bool()>& undo) {
  const ExitGuard guard([this] { threads.request_stop(); });
  std::int64_t attempts = task.is_map() ? plan.map_attempts : plan.reduce_attempts;
  work.phase = task.phase;
  work.task = task.id;
  work.split_index = task.split_index;
  task.input_bytes = work.bytes;
  const auto report_failure = [&] {
    work.end = seconds();
    observers.failed(work);
  };

  for (task.attempt = plan.only_attempt.value_or(0);; ++task.attempt) {
    work.start = seconds();
    task.counters.clear();
    task.culprit.clear();
    task.hot_keys = {};
    task.shuffle_bytes = 0;
    task.shown_stages = observers.wants_records(task) ? ~0U : 0;
    try {
      SideFolder side_folder(parts.committer(), plan.resources.temp_dir, task.stop);
      task.side_folder = &side_folder;
      attempt();
      plan.program->end_attempt(task);
      side_folder.keep();
      break;
    } catch (const AttemptFailed& failure) {
      task.check_stop();
      report_failure();
      const std::string_view cause = failure.what();
      const bool was_killed = dynamic_cast<const AttemptKilled*>(&failure) != nullptr;
      attempts += was_killed ? 1 : 0;
      if (plan.only_attempt || task.attempt + 1 >= attempts || !(was_killed || undo())) {
        throw TaskFailed(failure_of(&task, cause, failure.summary()), {task.phase, task.id},
                         plan.index.value_or(0));
      }
      observers.logged(
          task, fmt::format("attempt {} of {} failed, so it starts again: {}", task.attempt + 1,
                            attempts, cause.substr(0, cause.find('\n'))));
    } catch (...) {
      if (!task.stop.stop_requested()) report_failure();
      rethrow_as_error(&task);
    }
  }
  work.counters = &task.counters;
  report(work);
  add_to_result(task);
}

void JobRun::add_to_result(const Task& task) {
  const std::lock_guard lock(mutex_);
  result_.failed_attempts += task.attempt - plan.only_attempt.value_or(0);
  result_.counters.add(task.counters);
  if (task.is_map()) return;
  result_.shuffle_bytes += task.shuffle_bytes;
  result_.reduce_records.resize(plan.reduces);
  if (task.id < plan.reduces)
    result_.reduce_records[task.id] += task.counters[Counter::reduce_input_records];
  for (const HotKeys::Key& key : task.hot_keys.all()) result_.hot_keys.add(key);
}

void JobRun::count(Counter counter, std::int64_t amount) {
  const std::lock_guard lock(mutex_);
  result_.counters[counter] += amount;
}

void JobRun::report(Work work) {
  work.end = seconds();
  observers.worked(work);
}

}  // namespace splitmr
