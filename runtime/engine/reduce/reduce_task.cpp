#include "engine/reduce/reduce_task.h"

namespace splitmr {

ReduceTask::ReduceTask(JobRun& run, unsigned worker, Shuffle& ranking)
    : run_(run),
      worker_(worker),
      task_(run.make_task(Phase::reduce)),
      part_(run.parts, task_, run.budget.output_buffer) {
  if (run.plan.top) ranked_.emplace(task_, ranking, worker);
}

void ReduceTask::reduce(const Piece& piece, bool is_last, std::uint64_t bytes, const Open& open) {
  task_.id = piece.part;
  task_.wait_for_memory = [this, index = piece.place] { run_.threads.wait_for_turn(index); };
  const auto attempt = [&] {
    const Program& program = *run_.plan.program;
    task_.group = {};
    if (ranked_) return program.reduce(open(), *ranked_);
    part_.start(piece, piece.place == 0, is_last);
    program.reduce(open(), part_);
    part_.finish();
    task_.counters[Counter::reduce_output_records] = part_.lines();
  };
  Work work{.thread = worker_, .bytes = bytes, .piece = piece};
  run_.run_task(task_, work, attempt, [&] { return !ranked_ && part_.take_back(); });
}

void ReduceTask::finish() {
  if (ranked_) ranked_->seal();
}

}  // namespace splitmr
