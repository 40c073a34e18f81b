// Comparing 64 bytes at once, into a mask whose bit i stands for byte i. SSE2 is part of every
// x86-64 and NEON of every ARM64, so the compiler's portable vectors need no special build.
#pragma once

#include <cstdint>
#include <cstring>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace splitmr {

using Bytes16 = signed char __attribute__((vector_size(16)));

inline Bytes16 load16(const char* bytes) {
  Bytes16 vector;
  std::memcpy(&vector, bytes, sizeof vector);
  return vector;
}

// One bit for each byte of a comparison's result.
inline std::uint64_t portable_bits(Bytes16 matches) {
  std::uint64_t halves[2];
  std::memcpy(halves, &matches, sizeof halves);
  // The multiplication gathers one bit of each byte in the top byte.
  const auto gather = [](std::uint64_t half) {
    return ((half & 0x8040201008040201) * 0x0101010101010101) >> 56;
  };
  return gather(halves[0]) | gather(halves[1]) << 8;
}

inline std::uint64_t bits(Bytes16 matches) {
#if defined(__SSE2__)
  return static_cast<unsigned>(_mm_movemask_epi8(reinterpret_cast<__m128i>(matches)));
#else
  return portable_bits(matches);
#endif
}

template <class Test>
[[gnu::always_inline]] inline std::uint64_t mask64(const char* bytes, Test test) {
  return bits(test(load16(bytes))) | bits(test(load16(bytes + 16))) << 16 |
         bits(test(load16(bytes + 32))) << 32 | bits(test(load16(bytes + 48))) << 48;
}

}  // namespace splitmr
