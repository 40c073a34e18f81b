// Records on their way to becoming a run. They are appended as they come, and sorted once it is
// full. The sort moves small entries, which use the free space after the records.
#pragma once

#include <splitmr/detail/short_text.h>

#include <algorithm>
#include <cassert>
#include <span>
#include <vector>

#include "engine/shuffle/radix_sort.h"
#include "engine/shuffle/stored_record.h"

namespace splitmr {

// Consecutive records that come from one slice.
struct RecordSpan {
  std::uint64_t place;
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

  // Sets the place, in input order, of the records that are added from now on.
  void set_place(std::uint64_t place);

  bool fits(std::string_view key, std::string_view value) const {
    return bytes_needed(key, value) <= capacity_;
  }

  // The record must fit, unless the buffer is empty: then it grows. `packed` is how many values
  // `value` holds, or 0 if it is not a pack.
  void add(std::uint32_t partition, std::string_view key, std::string_view value,
           std::uint64_t packed = 0) {
    assert(fits(key, value) || records_ == 0);
    if (bytes_needed(key, value) > memory_.size()) [[unlikely]]
      grow(bytes_needed(key, value));
    if (bytes_ - marks_.back().offset >= span_bytes_) [[unlikely]]
      marks_.push_back({place_, bytes_, records_});
    char* out = write_number(memory_.data() + bytes_, partition_bytes_ + key.size());
    out = write_partition(out, partition, partition_bytes_);
    out = write_number(copy_short(key, out), place_);
    out = write_number(out, 2 * value.size() + (packed != 0 ? 1 : 0));
    bytes_ = copy_short(value, out) - memory_.data();
    ++records_;
    values_ += std::max<std::uint64_t>(packed, 1);
  }

  // Equal keys are ordered by place, and then as they were added. The entries last until clear().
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
    std::uint64_t place = 0;
    std::size_t offset = 0;
    std::size_t records_before = 0;
  };

  // Beside the bytes themselves: three numbers, a partition, alignment and padding.
  static constexpr std::size_t overhead = 64 + stored_padding;

  std::size_t bytes_needed(std::string_view key, std::string_view value) const {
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
  std::uint64_t place_ = 0;
  std::vector<Mark> marks_{1};
};

}  // namespace splitmr
