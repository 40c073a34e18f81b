// The map phase: threads take slices in order. Those that find none left help with what is long.
#include <condition_variable>

#include "engine/map_task.h"
#include "engine/phases.h"

namespace splitmr {
namespace {

struct Worker {
  Worker(JobRun& run, Shuffle& shuffle, Totals* totals, unsigned worker)
      : runs(shuffle, worker), task(std::in_place, run, worker, runs, totals) {}

  RunBuilder runs;
  std::optional<MapTask> task;
};

// The slices that are being read in batches.
class Shared {
 public:
  explicit Shared(std::uint64_t to_come) : to_come_(to_come) {}

  void add(std::shared_ptr<Batches> batches) {
    const std::lock_guard lock(mutex_);
    open_.push_back(std::move(batches));
    --to_come_;
    added_.notify_all();
  }

  void remove(const std::shared_ptr<Batches>& batches) {
    const std::lock_guard lock(mutex_);
    std::erase(open_, batches);
  }

  // Each in turn; null once there is none.
  std::shared_ptr<Batches> any(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    added_.wait(lock, stop, [&] { return to_come_ == 0; });
    return open_.empty() || stop.stop_requested() ? nullptr : open_[asked_++ % open_.size()];
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any added_;
  std::vector<std::shared_ptr<Batches>> open_;
  std::uint64_t to_come_;
  std::size_t asked_ = 0;
};

// Empties the threads' tables into the totals, and those into the shuffle. Returns the totals
// instead if the reduce can take them in any order.
std::unique_ptr<Totals> finish(JobRun& run, std::vector<std::unique_ptr<Worker>> workers,
                               std::unique_ptr<Totals> totals) {
  std::erase(workers, nullptr);
  const auto for_each_mapper = [&](const std::function<void(Mapper&)>& use) {
    run.threads.for_each(workers.size(), [&](std::uint64_t index, unsigned /*worker*/) {
      use(workers[index]->task->mapper(index));
    });
  };
  if (totals) for_each_mapper([](Mapper& mapper) { mapper.flush(); });
  const bool is_only_ranked = totals && run.plan.top && run.can_sort_by_ranges() &&
                              !run.plan.traits.groups_by_prefix && !totals->has_spilled();
  if (totals && !is_only_ranked) {
    std::atomic<std::size_t> next = 0;
    for_each_mapper([&](Mapper& mapper) {
      Totals::Scratch scratch;
      for (std::size_t partition; (partition = next++) < totals->sizes().partitions;)
        totals->take_last(partition, scratch, [&](auto entries) { mapper.send(entries); });
    });
  }
  run.threads.for_each(workers.size(), [&](std::uint64_t index, unsigned /*worker*/) {
    Worker& worker = *workers[index];
    worker.task.reset();  // Its tables' memory goes back before the last sort takes more.
    worker.runs.seal();
    workers[index].reset();
  });
  return is_only_ranked ? std::move(totals) : nullptr;
}

}  // namespace

std::unique_ptr<Totals> run_maps(JobRun& run, Shuffle& shuffle) {
  const JobPlan& plan = run.plan;
  const Budget& budget = run.budget;
  const Slices slices(plan,
                      plan.traits.can_slice_map && run.shares_tasks() ? budget.slice_bytes : 0);
  std::unique_ptr<Totals> totals =
      plan.is_classic || plan.reduces == 0 || !plan.traits.folds
          ? nullptr
          : std::make_unique<Totals>(plan.program->fold_type(), budget.totals);
  std::vector<std::unique_ptr<Worker>> workers(budget.threads);
  const auto task_of = [&](unsigned worker) -> MapTask& {
    if (!workers[worker])
      workers[worker] = std::make_unique<Worker>(run, shuffle, totals.get(), worker);
    return *workers[worker]->task;
  };

  Shared shared(slices.batched());
  const auto map = [&](const Slice& slice, std::uint64_t index, MapTask& task) {
    if (!slice.is_batched) return task.map(slice, index);
    if (slice.follows_on) return;
    const auto batches =
        std::make_shared<Batches>(*plan.format, slices, index, task.reading(), budget.batch_bytes);
    shared.add(batches);
    task.map(*batches);
    shared.remove(batches);
  };
  const auto help = [&](unsigned worker) {
    while (const std::shared_ptr<Batches> batches = shared.any(run.threads.stop())) {
      task_of(worker).map(*batches);
      shared.remove(batches);
    }
    if (plan.reduces == 0) run.parts.queue().help();
  };

  const bool needs_help =
      slices.batched() > 0 || (plan.reduces == 0 && plan.output.codec != Codec::none);
  run.threads.for_each(slices.size() + (needs_help ? budget.threads - 1 : 0),
                       [&](std::uint64_t index, unsigned worker) {
                         if (index >= slices.size()) return help(worker);
                         const Slice slice = slices[index];
                         if (run.replayed(Phase::map).value_or(slice.task) == slice.task)
                           map(slice, index, task_of(worker));
                       });
  return finish(run, std::move(workers), std::move(totals));
}

}  // namespace splitmr
