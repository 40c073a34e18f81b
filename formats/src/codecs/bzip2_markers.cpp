// Wherever a marker begins, it covers two whole bytes that start at a multiple of four. So the
// search looks up one pair of bytes in every four, and tries single bits only around the one pair
// in a thousand that could be part of a marker.
#include "codecs/bzip2_markers.h"

#include <algorithm>
#include <array>

namespace splitmr {
namespace {

constexpr int stride_bits = 32;

// A bit for each value of two bytes, set if a marker has them at one of its first 32 bits.
constexpr auto marker_pairs = [] {
  std::array<std::uint64_t, (1 << 16) / 64> pairs{};
  for (const std::uint64_t marker : {bzip2_block_marker, bzip2_end_marker}) {
    for (int bit = 0; bit < stride_bits; ++bit) {
      const std::uint64_t pair = marker >> (bzip2_marker_bits - 16 - bit) & 0xFFFF;
      pairs[pair / 64] |= std::uint64_t{1} << pair % 64;
    }
  }
  return pairs;
}();

}  // namespace

std::uint64_t bits_at(std::string_view bytes, std::uint64_t bit, int count) {
  const std::uint64_t end_byte = (bit + count + 7) / 8;
  std::uint64_t bits = 0;
  for (std::uint64_t i = bit / 8; i < end_byte; ++i) {
    bits = bits << 8 | static_cast<unsigned char>(bytes[i]);
  }
  return bits >> (end_byte * 8 - bit - count) & ((std::uint64_t{1} << count) - 1);
}

std::optional<std::uint64_t> find_bzip2_marker(std::string_view bytes, std::uint64_t from_bit) {
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  for (std::uint64_t i = from_bit / stride_bits * 4; i + 1 < bytes.size(); i += 4) {
    const unsigned pair = data[i] << 8 | data[i + 1];
    if ((marker_pairs[pair / 64] >> pair % 64 & 1) == 0) continue;

    const std::uint64_t earliest = i == 0 ? 0 : i * 8 - (stride_bits - 1);
    for (std::uint64_t bit = std::max(earliest, from_bit); bit <= i * 8; ++bit) {
      if (bit + bzip2_marker_bits > bytes.size() * 8) return std::nullopt;
      const std::uint64_t bits = bits_at(bytes, bit, bzip2_marker_bits);
      if (bits == bzip2_block_marker || bits == bzip2_end_marker) return bit;
    }
  }
  return std::nullopt;
}

}  // namespace splitmr
