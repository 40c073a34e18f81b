#include "engine/map_task.h"

#include "engine/faults.h"

namespace splitmr {

MapTask::MapTask(JobRun& run, unsigned worker, MapSink& sink, Totals* totals, bool is_order_seen)
    : run_(run),
      worker_(worker),
      sink_(sink),
      task_(run.make_task(Phase::map)),
      part_(run, task_),
      is_order_seen_(is_order_seen),
      context_{.task = task_, .totals = totals} {
  const Budget& budget = run.budget;
  task_.wait_for_room = reading_.wait_for_room = [this] { run_.threads.wait_for_turn(index_); };
  reading_.buffer_size = budget.read_buffer;
  reading_.max_record = budget.max_record;
  reading_.own_record = task_.own_record;

  const JobPlan& plan = run.plan;
  context_.may_fold = plan.traits.folds == plan.program->traits().folds;
  if (plan.reduces == 0) {
    context_.part = &part_;
  } else {
    const std::size_t runs = !plan.traits.combines ? 0 : plan.combines_twice ? 2 : 1;
    while (combiners_.size() < runs)
      combiners_.emplace_front(*plan.program, task_, after_grouping(),
                               budget.combiner_buffer / runs);
    if (budget.group_table > 0 && plan.combines_every == unlimited && (!is_order_seen || runs > 0))
      start_grouping();
    if (plan.traits.folds && totals == nullptr)
      context_.totals = &own_totals_.emplace(plan.program->fold_type(), budget.totals);
    if (own_totals_ && is_order_seen)
      context_.before_fold = std::bind_front(&MapTask::send_before_spill, this);
    context_.shuffle = grouper_ ? &*grouper_ : &after_grouping();
  }
  mapper_ = plan.program->make_mapper(context_);
}

Collector& MapTask::after_grouping() {
  if (combiners_.empty()) return sink_;
  return combiners_.front();
}

void MapTask::start_grouping() {
  grouper_.emplace(run_.budget.group_table, after_grouping(), [this] {
    if (!combiners_.empty()) combiners_.front().flush_if_half_full();
  });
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
  Work work{.thread = worker_, .bytes = length_of(slice, task_.split)};
  run_.run_task(task_, work, read_and_map, [&] { return undo(); });
  give_back_room();
}

// The turn at the room for a large record ends with the slice.
void MapTask::give_back_room() {
  if (reading_.buffer.size() > reading_.buffer_size) reading_.buffer.resize(reading_.buffer_size);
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
      attempt(batch_, slice);
    };
    run_.run_task(task_, work, read_and_map, [] { return false; });
  }
  give_back_room();
}

void MapTask::attempt(Records& records, const Slice& slice) {
  const JobPlan& plan = run_.plan;
  sink_.start(plan.traits.needs_input_order ? slice.place : 0,
              slice.is_whole_split && (plan.map_attempts > 1 || task_.is_doomed));
  if (plan.reduces == 0) {
    part_.start(
        {slice.part_number, slice.place, slice.next_place, slice.starts_task, slice.ends_task},
        slice.place == 0 || task_.is_replayed, slice.is_last || task_.is_replayed);
  }
  // What a combiner is given must not depend on the slices that this thread had before.
  if (grouper_ && !combiners_.empty()) grouper_->hope();

  CountedInput input(run_, task_, records,
                     slice.is_whole_split ? std::span<const Chunk>(task_.split.chunks)
                                          : std::span(&slice.part, 1));
  if (task_.is_doomed)
    fail_map(input, task_.split.length(), [&](MapInput& failing) { mapper_->map(failing); });
  mapper_->map(input);
  input.finish();

  if (plan.reduces == 0) return part_.finish();
  if (own_totals_) send_own_totals();
  if (grouper_) grouper_->flush();
  for (Combiner& combiner : combiners_) combiner.flush();
  if (plan.traits.folds)
    task_.counters[Counter::combine_input_records] = task_.counters[Counter::map_output_records];
  sink_.keep();
}

// When a partition spills depends on the hash seeds. So where the order is seen, all the totals are
// sent at points that depend on the input alone, and early enough that none spills.
void MapTask::send_before_spill(std::size_t key_bytes) {
  const TotalsSizes& sizes = own_totals_->sizes();
  unsent_bytes_ += sizeof(Totals::Header) + own_totals_->type().value_size + key_bytes;
  if (unsent_bytes_ > sizes.partitions * sizes.most / 2) send_own_totals();
}

void MapTask::send_own_totals() {
  unsent_bytes_ = 0;
  mapper_->flush();
  // The order of the partitions depends on the hash seeds, so whoever sees it gets sorted keys.
  const bool sorts = is_order_seen_ || task_.shows(Stage::combine_output);
  std::vector<Totals::Entry> all;
  const Totals::Visit send = [&](std::span<const Totals::Entry> entries) {
    if (!sorts) return mapper_->send(entries);
    all.insert(all.end(), entries.begin(), entries.end());
  };
  for (std::size_t i = 0; i < own_totals_->sizes().partitions; ++i)
    own_totals_->take(i, fold_scratch_, send);
  std::ranges::sort(all, {}, &Totals::Entry::key);
  mapper_->send(all);
}

bool MapTask::undo() {
  mapper_.reset();
  if (own_totals_) own_totals_.emplace(run_.plan.program->fold_type(), run_.budget.totals);
  if (grouper_) start_grouping();
  for (Combiner& combiner : combiners_) combiner.discard();
  mapper_ = run_.plan.program->make_mapper(context_);
  const auto is_pipe = [](const Chunk& chunk) { return chunk.file->is_pipe; };
  return sink_.take_back() && std::ranges::none_of(task_.split.chunks, is_pipe) &&
         part_.take_back();
}

}  // namespace splitmr
