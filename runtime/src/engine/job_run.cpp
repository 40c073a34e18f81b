#include "engine/job_run.h"

#include <fmt/format.h>
#include <splitmr/printable.h>

#include <exception>

#include "commit/side_folder.h"
#include "files/temporary.h"
#include "threads/exit_guard.h"

namespace splitmr {
namespace {

Budget settle_budget(JobPlan& plan, const RunControl& control) {
  check_map_limit(plan);
  Budget budget = make_budget(plan);
  if (control.tune) control.tune(budget);
  plan.threads = budget.threads;
  plan.memory = budget.memory;
  return budget;
}

Parts::Options part_options(const JobPlan& plan, const Budget& budget) {
  return {.prefix = plan.traits.has_mapred_names ? "part-"
                    : plan.reduces > 0           ? "part-r-"
                                                 : "part-m-",
          .count = plan.reduces > 0 ? plan.reduces : plan.all_maps(),
          .omits_empty_parts = plan.traits.omits_empty_parts,
          .memory = budget.output_queue,
          .member_bytes = budget.member_bytes};
}

}  // namespace

void check_task_exists(const TaskId& task, const JobPlan& plan, std::string_view purpose) {
  const char* kind = task.phase == Phase::map ? "map" : "reduce";
  const std::uint64_t count = task.phase == Phase::map ? plan.all_maps() : plan.reduces;
  if (task.id < count) return;
  throw UsageError(fmt::format("there is no {} {} to {}: the job has {}, numbered from 0.", kind,
                               task.id, purpose, count_of(count, kind)));
}

void rethrow_as_error(std::string_view what_failed, std::string_view culprit) {
  const auto fail = [&](std::string_view cause, std::string_view end = "") {
    std::throw_with_nested(Error(fmt::format("{} failed: {}{}", what_failed, cause, end)));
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
    fail(error.what(), culprit);
  } catch (const Error& error) {
    fail(error.what());
  } catch (const std::bad_alloc&) {
    fail("the system has no more memory to give. Lower --memory or --threads.");
  } catch (const std::exception& error) {
    fail(printable(error.what()), culprit);
  } catch (...) {
    fail("it threw something that is not a std::exception.", culprit);
  }
  std::terminate();  // Every branch above throws.
}

JobRun::JobRun(JobPlan& job_plan, const RunControl& control, Clock::time_point start)
    : plan(job_plan),
      budget(settle_budget(job_plan, control)),
      threads(budget.threads, control.stop),
      parts(plan.output, plan.splits, part_options(plan, budget), threads),
      control_(control),
      start_(start) {
  if (control.replayed) check_task_exists(*control.replayed, plan, "replay");
  for (const TaskId& task : plan.failing) {
    check_task_exists(task, plan, "fail");
    if (task.phase == Phase::map && std::ranges::any_of(plan.splits.files(), &InputFile::is_pipe))
      throw UsageError(
          "a map that fails reads its input again, and a pipe can be read only once. Save it in a "
          "file.");
  }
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
            worked({.phase = is_merge     ? Phase::merge
                             : is_spilled ? Phase::spill
                                          : Phase::sort,
                    .thread = worker,
                    .start = seconds() - time,
                    .bytes = run.size});
          }};
}

void JobRun::begin_tasks() {
  planned(plan);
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
  if (!plan.output.is_standard_output()) worked({.phase = Phase::commit, .start = start});
  return paths;
}

Task JobRun::make_task(Phase phase) {
  return {.phase = phase,
          .job_settings = &plan.settings,
          .reduces = plan.reduces,
          .stop = threads.stop(),
          .job = &plan,
          .shares_totals = plan.traits.folds && !plan.is_classic,
          .is_replayed = replayed(phase).has_value(),
          .own_record = budget.shuffle.own_record,
          // A reader may pass its limit by one read, and a job may add a little to what it read.
          .max_record = budget.max_record + 2 * budget.read_buffer,
          .observer = this};
}

