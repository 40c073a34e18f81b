#include "engine/reduce_task.h"

#include "engine/faults.h"

namespace splitmr {

ReduceTask::ReduceTask(JobRun& run, unsigned worker, Shuffle& ranking)
    : run_(run), worker_(worker), task_(run.make_task(Phase::reduce)), part_(run, task_) {
  if (run.plan.top) ranked_.emplace(run, task_, ranking, worker);
}

void ReduceTask::reduce(const Piece& piece, bool is_last, std::uint64_t bytes, const Open& open) {
  task_.id = piece.part;
  task_.wait_for_room = [this, index = piece.place] { run_.threads.wait_for_turn(index); };
  const auto attempt = [&] {
    const Program& program = *run_.plan.program;
    ReorderedValues values(open(), task_);
    task_.group = {};
    if (ranked_ && !task_.is_doomed) return program.reduce(values.records(), *ranked_);
    part_.start(piece, piece.place == 0 || task_.is_replayed, is_last || task_.is_replayed);
    if (task_.is_doomed)
      fail_reduce(values.records(), bytes,
                  [&](SortedRecords& failing) { program.reduce(failing, part_); });
    program.reduce(values.records(), part_);
    part_.finish();
    task_.counters[Counter::reduce_output_records] = part_.lines();
  };
  Work work{.thread = worker_, .bytes = bytes};
  run_.run_task(task_, work, attempt,
                [&] { return task_.is_doomed || (!ranked_ && part_.take_back()); });
}

void ReduceTask::finish() {
  if (ranked_) ranked_->seal();
}

}  // namespace splitmr
