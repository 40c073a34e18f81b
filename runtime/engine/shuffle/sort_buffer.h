// Records on their way to becoming a run. They are appended as they come, and sorted once it is
// full. The entries that are sorted go in the room that is left after the records.
#pragma once

#include <splitmr/detail/short_text.h>

#include <algorithm>
#include <cassert>
#include <span>
#include <vector>

#include "engine/shuffle/radix_sort.h"
#include "engine/shuffle/stored_record.h"

namespace splitmr {

// Neighbouring records that have one order.
struct RecordSpan {
  std::uint64_t order;
  std::span<char> bytes;
  std::size_t records;
};

class SortBuffer {
 public:
  // A span ends once it has `span_bytes`.
  SortBuffer(std::size_t capacity, std::size_t partition_bytes, std::size_t span_bytes = SIZE_MAX)
      : capacity_(capacity), partition_bytes_(partition_bytes), span_bytes_(span_bytes) {}

  // Moves the records to a buffer of their own.
  SortBuffer take_records();

  // Records from now on have this order.
  void set_order(std::uint64_t order);

  bool has_room(std::string_view key, std::string_view value) const {
    return room_needed(key, value) <= capacity_;
  }

  // There must be room, or no records: an empty buffer stretches to hold a large one. `packed` is
  // how many values `value` holds, or 0 if it is no pack.
  void add(std::uint32_t partition, std::string_view key, std::string_view value,
           std::uint64_t packed = 0) {
    assert(has_room(key, value) || records_ == 0);
    if (room_needed(key, value) > memory_.size()) [[unlikely]]
      grow(room_needed(key, value));
    if (bytes_ - marks_.back().offset >= span_bytes_) [[unlikely]]
      marks_.push_back({order_, bytes_, records_});
    char* out = write_number(memory_.data() + bytes_, partition_bytes_ + key.size());
    out = write_partition(out, partition, partition_bytes_);
    out = write_number(copy_short(key, out), order_);
    out = write_number(out, 2 * value.size() + (packed != 0 ? 1 : 0));
    bytes_ = copy_short(value, out) - memory_.data();
    ++records_;
    values_ += std::max<std::uint64_t>(packed, 1);
  }

  // Equal keys come by their order, and then as they were added. The entries last until clear().
  std::span<const SortEntry> sort();

  // In the order in which they were added.
  std::vector<RecordSpan> spans() const;

  void clear();

  std::size_t records() const { return records_; }
  std::uint64_t values() const { return values_; }
  std::size_t bytes() const { return bytes_; }
  std::size_t partition_bytes() const { return partition_bytes_; }

 private:
  // The start of a span.
  struct Mark {
    std::uint64_t order = 0;
    std::size_t offset = 0;
    std::size_t records_before = 0;
  };

  // Beside the bytes themselves: three numbers, a partition, alignment and padding.
  static constexpr std::size_t overhead = 64 + stored_padding;

  std::size_t room_needed(std::string_view key, std::string_view value) const {
    return bytes_ + key.size() + value.size() + overhead + (records_ + 1) * 2 * sizeof(SortEntry);
  }
  void grow(std::size_t needed);

  std::size_t capacity_;
  std::size_t partition_bytes_;
  std::size_t span_bytes_;
  Pages memory_;
  std::size_t bytes_ = 0;
  std::size_t records_ = 0;
  std::uint64_t values_ = 0;
  std::uint64_t order_ = 0;
  std::vector<Mark> marks_{1};
};

}  // namespace splitmr
