#include "engine/shuffle/key_ranges.h"

namespace splitmr {
namespace {

std::vector<Sample> sorted_samples(const Shuffle& shuffle) {
  // A few thousand are plenty, unless the ranges are more.
  std::size_t entries = 0;
  for (const Run& run : shuffle.runs()) entries += run.index.size();
  const std::size_t step = 1 + entries / 32'768;

  std::vector<Sample> samples;
  for (const Run& run : shuffle.runs()) {
    const IndexEntry end{run.size, run.records};
    for (std::size_t i = 0; i < run.index.size(); i += step) {
      const IndexEntry& next = i + step < run.index.size() ? run.index[i + step] : end;
      samples.push_back(
          {run.index[i].key, next.offset - run.index[i].offset, next.rank - run.index[i].rank});
    }
  }
  std::ranges::sort(samples, {}, &Sample::key);
  return samples;
}

std::vector<Cut> cut_by_partition(std::uint32_t partitions, std::size_t partition_bytes) {
  std::vector<Cut> cuts(partitions, {std::string(partition_bytes, '\0')});
  for (std::uint32_t i = 0; i < partitions; ++i)
    write_partition(cuts[i].key.data(), i, partition_bytes);
  return cuts;
}

// Small enough to keep every thread busy to the end, but large enough that finding the ends of a
// range in every run is a small part of the work.
std::uint64_t range_bytes(const Shuffle& shuffle, std::uint64_t most) {
  const std::uint64_t for_threads =
      std::max<std::uint64_t>(shuffle.bytes() / shuffle.threads().count() / 16, 64 << 10);
  const std::uint64_t search = shuffle.runs().size() * shuffle.sizes().index_stride;
  return std::max({std::min(for_threads, most), search, std::min(4 * search, most / 2 * 3)});
}

}  // namespace

KeyRanges::KeyRanges(const Shuffle& shuffle, const RangeOptions& options) : shuffle_(shuffle) {
  const std::vector<Sample> samples = sorted_samples(shuffle);
  std::vector<Cut> partitions =
      options.is_by_range ? cut_evenly(shuffle, options, samples)
                          : cut_by_partition(options.partitions, shuffle.partition_bytes());
  const bool is_shared = options.is_shared && shuffle.threads().count() > 1;
  const std::uint64_t wanted = range_bytes(shuffle, options.range_bytes);
  free_every_ = 8 * wanted;

  auto sample = samples.begin();
  for (std::uint32_t partition = 0; partition < partitions.size(); ++partition) {
    starts_.push_back({partition, std::move(partitions[partition])});
    const Cut* next = partition + 1 < partitions.size() ? &partitions[partition + 1] : nullptr;
    for (std::uint64_t bytes = 0; is_shared && sample != samples.end() &&
                                  (next == nullptr || next->is_end || sample->key < next->key);
         ++sample) {
      if (bytes >= wanted) {
        const std::size_t skipped = shuffle.partition_bytes();
        const std::string_view group =
            sample->key.substr(0, skipped + options.group_of(sample->key.substr(skipped)).size());
        if (group > starts_.back().cut.key) {
          starts_.push_back({partition, {std::string(group)}});
          bytes = 0;
        }
      }
      bytes += sample->bytes;
    }
  }
}

void KeyRanges::finish(std::uint64_t index, std::uint64_t bytes) {
  std::unique_lock lock(mutex_);
  is_finished_.resize(size());
  is_finished_[index] = true;
  while (first_unfinished_ < size() && is_finished_[first_unfinished_]) ++first_unfinished_;
  bytes_to_free_ += bytes;
  if (bytes_to_free_ < free_every_ || first_unfinished_ == size()) return;
  bytes_to_free_ = 0;
  const std::string_view key = starts_[first_unfinished_].cut.key;
  lock.unlock();
  for (const Run& run : shuffle_.runs())
    discard_before(run, key.substr(0, IndexEntry::longest_key));
}

KeyRange KeyRanges::operator[](std::uint64_t index) const {
  const Start& start = starts_[index];
  const Start* next = index + 1 < size() ? &starts_[index + 1] : nullptr;
  KeyRange range{start.partition, index == 0 || starts_[index - 1].partition != start.partition,
                 next == nullptr || next->partition != start.partition};
  Pages scratch;
  for (std::size_t i = 0; i < shuffle_.runs().size(); ++i) {
    const Run& run = shuffle_.runs()[i];
    const auto place_of = [&](const Cut& cut) {
      if (!cut.offsets.empty()) return RunPosition{cut.offsets[i]};
      const RunSegment searched = segment_searched(run, cut.key);
      if (run.file != nullptr) shuffle_.wait_for_memory({&searched, 1}, index);
      return lower_bound(run, cut.key, scratch);
    };
    const RunPosition begin = place_of(start.cut);
    const std::uint64_t end = next != nullptr ? place_of(next->cut).offset : run.size;
    assert(begin.offset <= end);
    if (begin.offset < end) range.segments.push_back({&run, begin.offset, end});
    range.bytes += end - begin.offset;
    range.records_before += begin.rank;
  }
  return range;
}

}  // namespace splitmr
