#include "engine/map/slices.h"

#include <algorithm>
#include <numeric>

namespace splitmr {

Slices::Slices(const JobPlan& plan, std::uint64_t slice_bytes)
    : plan_(plan), slice_bytes_(slice_bytes) {
  const std::vector<Plan::Series>& all = plan.splits.series();

  const MapNumbers numbers(plan.splits);
  const auto first_task = [&](std::size_t i) { return numbers.of_split(all[i].first_split); };
  std::vector<std::size_t> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  if (plan.reduces == 0 && !plan.output.keeps_input_order())
    std::ranges::sort(order, {}, first_task);
  for (const std::size_t i : order) {
    for (std::size_t chunk = 0; chunk < (slice_bytes > 0 ? all[i].chunk_count : 1); ++chunk)
      add(all[i], first_task(i), chunk);
  }
  // With no reduces, slices must start in the order in which their output is written.
  if (plan.reduces > 0 && plan.threads > 1) start_longest_first();
  const InputFile* last_archive = nullptr;
  for (Group& group : groups_) {
    const InputFile* archive =
        plan.splits.chunks(*group.series)[group.chunk_index].file->archive.get();
    group.continues_batches = group.is_batched && archive != nullptr && archive == last_archive &&
                              archive->codec != Codec::none;
    last_archive = archive;
    if (group.is_batched && !group.continues_batches)
      batched_ += group.series->count * group.per_split;
    group.first_slice = size_;
    size_ += group.series->count * group.per_split;
  }
}

void Slices::add(const Plan::Series& series, std::uint64_t first_task, std::size_t chunk_index) {
  const Chunk& chunk = plan_.splits.chunks(series)[chunk_index];
  const Slicing slicing =
      slice_bytes_ == 0 ? Slicing()
                        : plan_.format->slicing(chunk, slice_bytes_, !plan_.traits.maps_blocks);
  const Group group{0,           places_,       first_task,        &series,
                    chunk_index, slicing.count, slicing.is_batched};
  places_ += series.count * group.per_split * group.places_each();
  groups_.push_back(group);
}

// A long slice that started last would keep the job waiting. Pipes keep their order, since one
// program may be writing them in turn.
void Slices::start_longest_first() {
  std::ranges::stable_sort(groups_, std::greater<>(), [&](const Group& group) -> std::uint64_t {
    if (slice_bytes_ == 0 && group.series->chunk_count > 1) return group.series->split_length;
    const Chunk& chunk = plan_.splits.chunks(*group.series)[group.chunk_index];
    if (chunk.file->is_pipe) return unlimited;
    // Text compresses to about a quarter.
    const std::uint64_t text =
        chunk.length / group.per_split * (chunk.file->codec != Codec::none ? 4 : 1);
    return text >= 2 * slice_bytes_ ? text : 0;
  });
}

Slice Slices::operator[](std::uint64_t index) const {
  const Group& group = *--std::ranges::upper_bound(groups_, index, {}, &Group::first_slice);
  const Plan::Series& series = *group.series;
  const std::uint64_t split = (index - group.first_slice) / group.per_split;
  Slice slice{group.first_task + split, series.first_split + split};
  slice.place = group.first_place + (index - group.first_slice) * group.places_each();
  slice.next_place = slice.place + group.places_each();
  slice.is_last = slice.next_place == places_;
  slice.part_number = plan_.output.keeps_input_order() ? slice.split_index : slice.task;
  if (slice_bytes_ == 0) return slice;

  const std::uint64_t nth = (index - group.first_slice) % group.per_split;
  const bool is_last = nth + 1 == group.per_split;
  const Chunk& chunk = plan_.splits.chunks(series)[group.chunk_index];
  const std::uint64_t length = chunk.length / group.per_split;
  slice.is_whole_split = false;
  slice.is_batched = group.is_batched;
  slice.continues_batches = group.continues_batches;
  slice.chunk_index = group.chunk_index;
  slice.chunk = {chunk.file, chunk.start + split * chunk.length + nth * length,
                 is_last ? chunk.length - nth * length : length,
                 chunk.is_first && split == 0 && nth == 0};
  slice.starts_task = group.chunk_index == 0 && nth == 0;
  slice.ends_task = group.chunk_index + 1 == series.chunk_count && is_last;
  return slice;
}

}  // namespace splitmr
