// Finding the 48-bit markers of bzip2, which may begin at any bit. Bits are numbered from the
// highest bit of the first byte.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace splitmr {

inline constexpr int bzip2_marker_bits = 48;
inline constexpr std::uint64_t bzip2_block_marker = 0x314159265359;  // The digits of pi.
inline constexpr std::uint64_t bzip2_end_marker = 0x177245385090;    // Those of its square root.

// The `count` bits, at most 56, that begin at `bit` and lie inside `bytes`.
std::uint64_t bits_at(std::string_view bytes, std::uint64_t bit, int count);

// Where the first whole marker of either kind begins, at or after `from_bit`. Compressed data can
// hold the same bits by chance, so a marker is only a place where a block may begin or end.
std::optional<std::uint64_t> find_bzip2_marker(std::string_view bytes, std::uint64_t from_bit);

}  // namespace splitmr
