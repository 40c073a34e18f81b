#include "engine/shuffle/unsorted_ranges.h"

namespace splitmr {
namespace {

constexpr std::uint64_t cache_bytes = 768 << 10;
constexpr std::uint64_t most_ranges = 16'384;
constexpr std::uint64_t samples_per_range = 4;
constexpr std::uint64_t section_bytes = 2 << 10;

// What its records take in the cache while they are sorted.
std::uint64_t weight_of(const RecordSpan& span) {
  return span.bytes.size() + 2 * sizeof(SortEntry) * span.records;
}

// Threads took the input's slices in turns, so regions do not come in input order. The radix sort
// is stable, and needs that order for equal keys. It has scratch memory after the entries.
void restore_input_order(std::span<SortEntry> entries) {
  std::vector<std::pair<std::uint64_t, std::span<SortEntry>>> pieces;
  SortEntry* const copy = entries.data() + entries.size();
  std::ranges::copy(entries, copy);
  for (SortEntry& entry : std::span(copy, entries.size())) {
    const std::uint64_t place = read_stored(entry.record).place;
    if (pieces.empty() || pieces.back().first != place) pieces.push_back({place, {&entry, 0}});
    pieces.back().second = {pieces.back().second.data(), &entry + 1};
  }
  std::ranges::stable_sort(pieces, {}, [](const auto& piece) { return piece.first; });
  for (auto out = entries.begin(); const auto& [place, piece] : pieces)
    out = std::copy(piece.begin(), piece.end(), out);
}

}  // namespace

struct UnsortedRanges::Scratch {
  struct Found {
    std::uint32_t range;
    std::uint32_t size;
  };
  std::vector<Found> found;
  Pages bytes;
};

UnsortedRanges::UnsortedRanges(const Shuffle& shuffle, const RangeOptions& options) {
  std::vector<RecordSpan> spans;
  for (const SortBuffer& buffer : shuffle.unsorted())
    std::ranges::copy(buffer.spans(), std::back_inserter(spans));
  const RangeFinder finder(choose_cuts(spans, shuffle, options));

  const std::size_t region_bytes = std::min<std::size_t>(
      std::max(size() * section_bytes, 2 * cache_bytes), shuffle.sizes().sort_buffer / 4);
  for (const RecordSpan& span : spans) {
    has_places_ |= span.place != 0;
    if (regions_.empty() || regions_.back().bytes.end() != span.bytes.begin() ||
        regions_.back().bytes.size() + span.bytes.size() > region_bytes)
      regions_.push_back({span.bytes.first(0)});
    Region& region = regions_.back();
    region.bytes = {region.bytes.begin(), span.bytes.end()};
    region.records += span.records;
  }
  std::vector<Scratch> scratch(shuffle.threads().count());
  shuffle.threads().for_each(regions_.size(), [&](std::uint64_t index, unsigned worker) {
    if (regions_[index].bytes.size() > region_bytes) shuffle.threads().wait_for_turn(index);
    rearrange(regions_[index], finder, scratch[worker]);
    scratch[worker].bytes.resize(std::min(scratch[worker].bytes.size(), region_bytes));
  });
}

// A stable counting sort by range.
void UnsortedRanges::rearrange(Region& region, const RangeFinder& finder, Scratch& scratch) const {
  scratch.found.resize(region.records);
  std::string padded_key;
  const char* next = region.bytes.data();
  for (Scratch::Found& found : scratch.found) {
    __builtin_prefetch(next + 2048);
    const StoredRecord record = read_stored(next);
    std::string_view key = record.key;
    // The finder reads a little past a key, and another thread may be writing the next region.
    if (key.end() + stored_padding > std::to_address(region.bytes.end())) [[unlikely]] {
      key = key.substr(0, IndexEntry::longest_key + 1);  // No cut is as long.
      key = {padded_key.assign(key).append(stored_padding, '\0').data(), key.size()};
    }
    found = {static_cast<std::uint32_t>(finder.find(key)),
             static_cast<std::uint32_t>(record.bytes.size())};
    next = record.bytes.end();
  }
  region.starts.resize(size() + 1);
  for (const auto [range, bytes] : scratch.found) {
    region.starts[range + 1].offset += bytes;
    ++region.starts[range + 1].records_before;
  }
  std::vector<std::uint32_t> ends(size());
  for (std::size_t range = 0; range < size(); ++range) {
    ends[range] = region.starts[range].offset;
    region.starts[range + 1].offset += region.starts[range].offset;
    region.starts[range + 1].records_before += region.starts[range].records_before;
  }
  if (std::ranges::is_sorted(scratch.found, {}, &Scratch::Found::range)) return;

  if (scratch.bytes.size() < region.bytes.size()) scratch.bytes.resize(region.bytes.size());
  next = region.bytes.data();
  for (const auto [range, bytes] : scratch.found) {
    std::memcpy(scratch.bytes.data() + ends[range], next, bytes);
    ends[range] += bytes;
    next += bytes;
  }
  std::memcpy(region.bytes.data(), scratch.bytes.data(), region.bytes.size());
}

// The first record of a span is as good a sample as any.
std::vector<std::string> UnsortedRanges::choose_cuts(std::span<const RecordSpan> spans,
                                                     const Shuffle& shuffle,
                                                     const RangeOptions& options) {
  std::uint64_t total = 0;
  for (const RecordSpan& span : spans) total += weight_of(span);
  const std::uint64_t for_threads =
      std::max<std::uint64_t>(total / shuffle.threads().count() / 16, 64 << 10);
  const std::uint64_t range_weight =
      std::max(std::min({cache_bytes, options.range_bytes, for_threads}), total / most_ranges);

  std::vector<std::string_view> samples;
  for (std::uint64_t weight = 0; const RecordSpan& span : spans) {
    weight += weight_of(span);
    if (weight * samples_per_range < range_weight) continue;
    weight = std::min(weight - range_weight / samples_per_range, range_weight);
    samples.push_back(read_stored(span.bytes.data()).key.substr(0, IndexEntry::longest_key));
  }
  std::ranges::sort(samples);

  const std::size_t skipped = shuffle.partition_bytes();
  const std::size_t step = std::max<std::uint64_t>(samples.size() * range_weight / (total + 1), 1);
  std::vector<std::string> cuts;
  for (std::size_t i = step; i < samples.size(); i += step) {
    // A short cut is found faster, so it goes only one byte past what an earlier sample shares.
    const std::size_t shared = std::max(common_length(samples[i - 1], samples[i], 0), skipped);
    const std::string_view group = options.group_of(samples[i].substr(skipped));
    cuts.emplace_back(samples[i].substr(0, std::min(shared + 1, skipped + group.size())));
  }
  for (std::uint32_t partition = 1; partition < options.partitions; ++partition)
    write_partition(cuts.emplace_back(skipped, '\0').data(), partition, skipped);
  std::ranges::sort(cuts);
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());

