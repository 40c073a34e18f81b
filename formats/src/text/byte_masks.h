// Comparing 64 bytes at once, into a mask whose bit i stands for byte i.
#pragma once

#include <splitmr/detail/short_text.h>

#include <cstdint>
#include <cstring>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace splitmr {

// Made of words, since g++ would store the one byte and stall on loading four.
inline Bytes16 repeated(char c) {
  using Lanes = std::uint32_t __attribute__((vector_size(16)));
  return reinterpret_cast<Bytes16>(Lanes{} + 0x01010101U * static_cast<std::uint8_t>(c));
}

template <class Test>
[[gnu::always_inline]] inline std::uint64_t mask64(const char* bytes, Test test) {
  return bits(test(load16(bytes))) | bits(test(load16(bytes + 16))) << 16 |
         bits(test(load16(bytes + 32))) << 32 | bits(test(load16(bytes + 48))) << 48;
}

#if defined(__x86_64__)
// Most x86-64 processors can compare twice as much at once. The hottest loops ask at run time.
using Bytes32 = signed char __attribute__((vector_size(32)));

[[gnu::target("avx2")]] inline Bytes32 load32(const char* bytes) {
  Bytes32 vector;
  std::memcpy(&vector, bytes, sizeof vector);
  return vector;
}

[[gnu::target("avx2")]] inline std::uint64_t bits(const Bytes32& matches) {
  return static_cast<std::uint32_t>(_mm256_movemask_epi8(reinterpret_cast<__m256i>(matches)));
}
#endif

}  // namespace splitmr
