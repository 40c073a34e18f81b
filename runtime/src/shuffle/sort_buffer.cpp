#include "shuffle/sort_buffer.h"

#include <fmt/core.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

namespace splitmr {

void SortBuffer::prepare_for(std::string_view key, std::string_view value) {
  if (key.size() + value.size() > max_record_) {
    throw Error(fmt::format(
        "it emitted a record of {}, and the memory budget allows {}. Raise --memory or lower "
        "--threads.",
        byte_size(key.size() + value.size()), byte_size(max_record_)));
  }
  // A tiny job should not pay for clearing a huge page.
  constexpr std::size_t first_size = 256 << 10;
  const std::size_t needed = room_needed(key, value);
  memory_.resize(needed <= first_size ? first_size : std::max(capacity_, needed));
}

std::span<const SortEntry> SortBuffer::sort() {
  SortEntry* const entries = memory_.as<SortEntry>() + bytes_ / sizeof(SortEntry) + 1;
  const char* next = memory_.data();
  for (SortEntry& entry : std::span(entries, records_)) {
    const StoredRecord stored = read_stored(next);
    entry = {key_prefix(stored.key.data(), stored.key.size()),
             static_cast<std::uint32_t>(stored.key.data() - memory_.data()),
             static_cast<std::uint32_t>(stored.key.size())};
    next += stored.bytes.size();
    __builtin_prefetch(next + 1024);
  }
  radix_sort({entries, records_}, entries + records_, memory_.data());
  return {entries, records_};
}

void SortBuffer::clear() {
  bytes_ = records_ = 0;
  if (memory_.size() > std::max<std::size_t>(capacity_, 1 << 20)) memory_.resize(capacity_);
}

}  // namespace splitmr
