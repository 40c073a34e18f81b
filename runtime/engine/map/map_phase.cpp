// The map phase. Threads take slices (slices.h) in order, and run the map task on each. A thread
// that finds none left helps with those that are read in batches (batches.h), and then with
// compressing the output. Last, the totals of a fold go to the shuffle.
#include "engine/map/map_phase.h"

#include "engine/map/map_task.h"

namespace splitmr {
namespace {

// What one thread keeps for the whole phase.
struct Worker {
  Worker(JobRun& run, Shuffle& shuffle, Totals* totals, unsigned worker)
      : runs(shuffle, worker), task(std::in_place, run, worker, runs, totals) {}

  RunBuilder runs;
  std::optional<MapTask> task;
};
using Workers = std::vector<std::unique_ptr<Worker>>;

void for_each_mapper(JobRun& run, Workers& workers, const std::function<void(Mapper&)>& use) {
  run.threads.for_each(workers.size(), [&](std::uint64_t index, unsigned /*worker*/) {
    workers[index]->task->finish(index, use);
  });
}

// Folds each hash bucket for the last time, and sends its totals to the shuffle.
void send_totals(JobRun& run, Workers& workers, Totals& totals) {
  std::atomic<std::size_t> next = 0;
  for_each_mapper(run, workers, [&](Mapper& mapper) {
    Totals::Scratch scratch;
    for (std::size_t bucket; (bucket = next++) < totals.sizes().buckets;)
      totals.take_last(bucket, scratch, [&](auto entries) { mapper.send(entries); });
  });
}

Workers map_slices(JobRun& run, Shuffle& shuffle, Totals* totals) {
  const JobPlan& plan = run.plan;
  const bool can_slice = plan.traits.can_slice_map && !plan.is_classic;
  const Slices slices(plan, can_slice ? run.budget.slice_bytes : 0);
  OpenBatches open_batches(slices.batched());
  Workers workers(run.threads.count());
  const auto task_of = [&](unsigned worker) -> MapTask& {
    if (!workers[worker]) workers[worker] = std::make_unique<Worker>(run, shuffle, totals, worker);
    return *workers[worker]->task;
  };

  const auto map = [&](std::uint64_t index, MapTask& task) {
    const Slice slice = slices[index];
    if (!slice.is_batched) return task.map(slice, index);
    if (slice.continues_batches) return;
    const auto batches = std::make_shared<Batches>(*plan.format, slices, index, task.reading(),
                                                   run.budget.batch_bytes);
    open_batches.add(batches);
    task.map(*batches);
    open_batches.remove(batches);
  };
  const auto help = [&](unsigned worker) {
    while (const std::shared_ptr<Batches> batches = open_batches.next(run.threads.stop())) {
      task_of(worker).map(*batches);
      open_batches.remove(batches);
    }
    if (plan.reduces == 0) run.parts.queue().help();
  };

  const bool needs_help =
      slices.batched() > 0 || (plan.reduces == 0 && plan.output.codec != Codec::none);
  const std::uint64_t helpers = needs_help ? run.threads.count() - 1 : 0;
  run.threads.for_each(slices.size() + helpers, [&](std::uint64_t index, unsigned worker) {
    index < slices.size() ? map(index, task_of(worker)) : help(worker);
  });
  std::erase(workers, nullptr);
  return workers;
}

}  // namespace

std::unique_ptr<Totals> run_maps(JobRun& run, Shuffle& shuffle) {
  const JobPlan& plan = run.plan;
  std::unique_ptr<Totals> totals;
  if (plan.traits.folds && plan.reduces > 0 && !plan.is_classic)
    totals = std::make_unique<Totals>(plan.program->fold_type(), run.budget.totals);
  Workers workers = map_slices(run, shuffle, totals.get());

  if (totals) for_each_mapper(run, workers, [](Mapper& mapper) { mapper.flush(); });
  // A total can be ranked alone only if it is the whole of its group.
  const bool can_rank = totals && plan.top && run.can_sort_by_ranges() &&
                        !plan.traits.groups_by_prefix && !totals->has_sent_early();
  if (totals && !can_rank) send_totals(run, workers, *totals);

  run.threads.for_each(workers.size(), [&](std::uint64_t index, unsigned /*worker*/) {
    workers[index]->task.reset();  // This frees its tables before the last sort takes more memory.
    workers[index]->runs.seal();
    workers[index].reset();
  });
  return can_rank ? std::move(totals) : nullptr;
}

}  // namespace splitmr
