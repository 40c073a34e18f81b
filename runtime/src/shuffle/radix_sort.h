// A stable sort of keys by their bytes. It moves small entries, not the keys themselves.
#pragma once

#include <cstdint>
#include <span>

namespace splitmr {

struct SortEntry {
  std::uint64_t prefix;  // key_prefix() of the part of the key that is being sorted on
  std::uint32_t key_offset;
  std::uint32_t key_length;
};

// Keys lie at their offsets from `keys`, each followed by stored_padding readable bytes. At first a
// prefix is that of the whole key. `scratch` has room for as many entries.
void radix_sort(std::span<SortEntry> entries, SortEntry* scratch, const char* keys);

}  // namespace splitmr
