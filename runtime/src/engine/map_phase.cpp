// The map phase: threads take slices in order, and run the job's map on each.
#include <optional>

#include "engine/combiner.h"
#include "engine/phases.h"
#include "engine/slice_input.h"

namespace splitmr {
namespace {

// All that one thread keeps from task to task, so that a task costs next to nothing.
class MapWorker {
 public:
  MapWorker(JobRun& run, const Slices& slices, Shuffle& shuffle, Parts& parts, unsigned worker)
      : run_(run),
        slices_(slices),
        task_(run.make_task(Phase::map)),
        runs_(shuffle, worker),
        part_(parts, task_, run.budget.output_buffer) {
    reading_.buffer_size = run.budget.read_buffer;
    reading_.max_record = run.budget.max_record;
    reading_.read_ahead = 2 * slices.size() <= run.budget.threads && !run.spec.classic;
    MapContext context{task_, nullptr, nullptr, run.budget.fold_table, run.budget.max_record};
    if (!is_shuffled()) {
      context.part = &part_;
    } else if (run.traits.combines) {
      context.shuffle =
          &combiner_.emplace(run.program, task_, runs_, shuffle.make_buffer(run.budget.fold_table));
    } else {
      context.shuffle = &runs_;
    }
    mapper_ = run.program.make_mapper(context);
  }

  void map(std::uint64_t index, unsigned worker) {
    const Slice slice = slices_[index];
    if (run_.only_task(Phase::map).value_or(slice.task) != slice.task) return;
    if (task_.split.chunks.empty() || task_.split_index != slice.split_index) {
      task_.split = run_.plan.splits.split(slice.split_index);
    }
    task_.id = slice.task;
    task_.split_index = slice.split_index;
    task_.chunk = &task_.split.chunks[slice.chunk_index];
    run_.run_task(
        task_, {.thread = worker, .bytes = length_of(slice, task_.split)},
        [&] { attempt(slice, index); }, [&] { return undo(); });
  }

  void finish() {
    task_.shown_stages = 0;
    mapper_->flush();
    mapper_.reset();  // The fold table's memory goes back before the last sort takes more.
    runs_.seal();
  }

 private:
  bool is_shuffled() const { return run_.plan.reduces > 0; }

  void attempt(const Slice& slice, std::uint64_t index) {
    const bool may_be_undone = run_.max_attempts(Phase::map) > 1;
    runs_.start(run_.traits.needs_input_order ? index : 0, may_be_undone);
    if (!is_shuffled()) {
      part_.start({slice.task, index, slice.starts_task, slice.ends_task, slices_.size()});
    }

    SliceInput input(run_, task_, slice, reading_);
    mapper_->map(input);
    input.finish();

    if (!is_shuffled()) return part_.finish();
    if (combiner_) combiner_->flush();
    if (run_.traits.folds) finish_folding();
    if (may_be_undone) runs_.publish();
  }

  void finish_folding() {
    task_.counters[Counter::combine_input_records] = task_.counters[Counter::map_output_records];
    if (!run_.spec.classic) return;
    mapper_->flush();
    task_.counters[Counter::combine_output_records] = runs_.records_since_start();
  }

  bool undo() {
    if (combiner_) combiner_->discard();
    runs_.discard();
    const auto is_pipe = [](const Chunk& chunk) { return chunk.file->is_pipe; };
    return std::ranges::none_of(task_.split.chunks, is_pipe) && part_.discard();
  }

  JobRun& run_;
  const Slices& slices_;
  Task task_;
  ReadContext reading_;
  RunBuilder runs_;
  PartOutput part_;
  std::optional<Combiner> combiner_;
  std::unique_ptr<Mapper> mapper_;
};

}  // namespace

void run_maps(JobRun& run, Shuffle& shuffle, Parts& parts) {
  const Slices slices(run);
  std::vector<std::unique_ptr<MapWorker>> workers(run.budget.threads);
  run.for_each(slices.size(), [&](std::uint64_t index, unsigned worker) {
    if (!workers[worker]) {
      workers[worker] = std::make_unique<MapWorker>(run, slices, shuffle, parts, worker);
    }
    workers[worker]->map(index, worker);
  });

  std::erase(workers, nullptr);
  run.for_each(workers.size(), [&](std::uint64_t index, unsigned /*worker*/) {
    workers[index]->finish();
    workers[index].reset();
  });
}

}  // namespace splitmr