  partitions_.assign(1, 0);
  for (const std::string& cut : cuts) {
    std::uint32_t& partition = partitions_.emplace_back();
    for (const char byte : cut.substr(0, skipped))
      partition = partition << 8 | static_cast<std::uint8_t>(byte);
  }
  return cuts;
}

KeyRange UnsortedRanges::sort(std::uint64_t index, Sorted& sorted) const {
  std::size_t count = 0;
  for (const Region& region : regions_)
    count += region.starts[index + 1].records_before - region.starts[index].records_before;
  // An uneven range must not leave its memory with the thread.
  const std::size_t needed = std::max<std::size_t>(2 * count * sizeof(SortEntry), 1 << 20);
  sorted.memory_.resize(needed);
  const std::span entries(sorted.memory_.as<SortEntry>(), count);

  SortEntry* entry = entries.data();
  std::uint64_t bytes = 0;
  std::size_t largest = 0;
  for (const Region& region : regions_) {
    // The processor would not guess where the next sections are.
    const Region& ahead = *std::min(&region + 2, &regions_.back());
    __builtin_prefetch(&std::min(&region + 6, &regions_.back())->starts[index]);
    const std::string_view coming = ahead.section(index).substr(0, 2 * section_bytes);
    for (std::size_t i = 0; i < coming.size(); i += 64) __builtin_prefetch(&coming[i], 0, 2);

    const std::string_view section = region.section(index);
    bytes += section.size();
    for (const char* next = section.begin(); next != section.end();) {
      const StoredRecord record = read_stored(next);
      *entry++ = {key_prefix(record.key.data(), record.key.size()), next};
      largest = std::max(largest, record.bytes.size());
      next = record.bytes.end();
    }
  }
  sorted.largest_record_ = largest;
  if (has_places_) restore_input_order(entries);
  radix_sort(entries, entries.data() + count);
  sorted.entries_ = entries;

  const std::uint32_t partition = partitions_[index];
  return {.partition = partition,
          .is_first = index == 0 || partitions_[index - 1] != partition,
          .is_last = index + 1 == size() || partitions_[index + 1] != partition,
          .bytes = bytes};
}

Shuffled* UnsortedRanges::Sorted::next() {
  return unpacker_.next([this]() -> const StoredRecord* {
    if (entries_.empty()) return nullptr;
    stored_ = read_stored(entries_.front().record);
    entries_ = entries_.subspan(1);
    if (entries_.size() > 8) __builtin_prefetch(entries_[8].record);
    return &stored_;
  });
}

}  // namespace splitmr
