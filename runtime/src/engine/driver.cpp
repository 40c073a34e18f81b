// The job driver:
//
//   filter -> list -> split -> read -> map -> [fold or combine] -> shuffle
//                          commit <- write <- reduce <- group <- sort <---+
#include "engine/driver.h"

#include "engine/phases.h"

namespace splitmr {

JobResult run_step(const Step& step, const RunControl& control) try {
  // All that can be refused is refused before any work starts.
  const auto start = JobRun::Clock::now();
  const auto plan = std::make_shared<JobPlan>(plan_job(step));
  if (control.on_plan) control.on_plan(plan);
  JobRun run(*plan, control, start);  // If anything below throws, this removes what was written.
  Shuffle shuffle = run.make_shuffle(step.traits.partitions_by_range ? 1 : plan->reduces);
  if (run.can_sort_by_ranges()) shuffle.keep_unsorted();

  run.begin_tasks();
  const std::unique_ptr<Totals> totals = run_maps(run, shuffle);
  const double map_seconds = run.seconds();
  if (plan->reduces > 0 && !run.replayed(Phase::map)) {
    if (step.check_maps) step.check_maps(run.result().counters);
    shuffle.merge_passes();
    run_reduces(run, shuffle, totals.get());
  }
  step.program->end_tasks();
  std::vector<std::string> paths = run.commit();

  JobResult& result = run.result();
  result.plan = plan;
  result.maps = plan->splits.maps();
  result.reduces = plan->reduces;
  result.parts = std::move(paths);
  result.shuffle_bytes += shuffle.bytes();
  result.map_seconds = map_seconds;
  result.seconds = run.seconds();
  // Without --classic, a fold is one combine over the whole job, whichever threads did it.
  if (step.traits.folds && !step.is_classic)
    result.counters[Counter::combine_output_records] =
        result.counters[Counter::reduce_input_records];
  return std::move(result);
} catch (const Error&) {
  throw;
} catch (...) {
  rethrow_as_error("the job");
}

JobResult run_program(std::shared_ptr<const Program> program, const JobSpec& spec) {
  return run_step(make_step(std::move(program), spec), {.stop = spec.stop});
}

}  // namespace splitmr
