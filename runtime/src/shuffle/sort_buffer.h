// Records on their way to becoming a run. They are appended as they come, and sorted once it is
// full. The entries that are sorted go in the room that is left after the records.
#pragma once

#include <splitmr/pages.h>

#include <algorithm>
#include <span>

#include "shuffle/radix_sort.h"
#include "shuffle/stored_record.h"

namespace splitmr {

class SortBuffer {
 public:
  SortBuffer(std::size_t capacity, std::size_t partition_bytes, std::size_t max_record)
      : capacity_(capacity), partition_bytes_(partition_bytes), max_record_(max_record) {}

  bool has_room(std::string_view key, std::string_view value) const {
    return room_needed(key, value) <= capacity_;
  }

  // There must be room, or no records: an empty buffer stretches to hold a large one. Throws if the
  // record is too large for the budget.
  void add(std::uint32_t partition, std::string_view key, std::uint64_t order,
           std::string_view value) {
    if (key.size() + value.size() > max_record_ || room_needed(key, value) > memory_.size())
        [[unlikely]] {
      prepare_for(key, value);
    }
    char* out = write_number(memory_.data() + bytes_, partition_bytes_ + key.size());
    out = write_partition(out, partition, partition_bytes_);
    // Not std::ranges::copy, which in libstdc++ 12 copies a byte at a time.
    out = write_number(std::copy(key.begin(), key.end(), out), order);
    out = std::copy(value.begin(), value.end(), write_number(out, value.size()));
    bytes_ = out - memory_.data();
    ++records_;
  }

  // Equal keys stay in the order in which they were added. The entries last until clear().
  std::span<const SortEntry> sort();

  StoredRecord record(const SortEntry& entry) const {
    return read_stored(key_of(entry) - number_length(entry.key_length));
  }
  const char* key_of(const SortEntry& entry) const { return memory_.data() + entry.key_offset; }

  void clear();

  std::size_t records() const { return records_; }
  std::size_t bytes() const { return bytes_; }
  std::size_t partition_bytes() const { return partition_bytes_; }

 private:
  // Beside the bytes themselves: three numbers, a partition, alignment and padding.
  static constexpr std::size_t overhead = 64 + stored_padding;

  std::size_t room_needed(std::string_view key, std::string_view value) const {
    return bytes_ + key.size() + value.size() + overhead + (records_ + 1) * 2 * sizeof(SortEntry);
  }
  void prepare_for(std::string_view key, std::string_view value);

  std::size_t capacity_;
  std::size_t partition_bytes_;
  std::size_t max_record_;
  Pages memory_;
  std::size_t bytes_ = 0;
  std::size_t records_ = 0;
};

}  // namespace splitmr
