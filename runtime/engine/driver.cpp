// A job, from start to finish:
//
//   filter -> list -> split -> read -> map -> [fold or combine] -> shuffle
//                          commit <- write <- reduce <- group <- sort <---+
//
// The first three stages make the plan (job/job_plan.h). This file runs the rest.
#include "engine/driver.h"

#include "engine/map/map_phase.h"
#include "engine/reduce/reduce_phase.h"

namespace splitmr {

JobResult run_plan(const std::shared_ptr<JobPlan>& plan, const RunControl& control,
                   Clock::time_point start) try {
  if (control.on_plan) control.on_plan(plan);
  JobRun run(*plan, control, start);  // If anything below throws, this removes what was written.
  // A job whose parts are to be in one global order, as sort's are, is partitioned after the maps.
  Shuffle shuffle = run.make_shuffle(plan->traits.partitions_by_range ? 1 : plan->reduces);
  if (run.can_sort_by_ranges()) shuffle.keep_unsorted();  // a shortcut: see shuffle/shuffle.h

  run.begin_tasks();
  // Threads take slices and map them, and their output goes to the shuffle (map/map_phase.cpp).
  // The result is null, except under --top: a fold's totals are then ranked without being sorted.
  const std::unique_ptr<Totals> totals_to_rank = run_maps(run, shuffle);
  const double map_seconds = run.seconds();
  if (plan->check_maps) plan->check_maps(run.result().counters);
  if (plan->reduces > 0) {
    shuffle.merge_passes();
    run_reduces(run, shuffle, totals_to_rank.get());
  }
  plan->program->end_tasks();
  std::vector<std::string> paths = run.commit();

  JobResult& result = run.result();
  result.plan = plan;
  result.maps = plan->splits.maps();
  result.reduces = plan->reduces;
  result.parts = std::move(paths);
  result.shuffle_stored_bytes = shuffle.bytes();
  result.map_seconds = map_seconds;
  result.seconds = run.seconds();
  return std::move(result);
} catch (const Error&) {
  throw;
} catch (...) {
  rethrow_as_error();
}

}  // namespace splitmr
