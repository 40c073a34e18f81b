// From masks of 64 bytes to the runs of bytes that they mark, which may cross from block to block.
#pragma once

#include <array>
#include <bit>
#include <string_view>
#include <utility>

#include "text/byte_masks.h"

namespace splitmr {

// Calls `found` with each longest run of marked bytes in `text`. `mask_of(bytes, base)` marks the
// 64 bytes from text[base] on. Past the end of the text, those are zeros, and marks do not count.
template <class MaskOf, class Found>
void for_each_run(std::string_view text, const MaskOf& mask_of, const Found& found) {
  std::uint64_t in_run = 0;  // 1 if the byte before this block is marked
  std::size_t start = 0;     // of the latest run
  for (std::size_t base = 0; base <= text.size(); base += 64) {
    std::array<char, 64> padded;
    const char* bytes = text.data() + base;
    std::uint64_t valid = ~std::uint64_t{0};
    if (text.size() - base < 64) {
      padded = {};
      valid = (std::uint64_t{1} << text.copy(padded.data(), padded.size(), base)) - 1;
      bytes = padded.data();
    }
    const std::uint64_t marks = mask_of(bytes, base) & valid;
    std::uint64_t starts = marks & ~(marks << 1 | in_run);
    const auto take_start = [&] {
      start = base + std::countr_zero(starts);
      starts &= starts - 1;
    };
    for (std::uint64_t ends = ~marks & (marks << 1 | in_run); ends != 0; ends &= ends - 1) {
      if (std::exchange(in_run, 0) == 0) take_start();
      found(std::string_view(text.data() + start, base + std::countr_zero(ends) - start));
    }
    if (starts != 0) take_start();
    in_run = marks >> 63;
  }
}

}  // namespace splitmr
