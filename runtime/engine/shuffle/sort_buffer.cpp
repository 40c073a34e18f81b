#include "engine/shuffle/sort_buffer.h"

#include <utility>

namespace splitmr {

void SortBuffer::grow(std::size_t needed) {
  // A tiny job should not pay for clearing a huge page.
  constexpr std::size_t first_size = 256 << 10;
  memory_.resize(needed <= first_size ? first_size : std::max(capacity_, needed));
}

SortBuffer SortBuffer::take_records() {
  SortBuffer empty(capacity_, partition_bytes_, span_bytes_);
  empty.set_place(place_);
  return std::exchange(*this, std::move(empty));
}

void SortBuffer::set_place(std::uint64_t place) {
  if (place == place_) return;
  if (marks_.back().offset == bytes_) marks_.pop_back();
  marks_.push_back({place, bytes_, records_});
  place_ = place;
}

std::vector<RecordSpan> SortBuffer::spans() const {
  std::vector<RecordSpan> all;
  for (std::size_t i = 0; i < marks_.size() && marks_[i].offset < bytes_; ++i) {
    const Mark& start = marks_[i];
    const Mark end = i + 1 < marks_.size() ? marks_[i + 1] : Mark{0, bytes_, records_};
    all.push_back({start.place,
                   {memory_.data() + start.offset, end.offset - start.offset},
                   end.records_before - start.records_before});
  }
  return all;
}

// The radix sort is stable, so the entries are made in the order that equal keys are to keep.
std::span<const SortEntry> SortBuffer::sort() {
  std::vector<RecordSpan> in_order = spans();
  std::ranges::stable_sort(in_order, {}, &RecordSpan::place);
  SortEntry* const entries = memory_.as<SortEntry>() + bytes_ / sizeof(SortEntry) + 1;
  SortEntry* entry = entries;
  for (const RecordSpan& span : in_order) {
    for (const char* next = span.bytes.data(); next != std::to_address(span.bytes.end());) {
      const StoredRecord stored = read_stored(next);
      *entry++ = {key_prefix(stored.key.data(), stored.key.size()), next};
      next = stored.bytes.end();
      __builtin_prefetch(next + 1024);
    }
  }
  assert(entry == entries + records_);
  radix_sort({entries, records_}, entry);
  return {entries, records_};
}

void SortBuffer::clear() {
  bytes_ = records_ = values_ = 0;
  marks_.assign(1, {place_});
  // A buffer that grew for one large record gives back all that the record touched.
  if (memory_.size() > std::max<std::size_t>(capacity_, 1 << 20)) memory_ = Pages(capacity_);
}

}  // namespace splitmr
