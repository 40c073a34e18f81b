#include "engine/slices.h"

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
  for (Stretch& stretch : stretches_) {
    const InputFile* archive =
        plan.splits.chunks(*stretch.series)[stretch.chunk_index].file->archive.get();
    stretch.follows_on = stretch.is_batched && archive != nullptr && archive == last_archive &&
                         archive->codec != Codec::none;
    last_archive = archive;
    if (stretch.is_batched && !stretch.follows_on) batched_ += stretch.series->count;
    stretch.first_slice = size_;
    size_ += stretch.series->count * stretch.per_split;
  }
}

void Slices::add(const Plan::Series& series, std::uint64_t first_task, std::size_t chunk_index) {
  const InputFormat& format = *plan_.format;
  const Chunk& chunk = plan_.splits.chunks(series)[chunk_index];
  const bool is_compressed = chunk.file->codec != Codec::none;
  // A slice of bzip2 decompresses one block too many, and cannot tell its records' offsets.
  const bool is_blind_to_offsets = plan_.traits.maps_blocks && format.reads_blocks_of(*chunk.file);
  const bool can_cut = format.can_split(*chunk.file) && (!is_compressed || is_blind_to_offsets);

  Stretch stretch{0, places_, first_task, &series, chunk_index, 1, false};
  if (slice_bytes_ > 0 && can_cut) {
    stretch.per_split =
        std::max<std::uint64_t>(chunk.length / slice_bytes_ / (is_compressed ? 2 : 1), 1);
  }
  stretch.is_batched = slice_bytes_ > 0 && !can_cut && format.can_batch();
  places_ += series.count * stretch.per_split * stretch.places_each();
  stretches_.push_back(stretch);
}

// A long slice that started last would keep the job waiting. Pipes keep their order, since one
// program may be writing them in turn.
void Slices::start_longest_first() {
  std::ranges::stable_sort(
      stretches_, std::greater<>(), [&](const Stretch& stretch) -> std::uint64_t {
        if (slice_bytes_ == 0 && stretch.series->chunk_count > 1)
          return stretch.series->split_length;
        const Chunk& chunk = plan_.splits.chunks(*stretch.series)[stretch.chunk_index];
        if (chunk.file->is_pipe) return unlimited;
        // Text compresses to about a quarter.
        const std::uint64_t text =
            chunk.length / stretch.per_split * (chunk.file->codec != Codec::none ? 4 : 1);
        return text >= 2 * slice_bytes_ ? text : 0;
      });
}

Slice Slices::operator[](std::uint64_t index) const {
  const Stretch& stretch =
      *--std::ranges::upper_bound(stretches_, index, {}, &Stretch::first_slice);
  const Plan::Series& series = *stretch.series;
  const std::uint64_t split = (index - stretch.first_slice) / stretch.per_split;
  Slice slice{stretch.first_task + split, series.first_split + split};
  slice.place = stretch.first_place + (index - stretch.first_slice) * stretch.places_each();
  slice.next_place = slice.place + stretch.places_each();
  slice.is_last = slice.next_place == places_;
  slice.part_number = plan_.output.keeps_input_order() ? slice.split_index : slice.task;
  if (slice_bytes_ == 0) return slice;

  const std::uint64_t nth = (index - stretch.first_slice) % stretch.per_split;
  const bool is_last = nth + 1 == stretch.per_split;
  const Chunk& chunk = plan_.splits.chunks(series)[stretch.chunk_index];
  const std::uint64_t length = chunk.length / stretch.per_split;
  slice.is_whole_split = false;
  slice.is_batched = stretch.is_batched;
  slice.follows_on = stretch.follows_on;
  slice.chunk_index = stretch.chunk_index;
  slice.part = {chunk.file, chunk.start + split * chunk.length + nth * length,
                is_last ? chunk.length - nth * length : length,
                chunk.is_first && split == 0 && nth == 0};
  slice.starts_task = stretch.chunk_index == 0 && nth == 0;
  slice.ends_task = stretch.chunk_index + 1 == series.chunk_count && is_last;
  return slice;
}

}  // namespace splitmr
