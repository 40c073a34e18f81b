#include "engine/map/map_buffer.h"

namespace splitmr {

MapBuffer::MapBuffer(const Budget& budget, MapContext& context, MapSink& sink,
                     const std::unique_ptr<Mapper>& mapper)
    : budget_(budget), task_(context.task), sink_(sink), mapper_(mapper) {
  const JobPlan& plan = *task_.job;
  if (plan.traits.combines) combiner_.emplace(*plan.program, task_, sink, budget.combiner_buffer);
  // A Grouper gives its keys in an order that depends on the hash seeds, so a sort must follow it.
  if (budget.group_table > 0 && (sink.sorts() || combiner_)) make_grouper();
  context.collector = grouper_ ? &*grouper_ : &after_grouping();

  context.may_fold = plan.traits.folds == plan.program->traits().folds;  // not under --no-combiner
  if (!plan.traits.folds || context.totals != nullptr) return;
  context.totals = &totals_.emplace(plan.program->fold_type(), budget.totals);
  if (!sink.sorts())
    context.before_fold = std::bind_front(&MapBuffer::send_totals_if_half_full, this);
}

Collector& MapBuffer::after_grouping() {
  if (combiner_) return *combiner_;
  return sink_;
}

void MapBuffer::make_grouper() {
  grouper_.emplace(budget_.group_table, budget_.longest_grouped_key, after_grouping(), [this] {
    if (combiner_) combiner_->flush_if_half_full();
  });
}

// The Grouper stops grouping for a while if keys do not repeat. What a combiner is given must not
// depend on the slices that this thread had before, so each slice tries again.
void MapBuffer::start() {
  if (grouper_ && combiner_) grouper_->retry_grouping();
}

void MapBuffer::flush() {
  if (totals_) send_totals();
  if (grouper_) grouper_->flush();
  if (combiner_) combiner_->flush();
  if (task_.job->traits.folds)
    task_.counters[Counter::combine_input_records] = task_.counters[Counter::map_output_records];
}

void MapBuffer::discard() {
  if (totals_) totals_.emplace(task_.job->program->fold_type(), budget_.totals);
  if (grouper_) make_grouper();
  if (combiner_) combiner_->discard();
}

// The moment at which a bucket overflows depends on the hash seeds. A sink that does not sort would
// show that, so it gets all the totals earlier, at moments that depend on the input alone.
void MapBuffer::send_totals_if_half_full(std::size_t key_bytes) {
  const TotalsSizes& sizes = totals_->sizes();
  unsent_bytes_ += sizeof(Totals::Header) + totals_->type().value_size + key_bytes;
  if (unsent_bytes_ > sizes.buckets * sizes.most / 2) send_totals();
}

void MapBuffer::send_totals() {
  unsent_bytes_ = 0;
  mapper_->flush();
  // Hash order depends on the seeds too, so the keys are sorted if anyone can see their order.
  const bool needs_sorting = !sink_.sorts() || task_.shows(Stage::combine_output);
  std::vector<Totals::Entry> all;
  const Totals::Visit send = [&](std::span<const Totals::Entry> entries) {
    if (!needs_sorting) return mapper_->send(entries);
    all.insert(all.end(), entries.begin(), entries.end());
  };
  for (std::size_t i = 0; i < totals_->sizes().buckets; ++i) totals_->take(i, scratch_, send);
  std::ranges::sort(all, {}, &Totals::Entry::key);
  mapper_->send(all);
}

}  // namespace splitmr
