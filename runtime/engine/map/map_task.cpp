// The map task. Start at attempt(), which runs the job's map function on the records of one slice.
#include "engine/map/map_task.h"

namespace splitmr {
namespace {

Piece piece_of(const Slice& slice) {
  return {slice.part_number, slice.place, slice.next_place, slice.starts_task, slice.ends_task};
}

}  // namespace

MapTask::MapTask(JobRun& run, unsigned worker, MapSink& sink, Totals* totals)
    : run_(run),
      worker_(worker),
      sink_(sink),
      task_(run.make_task(Phase::map)),
      part_(run.parts, task_, run.budget.output_buffer),
      context_{.task = task_, .totals = totals} {
  task_.wait_for_memory = reading_.wait_for_memory = [this] { run_.threads.wait_for_turn(index_); };
  reading_.buffer_size = run.budget.read_buffer;
  reading_.max_record = run.budget.max_record;
  reading_.large_record = task_.large_record;
  if (run.plan.reduces == 0) {
    context_.part = &part_;
  } else {
    buffer_.emplace(run.budget, context_, sink, mapper_);
  }
  mapper_ = run.plan.program->make_mapper(context_);
}

void MapTask::set_slice(const Slice& slice, std::uint64_t index) {
  if (task_.split.chunks.empty() || task_.split_index != slice.split_index) {
    task_.split = run_.plan.splits.split(slice.split_index);
  }
  task_.id = slice.task;
  task_.split_index = slice.split_index;
  task_.chunk = &task_.split.chunks[slice.chunk_index];
  index_ = index;
}

void MapTask::map(const Slice& slice, std::uint64_t index) {
  set_slice(slice, index);
  const auto read_and_map = [&] {
    SliceRecords records(*run_.plan.format, task_, slice, reading_);
    attempt(records, slice);
  };
  Work work{.thread = worker_, .bytes = length_of(slice, task_.split), .piece = piece_of(slice)};
  run_.run_task(task_, work, read_and_map, [&] { return undo(); });
  shrink_read_buffer();
}

void MapTask::map(Batches& batches) {
  while (Batches::Turn turn = batches.turn()) {
    Slice slice = batches.slice();
    set_slice(slice, batches.index);
    Work work{.thread = worker_};
    const auto read_and_map = [&] {
      task_.check_stop();
      batches.read(batch_, turn);
      work.bytes = batch_.bytes_read();
      slice.place += batch_.number();
      if (!batch_.is_last()) slice.next_place = slice.place + 1;
      slice.starts_task &= batch_.number() == 0;
      slice.ends_task &= batch_.is_last();
      slice.is_last &= batch_.is_last();
      work.piece = piece_of(slice);
      attempt(batch_, slice);
    };
    run_.run_task(task_, work, read_and_map, [] { return false; });
  }
  shrink_read_buffer();
}

void MapTask::finish(std::uint64_t index, const std::function<void(Mapper&)>& use_mapper) {
  index_ = index;
  task_.counters.clear();
  use_mapper(*mapper_);
  run_.count(Counter::combine_output_records, task_.counters[Counter::combine_output_records]);
}

void MapTask::attempt(Records& records, const Slice& slice) {
  const JobPlan& plan = run_.plan;
  // Records carry their slice's place, so that values reach the reduce in input order. A job that
  // cannot see that order, such as one with a fold, stores 0 instead.
  sink_.start(plan.traits.needs_input_order ? slice.place : 0,
              slice.is_whole_split && plan.map_attempts > 1);
  if (buffer_) {
    buffer_->start();
  } else {
    part_.start(piece_of(slice), slice.place == 0, slice.is_last);
  }

  CountedInput input(task_, records,
                     slice.is_whole_split ? std::span<const Chunk>(task_.split.chunks)
                                          : std::span(&slice.chunk, 1));
  mapper_->map(input);  // This calls the job's map() for each record, and that calls emit().
  input.finish();

  buffer_ ? buffer_->flush() : part_.finish();
  sink_.keep();
}

// Discards what a failed attempt has emitted. Returns false if the task cannot start again.
bool MapTask::undo() {
  mapper_.reset();
  if (buffer_) buffer_->discard();
  mapper_ = run_.plan.program->make_mapper(context_);
  const auto is_pipe = [](const Chunk& chunk) { return chunk.file->is_pipe; };
  return sink_.take_back() && std::ranges::none_of(task_.split.chunks, is_pipe) &&
         part_.take_back();
}

// A large record may have grown the buffer. Only one thread at a time may hold so much memory
// (Threads::wait_for_turn), so it is freed as the slice ends.
void MapTask::shrink_read_buffer() {
  if (reading_.buffer.size() > reading_.buffer_size) reading_.buffer.resize(reading_.buffer_size);
}

}  // namespace splitmr