void JobRun::run_task(Task& task, Work& work, const std::function<void()>& attempt,
                      const std::function<bool()>& undo) {
  const ExitGuard guard([this] { threads.request_stop(); });
  const std::int64_t doomed =
      std::min<std::int64_t>(std::ranges::count(plan.failing, TaskId{task.phase, task.id}), 1);
  const std::int64_t attempts = doomed + (task.is_map() ? plan.map_attempts : plan.reduce_attempts);
  work.phase = task.phase;
  work.task = task.id;
  work.split_index = task.split_index;
  for (task.attempt = plan.only_attempt.value_or(0);; ++task.attempt) {
    task.is_doomed = task.attempt < doomed;
    work.start = seconds();
    task.counters.clear();
    task.culprit.clear();
    task.hot_keys = {};
    task.shown_stages = wants_records(task) ? ~0U : 0;
    try {
      SideFolder side_folder(parts.committer(), plan.resources.temp_dir, task.stop);
      task.side_folder = &side_folder;
      attempt();
      plan.program->end_attempt(task);
      if (!control_.replayed) side_folder.keep();  // A replay writes no output of any kind.
      break;
    } catch (const AttemptFailed& failure) {
      task.check_stop();
      failed(work);
      const std::string_view cause = failure.what();
      if (plan.only_attempt || task.attempt + 1 >= attempts || !undo()) {
        throw TaskFailed(fmt::format("{} failed: {}", task.description(), cause),
                         {task.phase, task.id}, plan.index.value_or(0));
      }
      std::unique_lock lock(mutex_);
      ++result_.failed_attempts;
      lock.unlock();
      heard(task, fmt::format("attempt {} of {} failed, so it starts again: {}", task.attempt + 1,
                              attempts, cause.substr(0, cause.find('\n'))));
    } catch (...) {
      if (!task.stop.stop_requested()) failed(work);
      rethrow_as_error(task.description(), task.culprit);
    }
  }
  work.counters = &task.counters;
  worked(work);
  const std::lock_guard lock(mutex_);
  result_.counters.add(task.counters);
  if (task.is_map()) return;
  result_.reduce_records.resize(plan.reduces);
  if (task.id < plan.reduces)
    result_.reduce_records[task.id] += task.counters[Counter::reduce_input_records];
  for (const HotKeys::Key& key : task.hot_keys.all()) result_.hot_keys.add(key);
}

void JobRun::count(Counter counter, std::int64_t amount) {
  const std::lock_guard lock(mutex_);
  result_.counters[counter] += amount;
}

template <class Call>
void JobRun::tell(const Call& call) {
  if (control_.observers.empty()) return;
  const std::lock_guard lock(observers_mutex_);
  for (Observer* observer : control_.observers) call(*observer);
}

void JobRun::planned(const JobPlan& job_plan) {
  tell([&](Observer& observer) { observer.planned(job_plan); });
}

void JobRun::progressed(Phase phase, std::uint64_t bytes, std::uint64_t total) {
  tell([&](Observer& observer) { observer.progressed(phase, bytes, total); });
}

void JobRun::worked(const Work& work) {
  Work ended = work;
  ended.end = seconds();
  tell([&](Observer& observer) { observer.worked(ended); });
}

void JobRun::failed(const Work& work) {
  Work ended = work;
  ended.end = seconds();
  tell([&](Observer& observer) { observer.failed(ended); });
}

void JobRun::heard(const Task& task, std::string_view message) {
  tell([&](Observer& observer) { observer.heard(task, message); });
}

bool JobRun::wants_records(const Task& task) {
  bool is_wanted = false;
  tell([&](Observer& observer) { is_wanted |= observer.wants_records(task); });
  return is_wanted;
}

bool JobRun::saw(const Task& task, const StageRecord& record) {
  bool wants_more = false;
  tell([&](Observer& observer) { wants_more |= observer.saw(task, record); });
  return wants_more;
}

}  // namespace splitmr
