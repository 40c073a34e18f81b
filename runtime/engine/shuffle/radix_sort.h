// A stable sort of keys by their bytes. It moves small entries, not the keys themselves.
#pragma once

#include <cstdint>
#include <span>

namespace splitmr {

struct SortEntry {
  std::uint64_t prefix;  // key_prefix() of the part of the key that is being sorted on
  const char* record;    // as stored_record.h has it
};

// At first a prefix is that of the whole key. `scratch` must hold as many entries.
void radix_sort(std::span<SortEntry> entries, SortEntry* scratch);

}  // namespace splitmr
